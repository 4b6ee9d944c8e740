"""A caller that keeps results is only held against a function that it was seen to wait for."""

import pytest
from measuring import outcomes, store_of

from earned.config.settings import Config, Metric
from earned.measure import start
from earned.measure.measurer import Measurer

PYTEST = Metric(name="tests", cmd="python -m pytest -p no:cacheprovider", extract="exit")
SHOP = """
from functools import cache
from threading import Thread

class Tax:
    def rate(self): return 1

class Toll:
    def rate(self): return 1

def in_a_thread(work):
    results = []
    thread = Thread(target=lambda: results.append(work.rate()))
    thread.start()
    thread.join()
    return results[0]

@cache
def usual(): return %s
"""
TESTS = """
import time, shop
def test_first(): assert shop.Toll().rate() and shop.Tax().rate() and shop.usual()
def test_later(): time.sleep(0.2); assert shop.usual() == 1
"""
LATER = "test_shop.py::test_later"


@pytest.fixture(autouse=True)
def a_start_is_cheap(monkeypatch):
    monkeypatch.setattr(start, "_WORTH_A_START", 0.05)


def with_rate(project, kind, rate):
    project.git("checkout", "-q", ".")
    old = f"class {kind}:\n    def rate(self): return "
    project.replace("shop.py", f"{old}1", f"{old}{rate}")
    return store_of(project).working()


def carried_over(reading):
    return {test.id for test in reading.tests if test.carried_over}


@pytest.mark.parametrize("call", ["Tax().rate()", "in_a_thread(Tax())"])
def test_only_a_function_beneath_the_cache_selects_its_users(project, call):
    project.commit({"shop.py": SHOP % call, "test_shop.py": TESTS})
    store = store_of(project)
    with Measurer(store, Config()) as measurer:
        measurer.read(store.of("HEAD"), PYTEST, cell="base")
        beside = with_rate(project, "Toll", 2)
        assert LATER in measurer.affected(store.of("HEAD"), beside, PYTEST).tests
        assert carried_over(measurer.read_reachable(beside, PYTEST, cell="head")) == {LATER}
        assert measurer.runs == 2

        beneath = measurer.read_reachable(with_rate(project, "Tax", 2), PYTEST, cell="head")
        assert (outcomes(beneath)[LATER], beneath.everything_because) == ("failed", "")


def test_a_test_that_stops_short_of_the_cache_clears_nothing_for_the_next_turn(project):
    project.commit({"shop.py": SHOP % "Tax().rate()", "test_shop.py": TESTS})
    store = store_of(project)
    with Measurer(store, Config()) as measurer:
        measurer.read(store.of("HEAD"), PYTEST, cell="base")
        broken = measurer.read_reachable(with_rate(project, "Tax", 0), PYTEST, cell="head")
        assert carried_over(broken) == {LATER}
        project.replace("test_shop.py", " and shop.Tax().rate() and shop.usual()", "")
        hidden = measurer.read_reachable(store.working(), PYTEST, cell="head")
        assert outcomes(hidden)[LATER] == "failed"


def test_a_run_of_everything_shows_the_callers_of_the_edited_functions(project):
    project.commit({"shop.py": SHOP % "Tax().rate()", "test_shop.py": TESTS})
    store = store_of(project)
    base, head = store.of("HEAD"), with_rate(project, "Toll", 2)
    with Measurer(store, Config(), change=(base, head)) as measurer:
        measurer.read(head, PYTEST, cell="head")
        assert measurer.affected(base, head, PYTEST).tests == {"test_shop.py::test_first"}
