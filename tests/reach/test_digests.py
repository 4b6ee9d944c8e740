"""Two objects get the same digest if, and only if, they hold the same."""

import collections
import copy
import dataclasses
import datetime
import decimal
import enum
import functools
import io
import itertools
import math
import re
import sys
import time
import types
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import earned.runners.python

TEMPORARY_NAMES = [f"shop-a_{number:06}" for number in range(20)]


@pytest.fixture(scope="module")
def digest():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(earned.runners.python.__file__).with_name("probe"))
        from _earned_digests import Digests
        from _earned_noise import Noise
        from _earned_parts import Parts

    modules = [each for each in list(sys.modules.values()) if type(each) is types.ModuleType]
    known = {object.__hash__(vars(each)): (("names",), 0) for each in modules}
    parts, noise = Parts(lambda code: None), Noise("/cell", TEMPORARY_NAMES)
    return lambda value: Digests(parts, known, lambda kind: 0, noise, math.inf).of(value)


def graph_of(rows):
    """Lists that each hold a number and some of the others."""
    nodes = [[number] for number, _ in rows]
    for node, (_, others) in zip(nodes, rows, strict=True):
        node += (nodes[other % len(nodes)] for other in others)
    return nodes


def reachable_from(node, found):
    if not any(node is each for each in found):
        found.append(node)
        for inner in node[1:]:
            reachable_from(inner, found)
    return found


ROWS = st.lists(
    st.tuples(st.integers(0, 2), st.lists(st.integers(0, 9), max_size=3)), min_size=1, max_size=8
)


@given(ROWS, st.integers(0, 9))
def test_a_change_shows_wherever_it_can_be_reached_from(digest, rows, choice):
    nodes = graph_of(rows)
    before = list(map(digest, nodes))
    assert before == list(map(digest, copy.deepcopy(nodes)))
    changed = nodes[choice % len(nodes)]
    changed[0] += 1
    for node, old in zip(nodes, before, strict=True):
        is_reached = any(changed is each for each in reachable_from(node, []))
        assert (digest(node) != old) is is_reached


class Slotted:
    __slots__ = ("value",)

    def __init__(self, value):
        self.value = value


class Dated(datetime.date):
    pass


def cached(value):
    function = functools.lru_cache(8)(lambda: [value])
    function()
    return function


def begun(value):
    generator = (each for each in [0, value])
    next(generator)
    return generator


DURATIONS = itertools.count(2**-22, 2**-10)
SUFFIXES = itertools.count()
HOLDERS = [
    *(Slotted, cached, begun, decimal.Decimal, itertools.count, range, bytearray, ValueError),
    lambda value: Dated(2020, 1, value),
    lambda value: re.compile("a" * 300 + str(value)),
    lambda value: io.StringIO(str(value)),
    lambda value: collections.deque([value]),
    lambda value: collections.defaultdict(list, a=value),
    lambda value: types.MappingProxyType({"a": value}),
    lambda value: types.SimpleNamespace(**{f"a{value}": 1}),
    lambda value: functools.partial(max, value),
    lambda value: lambda: value,
    lambda value: enum.IntEnum("Size", {"SMALL": value}).SMALL,
    lambda value: dataclasses.make_dataclass("Row", [("size", int, value)]),
    lambda value: {Slotted: value, Dated: 0},
    lambda value: dict.fromkeys([value, 3 - value]),
    lambda value: (time.time(), next(DURATIONS), value / 10),
    lambda value: (
        f"/tmp/{TEMPORARY_NAMES[next(SUFFIXES)]}/pytest-{next(SUFFIXES)}/report-{value}.txt"
    ),
]


@pytest.mark.parametrize("hold", HOLDERS)
def test_what_each_kind_of_object_holds_is_seen(digest, hold):
    assert digest(hold(1)) == digest(hold(1)) != digest(hold(2))


def test_nothing_of_an_objects_own_is_run(digest):
    class Proxy:
        def __getattribute__(self, name):
            raise AssertionError(name)

        __eq__ = __repr__ = __reduce__ = __getattribute__
        __dict__ = property(__getattribute__)

    assert digest([Proxy()]) != digest([None])


def test_a_long_chain_needs_no_deep_stack(digest):
    chain = functools.reduce(lambda inner, _: [inner], range(5000), [])
    assert digest(chain) != digest(chain[0])
