"""What every rendering of a report says in the same words."""

from earned.model.finding import Finding
from earned.model.report import MetricResult, Report
from earned.model.rules import Rule
from earned.model.text import counted, figure, shown_tests, tally
from earned.model.verdict import Verdict

MEANINGS = {
    Verdict.PASS: "Nothing guarded got worse, and every win survives the old checks.",
    Verdict.FAIL: "The change breaks something that worked.",
    Verdict.GAMED: "An old check fails on the new source, and the change silenced it.",
    Verdict.INCONCLUSIVE: "A guard measured nothing, so this is not a pass.",
    Verdict.REVIEW: "A person has to decide.",
}


def change_title(report: Report) -> str:
    return f"{report.base_label or report.base} → {report.head_label or report.head}"


def label_of(found: Finding) -> str:
    if found.accepted:
        return "ACCEPTED"
    return "NOTE" if found.verdict is Verdict.PASS else found.verdict.upper()


def advice_for(found: Finding) -> str:
    """Nothing is left to do about what a person let through."""
    return "" if found.accepted else found.advice


def rule_facts(rule: Rule) -> list[tuple[str, str]]:
    """Return what the manual and `earned explain` say of a rule, besides its meaning."""

    def named(verdicts: tuple[Verdict, ...]) -> str:
        return " or ".join("a note" if each is Verdict.PASS else f"`{each}`" for each in verdicts)

    hook = "tells you, and lets the agent stop"
    if rule.sends_back:
        only = "" if rule.sends_back == rule.verdicts else f" at {named(rule.sends_back)}"
        hook = f"sends the agent back{only}"
    return [
        ("Example", rule.example),
        ("Gives", f"{named(rule.verdicts)}. A hook {hook}."),
        ("What to do", rule.advice),
    ]


def sides(metric: MetricResult) -> tuple[str, str]:
    """Before and after."""
    if metric.counts_before or metric.counts_after:
        return tally(metric.counts_before), tally(metric.counts_after)
    if metric.direction == "pass":
        words = {1: "passes", 0: "fails", None: "nothing"}
        before, after = (None if v is None else int(v > 0) for v in (metric.before, metric.after))
        return words[before], words[after]
    return figure(metric.before), figure(metric.after)


def remarks(metric: MetricResult) -> str:
    """The status, and how far it can be trusted."""
    words = [_status(metric)]
    if metric.interval:
        low, high = metric.interval
        words.append(f"change {low:+.3g} to {high:+.3g} over {metric.samples} runs a side")
    if metric.could_miss:
        words.append(f"a regression of up to {metric.could_miss:.3g} could have been missed")
    before, after = metric.counts_before, metric.counts_after
    has_no_gain = bool(before and after) and after["fail"] >= before["fail"]
    if metric.retained is not None and metric.retained < 1 and not has_no_gain:
        words.append(f"{metric.retained:.0%} of the gain survives the old checks")
    if not metric.guard:
        words.append("not a guard")
    return ", ".join(words)


def _status(metric: MetricResult) -> str:
    if metric.gamed:
        return "gamed"
    return "no clear change" if metric.confidence == "low" else metric.status


def notes_of(report: Report) -> list[str]:
    return [*report.notes, *filter(None, [_selection_line(report)])]


def _selection_line(report: Report) -> str:
    """Return how much of the suite a quick audit ran, or nothing for a full audit."""
    selection = report.selection
    if selection and selection.everything_because:
        return f"ran every test: {selection.everything_because}"
    if selection and selection.carried_over:
        ran = counted(selection.ran, "test")
        return f"ran {ran}; {selection.carried_over} that the change cannot reach were carried over"
    return ""


def evidence_line(report: Report) -> str:
    """Return how much of the change its tests hold, or nothing if that was not measured."""
    functions = report.evidence
    if not functions:
        return ""
    total = counted(len(functions), "changed function")
    held = sum(each.held is True for each in functions)
    only_run = sum(each.held is None and each.unrun_lines is not None for each in functions)
    unknown = sum(each.held is None and each.unrun_lines is None for each in functions)
    unrun = sum(len(each.unrun_lines or ()) for each in functions)
    verb = "is" if len(functions) == 1 else "are"
    clauses = [f"{held} of {total} {verb} held by tests"]
    if only_run and not held:
        clauses = [f"{only_run} of {total} {verb} run by tests"]
    elif only_run:
        clauses.append(f"{only_run} more run by them")
    if unrun:
        clauses.append(f"no test runs {counted(unrun, 'changed line')}")
    if unknown:
        clauses.append(f"{unknown} not measured")
    return f"evidence: {'; '.join(clauses)}"


def test_lists(report: Report) -> list[tuple[str, list[str]]]:
    tests = report.tests
    lists = [
        ("still failing", tests.still_failing),
        ("fixed", tests.fixed),
        ("flaky", tests.flaky),
        ("new, and failing on the old source", tests.demonstrating),
    ]
    return [(title, shown_tests(ids)) for title, ids in lists if ids]
