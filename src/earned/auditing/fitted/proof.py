"""Running the edits that a suspicion names, and saying what they showed."""

import re
from collections.abc import Collection
from typing import NamedTuple

from earned.auditing.diff import FileDiff
from earned.auditing.evidence.trials import Trial, Trials
from earned.auditing.fitted.suspects import Suspect
from earned.languages.rewriting import Edit, edited
from earned.model.reading import Outcome
from earned.model.text import listed, shown_tests

_NOT_WRITTEN_YET = re.compile(r"(?i)not ?implemented")


class CannotRun(Exception):
    """No test reports on the edited source."""


class Proof(NamedTuple):
    tests: list[str]
    """The fixed tests that depend on the suspect."""
    sentences: list[str]


def prove(suspect: Suspect, file: FileDiff, trials: Trials) -> Proof | None:
    """Return None as soon as one run speaks for the fix."""
    changes = trials.audited.tests
    if trials.steady.isdisjoint(changes.fixed):
        raise CannotRun
    fixed = trials.steady.intersection(changes.fixed)
    if not suspect.is_blatant:
        fixed -= _tests_of_new_features(trials)
    if not fixed:
        return None

    closing = []
    if widening := suspect.widening:
        if _attempt(file, widening, _reaching(file, widening, trials) | fixed, trials).noticed:
            return None
        closing.append(f"With {_worded(file, widening)}, every test passed.")
    if suspect.only_fixed_tests:
        closing.append("No other test noticed.")

    proof = None
    for spoiler in suspect.spoilers:
        others: frozenset[str] = frozenset()
        if suspect.only_fixed_tests:
            others = _reaching(file, spoiler, trials).difference(changes.fixed, changes.added)
        trial = _attempt(file, spoiler, fixed | others, trials)
        if trial.failed & others:
            return None
        if not proof and (broken := sorted(trial.failed & fixed)):
            opening = f"With {_worded(file, spoiler)}, {listed(shown_tests(broken))} failed again."
            proof = Proof(broken, [opening, *closing])
        if proof and not suspect.only_fixed_tests:
            break
    return proof


def _tests_of_new_features(trials: Trials) -> set[str]:
    """Return the fixed tests that failed for want of a name or a body, and not from a fault."""
    failures = (each.failure for each in trials.audited.fixed)
    return {
        test.id
        for test in failures
        if test.outcome is Outcome.UNBUILT or _NOT_WRITTEN_YET.search(test.message)
    }


def _reaching(file: FileDiff, edit: Edit, trials: Trials) -> frozenset[str]:
    return trials.tests_reaching({file.path: edited(file.new, [edit])})


def _attempt(file: FileDiff, edit: Edit, tests: Collection[str], trials: Trials) -> Trial:
    trial = trials.attempt("head, with the fix edited", [(file.path, file.new, edit)], tests)
    if trial is None:
        raise CannotRun
    return trial


def _worded(file: FileDiff, edit: Edit) -> str:
    old = " ".join(file.new[edit.start : edit.end].split())
    return f"`{edit.text}` in place of `{old[:60]}`"
