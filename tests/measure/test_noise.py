import random
from itertools import combinations
from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from earned.measure.noise import compare, one_sided_chance

SAMPLES = st.lists(st.integers(0, 6), min_size=2, max_size=5)


@given(SAMPLES, SAMPLES)
def test_the_chance_is_that_of_trying_every_shuffle(before, after):
    pooled = [*before, *after]
    ranks = [sum(other < value for other in pooled) + pooled.count(value) / 2 for value in pooled]
    observed = sum(ranks[len(before) :])
    sums = [sum(chosen) for chosen in combinations(ranks, len(after))]
    expected = min(mean(s <= observed for s in sums), mean(s >= observed for s in sums))
    assert one_sided_chance(before, after) == pytest.approx(expected)


def trials(shift, count):
    noise = random.Random(7)
    return [compare(lambda: noise.gauss(0, 1), lambda: noise.gauss(shift, 1)) for _ in range(count)]


def test_noise_alone_rarely_looks_like_a_regression():
    assert mean(each.significant and each.effect > 0 for each in trials(0, 2000)) <= 0.01


def test_a_shift_of_two_deviations_is_caught_in_few_runs():
    shifts = trials(2, 400)
    assert mean(each.significant for each in shifts) >= 0.95
    assert mean(len(each.before) for each in shifts) <= 11
    assert mean(each.interval[0] <= 2 <= each.interval[1] for each in shifts) >= 0.9


@pytest.mark.parametrize(
    ("repeat", "cap", "samples"), [(1, 20, 5), (8, 20, 8), (1, 3, 3), (40, 20, 40)]
)
def test_repeat_is_the_least_and_max_repeat_the_most(repeat, cap, samples):
    noise = random.Random(1)
    shift = compare(noise.random, lambda: noise.random() + 9, repeat=repeat, max_repeat=cap)
    assert (len(shift.after), shift.significant) == (samples, samples >= 5)
