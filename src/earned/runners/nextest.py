"""`cargo nextest run`, from the text that the stand-in for `cargo` logs."""

import re
from collections.abc import Iterable

from earned.model.reading import Outcome
from earned.runners.base import MESSAGE_LINES, Results, Run
from earned.runners.cargo import THREAD_ID, read_note
from earned.runners.protocol import Runner, Support
from earned.runners.stand_in import lines_of

# Such as `TRY 2 FAIL [   0.218s] (5/5) shop::api tests::total`.
_STATUS = re.compile(r" *(?:TRY \d+ )?([A-Z][A-Z+ -]*) \[ *[\d.]*s?\] (?:\(.*?\) )? *(\S+) (\S+)")
_SUMMARY = re.compile(r" *Summary \[.*\] (\d+) tests? run")
_OUTCOMES = {"PASS": Outcome.PASSED, "LEAK": Outcome.PASSED, "SKIP": Outcome.SKIPPED}
_NOT_A_RESULT = ("START", "RETRY", "DELAY", "SLOW", "TERMINATING", "SETUP")


def collect(run: Run, results: Results) -> None:
    for log in sorted(run.reports.glob("*.nextest")):
        results.started("cargo")
        read_log(lines_of(log), results)


def read_log(lines: Iterable[str], results: Results) -> None:
    log = _Log()
    for line in lines:
        log.see(line.rstrip())
    for (binary, name), outcome in sorted(log.outcomes.items()):
        message = "\n".join(log.panics[binary, name]) if outcome.red else ""
        results.add(
            log.units.get(binary, binary), tuple(name.split("::")), outcome, message=message
        )
    ran = sum(outcome is not Outcome.SKIPPED for outcome in log.outcomes.values())
    if log.errors and not log.outcomes and log.announced is None:
        results.failed_to_build("*", "\n".join(log.errors))
    elif log.announced != ran:
        results.complete = False


class _Log:
    def __init__(self) -> None:
        self.units: dict[str, str] = {}
        self.outcomes: dict[tuple[str, str], Outcome] = {}
        """By binary and test. A retry replaces the try before it."""
        self.panics: dict[tuple[str, str], list[str]] = {}
        self.errors: list[str] = []
        self.announced: int | None = None
        self._panic: list[str] | None = None

    def see(self, line: str) -> None:
        if note := read_note(line):
            self.units |= {target.binary: target.unit for target in note.targets}
        elif self.announced is not None:
            return
        elif summary := _SUMMARY.match(line):
            self.announced = int(summary[1])
        elif (status := _STATUS.fullmatch(line)) and not status[1].startswith(_NOT_A_RESULT):
            self.outcomes[status[2], status[3]] = _OUTCOMES.get(status[1], Outcome.FAILED)
            self._panic = self.panics[status[2], status[3]] = []
        elif self._panic is not None:
            self._test_said(line.strip(), self._panic)
        elif (self.errors or line.startswith("error")) and len(self.errors) < MESSAGE_LINES:
            self.errors.append(line)

    def _test_said(self, line: str, panic: list[str]) -> None:
        if panic and (not line or line.startswith(("note:", "stack backtrace:"))):
            self._panic = None
        elif (panic or " panicked at " in line) and len(panic) < MESSAGE_LINES:
            panic.append(THREAD_ID.sub("", line))


RUNNER = Runner(
    supports=(Support("cargo nextest", "the stand-in for `cargo`", "unit", "target"),),
    recognised_by=("Cargo.toml",),
    collect=collect,
)
