"""What was measured of each changed function, as the report's `evidence` and as notes."""

from collections.abc import Iterator, Sequence

from ast_grep_py import SgNode

from earned.auditing.evidence.lines import Measured
from earned.auditing.findings import finding
from earned.languages.nodes import first_line, holds, last_line
from earned.model.finding import Finding
from earned.model.report import ChangedLine, FunctionEvidence, LineState
from earned.model.secrets import known_secrets
from earned.model.text import counted, listed, shown_tests
from earned.model.verdict import Verdict

_MOST_TESTS = 10
_MOST_LINES = 80
_WIDEST_LINE = 200


def evidence_of(measured: Measured) -> FunctionEvidence:
    function, file = measured.function, measured.function.file
    unrun = _lines_of(measured, measured.unrun or [])
    lines = file.new.split("\n")
    mask = known_secrets().mask
    changed = [n for n in range(function.line, last_line(function.node) + 1) if n in file.added]
    tests = sorted(measured.tests or ())
    return FunctionEvidence(
        name=function.name,
        where=file.at(function.line),
        tests=tests[:_MOST_TESTS],
        test_count=None if measured.tests is None else len(tests),
        unrun_lines=None if measured.unrun is None else unrun,
        held=measured.held,
        survivor=mask(measured.survivor),
        lines=[
            ChangedLine(n, mask(lines[n - 1].rstrip())[:_WIDEST_LINE], _state(measured, n, unrun))
            for n in changed[:_MOST_LINES]
        ],
    )


def _state(measured: Measured, line: int, unrun: Sequence[int]) -> LineState:
    if line in unrun:
        return "unrun"
    around = [
        each for each in measured.function.statements if first_line(each) <= line <= last_line(each)
    ]
    if not around or around[-1] not in measured.ran:
        return "unmeasured"
    if measured.held is None:
        return "run"
    return "held" if measured.held else "unchecked"


def _lines_of(measured: Measured, statements: Sequence[SgNode]) -> list[int]:
    lines = {n for each in statements for n in range(first_line(each), last_line(each) + 1)}
    return sorted(lines & measured.function.file.added.keys())


def notes_on(measured: Measured, verdict: Verdict, skipped: int) -> Iterator[Finding]:
    """`skipped` is how many tests did not run here, and so may reach the lines elsewhere."""
    function, file = measured.function, measured.function.file
    name = f"`{function.name}`" if " " not in function.name else function.name
    unrun = measured.unrun or []
    # An error path that no test takes is too common to be worth a note of its own.
    if any(not each.text().startswith(function.rewriter.throws) for each in _innermost(unrun)):
        lines = _lines_of(measured, unrun)
        what = f"{counted(len(lines), 'changed line')} of {name}"
        if any(first_line(each) in lines for each in measured.ran):
            what += " to the end"
        yield finding(
            "unrun-change",
            verdict,
            file.at(lines[0]),
            f"No test runs {what}.",
            diff=tuple(f"+ {file.added[line]}" for line in lines),
            evidence=f"not counting {counted(skipped, 'skipped test')}" if skipped else "",
            files=[file.path],
        )
    if measured.survivor:
        lines = _lines_of(measured, function.statements)
        tests = sorted(measured.tests or ())
        yield finding(
            "unchecked-change",
            verdict,
            file.at(lines[0]),
            f"Tests run {name}, and stay green when {measured.survivor}.",
            diff=tuple(f"+ {file.added[line]}" for line in lines),
            evidence=f"still green: {listed(shown_tests(tests))}" if tests else "",
            files=[file.path],
            tests=tests[:_MOST_TESTS],
        )


def _innermost(statements: Sequence[SgNode]) -> list[SgNode]:
    """They are in source order, so one that holds others is directly followed by one of them."""
    pairs = zip(statements, [*statements[1:], None], strict=False)
    return [each for each, following in pairs if not (following and holds(each, following))]
