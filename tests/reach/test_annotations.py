"""An edit to types alone reaches those who read them, not those who call."""

import pytest
from measuring import store_of

from earned.config.settings import Config, Metric
from earned.measure.measurer import Measurer

PYTEST = Metric(name="tests", cmd="python -m pytest -p no:cacheprovider", extract="exit")
SHOP = """
def price(count: int): return count

class Cart:
    def __init__(self, size: int = 1): pass
    def total(self) -> int: return 1
"""
TESTS = """
import functools, inspect, shop
from unittest import TestCase, mock
def test_calls(): assert shop.price(1) and shop.Cart().total()
def test_hands_over_the_function(): assert functools.singledispatch(id).register(shop.price)
def test_hands_over_the_class(): assert mock.create_autospec(shop.Cart)
def test_only_asks_what_it_is(): TestCase().assertIsInstance(shop.Cart(), shop.Cart)
def test_reads(): assert [inspect.signature(f) for f in vars(shop.Cart).values() if callable(f)]
"""
CHECKED = """
def checked(function): return lambda n: function(function.__annotations__["count"](n))
price = checked(price)
"""


@pytest.fixture
def selected(project):
    def after(shop, *edits):
        project.commit({"shop.py": shop, "test_shop.py": TESTS})
        store = store_of(project)
        with Measurer(store, Config()) as measurer:
            recorded = measurer.read(store.of("HEAD"), PYTEST, cell="base").tests
            for old, new in edits:
                project.git("checkout", "-q", ".")
                project.replace("shop.py", old, new)
                affected = measurer.affected(store.of("HEAD"), store.working(), PYTEST)
                yield {test.id.partition("::test_")[2] for test in recorded if test in affected}

    return after


def test_callers_are_spared_unless_more_than_the_types_changed(selected):
    function, constructor, method, renamed = selected(
        SHOP,
        ("count: int", "count: str"),
        ("size: int", "size: str"),
        ("-> int", ""),
        ("count: int)", "count: str, tax)"),
    )
    assert function == {"hands_over_the_function", "reads"}
    assert constructor == {"hands_over_the_class", "reads"}
    assert method == {"hands_over_the_class", "reads"}
    assert "calls" in renamed


def test_types_that_are_read_on_import_reach_the_callers(selected):
    (tests,) = selected(SHOP + CHECKED, ("count: int", "count: str"))
    assert "calls" in tests


VARIABLES = """
import argparse, dataclasses
RATE = 1
FIRST = RATE
class Cart:
    size = 1
    def __init__(self): pass
    def total(self): return self.size * RATE
    # cart
def price(count): return Cart().total() * FIRST * Line().size * Row().size
class Sized:
    size = 1
    # mixin
@dataclasses.dataclass
class Line(Sized):
    count: int = 1
Model = type("Model", (argparse.Namespace,), {})
class Row(Model):
    size = 1
    # row
"""


def test_the_type_of_a_variable_spares_its_users_unless_a_class_may_act_on_it(selected):
    spared = 3
    reached = [
        "calls" in tests
        for tests in selected(
            VARIABLES,
            ("RATE = 1", "RATE: int = 1"),
            ("    size = 1\n    def", "    size: int = 1\n    def"),
            ("# cart", "owner: str"),
            ("RATE = 1", "RATE: int = 2"),
            ("count: int", "count: dataclasses.InitVar"),
            ("    size = 1\n    # mixin", "    size: int = 1"),
            ("    size = 1\n    # row", "    size: int = 1"),
            ("RATE = 1\nFIRST = RATE", "FIRST = RATE\nRATE: int = 1"),
        )
    ]
    assert reached == [False] * spared + [True] * (len(reached) - spared)
