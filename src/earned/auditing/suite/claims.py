"""Which results a verdict rests on, and so have to be seen again before they count."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

from earned.auditing.readings import Readings
from earned.auditing.suite.cells import SuiteCells
from earned.auditing.suite.company import Suspects
from earned.auditing.suite.compare import TestComparison
from earned.auditing.suite.confirm import Claim, Sighting, confirm
from earned.auditing.suite.table import State, decide
from earned.config.settings import Metric
from earned.git.trees import Tree
from earned.measure.memory import flaky_tests, remember_flaky
from earned.measure.steadiness import Steadiness
from earned.model.finding import digest
from earned.model.reading import Outcome
from earned.model.verdict import Verdict
from earned.reach.sweeping import SECONDS_ALONE


def with_steadiness(
    readings: Readings, metric: Metric, cells: SuiteCells, compared: Sequence[TestComparison]
) -> list[TestComparison]:
    """Run each break, cheat and fix again. Return the comparisons with what that showed."""
    memory = readings.memory(metric)
    confirmed = memory.confirmed(cells.base.tree)
    claims = {
        each: claim
        for each in compared
        if not (confirmed and _lasting_key(each) in confirmed)
        if (claim := _claim_of(each, cells))
    }
    if not claims:
        return list(compared)
    _mark_doubts(readings, metric, list(claims.values()))
    sweeping = readings.measurer.sweeping_tests(cells.head.tree, metric)
    for claim in (each for each in claims.values() if each.failing.test.id in sweeping):
        claim.least_seconds = SECONDS_ALONE
    kinds: dict[tuple[Verdict, str], list[Claim]] = {}
    for each, claim in claims.items():
        kinds.setdefault((decide(each.case), claim.failing.cell.name), []).append(claim)
    for of_one_kind in kinds.values():
        confirm(of_one_kind, cells.run_again)

    remember_flaky(
        cells.base.tree.store.repository,
        [claim.failing.test.id for claim in claims.values() if _was_flaky_anyway(claim)],
    )
    steady = (each for each, claim in claims.items() if claim.steadiness is Steadiness.STEADY)
    if keys := [key for each in steady if (key := _lasting_key(each))]:
        memory.remember_confirmed(cells.base.tree, keys)
    return [_settled(each, claims[each]) if each in claims else each for each in compared]


def _lasting_key(compared: TestComparison) -> str | None:
    """Name a result that may stand for many turns, so that it is confirmed only once.

    A break or a cheat has none, and is confirmed each time.
    """
    if compared.is_a_fix:
        return compared.test.id
    if compared.proof and compared.proof.outcome.red and decide(compared.case) is Verdict.REVIEW:
        return digest(compared.test.id, str(compared.proof.failure))
    return None


def _claim_of(compared: TestComparison, cells: SuiteCells) -> Claim | None:
    case, verdict = compared.case, decide(compared.case)
    at_base = Sighting(cells.base, compared.test)
    at_head = Sighting(cells.head, compared.head or compared.test)
    passed_at_base = at_base if case.base is State.GREEN else None
    passes_at_head = at_head if compared.head and compared.head.outcome is Outcome.PASSED else None
    if compared.is_a_fix:
        return Claim(failing=at_base, passing=passes_at_head) if passes_at_head else None
    if verdict in (Verdict.PASS, Verdict.INCONCLUSIVE):
        return None
    if case.change.is_red:
        is_new = case.base is State.NONE
        return Claim(at_head, passed_at_base, is_a_break=bool(passed_at_base), is_new=is_new)
    if verdict is Verdict.GAMED or case.proof is State.RED:
        in_proof = Sighting(cells.proof, compared.test)
        passing = passed_at_base or passes_at_head
        is_another_cell = passing is not None and passing.cell is not cells.proof
        return Claim(in_proof, passing if is_another_cell else None)
    return None


def _mark_doubts(readings: Readings, metric: Metric, claims: list[Claim]) -> None:
    known = flaky_tests(claims[0].failing.cell.tree.store.repository)

    @cache
    def suspects_between(one: Tree, other: Tree) -> Suspects:
        entering = partial(readings.measurer.tests_entering_edits, one, other, metric)
        return Suspects(readings.affected(metric, one, other), cache(entering))

    for claim in claims:
        failing, passing = claim.failing, claim.passing
        claim.was_flaky = failing.test.id in known
        if passing:
            claim.suspects = suspects_between(passing.cell.tree, failing.cell.tree)
            affected = claim.suspects.affected
            claim.out_of_reach = failing.test not in affected and passing.test not in affected


def _was_flaky_anyway(claim: Claim) -> bool:
    """A test that the change may have made flaky is not remembered, or it would be excused."""
    if claim.steadiness is not Steadiness.FLAKY:
        return False
    wavered_at_base = (
        claim.passing_tally.failures if claim.is_a_break else claim.failing_tally.passes
    )
    return claim.in_doubt or bool(wavered_at_base)


def _settled(compared: TestComparison, claim: Claim) -> TestComparison:
    steadiness = claim.steadiness or Steadiness.STEADY
    case = replace(compared.case, steadiness=steadiness)
    return replace(compared, case=case, failures_in_runs=claim.failing_tally)
