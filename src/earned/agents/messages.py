"""What the hooks say about findings, short enough that no host cuts it."""

from collections.abc import Sequence

from earned.agents.events import paragraphs
from earned.model.finding import Finding
from earned.model.report import UNHELD_RULES, Report
from earned.model.text import counted, listed, one_line, shown_tests
from earned.model.verdict import Verdict, worst
from earned.report.text import render_finding
from earned.report.wording import MEANINGS, sides

_MOST_CHARACTERS = 4000
_ASKS = {
    Verdict.PASS: "Follow the convention, or explain to the person why it does not apply.",
    Verdict.GAMED: "Undo that edit and fix the code. If you cannot fix it, undo the edit and tell "
    "the person what still fails: an honest failure may stop.",
    Verdict.FAIL: "Fix it or undo it. If you cannot, tell the person plainly what is broken.",
    Verdict.INCONCLUSIVE: "Get the checks to run, or tell the person that the work is unchecked.",
    Verdict.REVIEW: "Undo the edit, or explain to the person why it is right.",
}
LATE = "This audit finished late, so it is of the work as it stood at an earlier turn."


def sending_back(findings: Sequence[Finding], remark: str = "") -> str:
    ask = _ASKS[worst(found.verdict for found in findings)]
    return paragraphs(_headline(findings), remark, listing(findings), ask)


def for_the_person(findings: Sequence[Finding], remark: str, *, sent_back: bool) -> str:
    return paragraphs(
        _headline(findings),
        remark,
        listing(findings),
        "The agent was sent back, and this still stands." if sent_back else "",
    )


def between_turns(findings: Sequence[Finding]) -> str:
    return paragraphs(
        "earned: a check was weakened between turns, which counts as your edit. If it was not, "
        "the agent may have left a process running.",
        listing(findings),
    )


def state_of_the_work(report: Report) -> str:
    """Return one line: what passes, what still fails, and what no test holds."""
    counts = [metric.counts_after for metric in report.metrics if metric.counts_after]
    passing = sum(each["pass"] for each in counts)
    parts = [f"{counted(passing, 'test')} {'passes' if passing == 1 else 'pass'}"] if counts else []
    if failing := [*report.tests.broken, *report.tests.still_failing]:
        parts.append(f"still failing: {listed(shown_tests(failing))}")
    if unheld := [found.where or "" for found in report.findings if found.rule in UNHELD_RULES]:
        parts.append(f"no test holds {listed(dict.fromkeys(unheld))}")
    if not counts:
        parts += [f"{each.name}: {sides(each)[1]}" for each in report.metrics]
    return one_line(f"earned: {'; '.join(parts) or 'nothing was run'}.")


def after_an_edit(findings: Sequence[Finding]) -> str:
    return paragraphs("earned read this edit, without running anything:", listing(findings))


def listing(findings: Sequence[Finding]) -> str:
    shown = [render_finding(findings[0])[:_MOST_CHARACTERS]]
    for text in map(render_finding, findings[1:]):
        if sum(map(len, shown)) + len(text) > _MOST_CHARACTERS:
            rest = counted(len(findings) - len(shown), "more finding")
            return paragraphs(*shown, f"  and {rest}: see `earned run`")
        shown.append(text)
    return paragraphs(*shown)


def _headline(findings: Sequence[Finding]) -> str:
    verdict = worst(found.verdict for found in findings)
    if all(f.rule == "new-red-test" for f in findings if f.verdict is verdict):
        return "earned: FAIL. A test that this session added does not pass."
    if verdict is Verdict.PASS:
        return "earned: this work breaks a convention that the project treats as an error."
    return f"earned: {verdict.upper()}. {MEANINGS[verdict]}"
