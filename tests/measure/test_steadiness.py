"""The repeat-until-clear rule, on simulated tests with known rates of failure."""

import random
from collections import Counter

import pytest

from earned.measure.steadiness import Steadiness, Tally, judge_difference

pytestmark = pytest.mark.every_repeat

AUDITS = 20_000


def audit(rng, rate_at_base, rate_at_head, in_doubt=False):
    """What an audit makes of one test: a break, a fix, newly flaky, or nothing."""
    red_at_base, red_at_head = rng.random() < rate_at_base, rng.random() < rate_at_head
    if red_at_base == red_at_head:
        return None
    rates = (rate_at_head, rate_at_base) if red_at_head else (rate_at_base, rate_at_head)
    tallies = Tally(failures=1), Tally(passes=1)
    found = None
    while found is None:
        for tally, rate in zip(tallies, rates, strict=True):
            failed = rng.random() < rate
            tally.failures += failed
            tally.passes += not failed
        found = judge_difference(*tallies, is_a_break=red_at_head, in_doubt=in_doubt)
    if found is Steadiness.STEADY:
        return "break" if red_at_head else "fix"
    return "newly flaky" if found is Steadiness.NEWLY_FLAKY else None


def outcomes(*rates, audits=AUDITS, **options):
    rng = random.Random(1)
    return Counter(audit(rng, *rates, **options) for _ in range(audits))


@pytest.mark.parametrize("rate", [0.1, 0.2, 0.3, 0.4, 0.5])
def test_a_test_that_is_flaky_anyway_misleads_under_one_audit_in_a_hundred(rate):
    assert outcomes(rate, rate)[None] > 0.99 * AUDITS
    assert outcomes(rate, rate, in_doubt=True)[None] > 0.999 * AUDITS


def test_a_real_break_and_a_real_fix_are_always_confirmed():
    assert outcomes(0, 1, audits=10) == {"break": 10}
    assert outcomes(1, 0, audits=10) == {"fix": 10}


def test_breaking_a_flaky_test_for_good_is_a_break():
    found = outcomes(0.3, 1, audits=1000, in_doubt=True)
    assert found["break"] > 0.98 * 700 - 30
    assert found.keys() == {"break", None}


def test_a_steady_test_that_now_fails_half_of_the_time_is_flagged_when_it_fails():
    found = outcomes(0, 0.5, audits=1000)
    assert found["newly flaky"] + found["break"] > 0.9 * 500
