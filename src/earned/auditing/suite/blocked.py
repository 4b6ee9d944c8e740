"""Reporting the tests that could not be measured here, with the cause and the remedy."""

from collections.abc import Iterable, Sequence

from earned.auditing.findings import finding, opening
from earned.auditing.suite.compare import TestComparison
from earned.auditing.suite.table import Obstacle, decide
from earned.config.settings import Metric
from earned.model.finding import Finding
from earned.model.reasons import TestChange
from earned.model.text import listed
from earned.model.verdict import Verdict

_OR_QUARANTINE = " If they are not meant to run here, list them under `quarantine`."
_REMEDIES = {
    Obstacle.MISSING_RESOURCE: (
        "Install or start what they lack, or have `setup` or `link` in earned.toml supply it."
        + _OR_QUARANTINE
    ),
    Obstacle.BROKEN_SET_UP: f"Supply what their set-up needs.{_OR_QUARANTINE}",
    Obstacle.OTHER_DEPENDENCIES: (
        "Set `setup` in earned.toml to the command that installs the dependencies, so that each "
        "side gets its own."
    ),
}
_UNCOVERED = "red now, could not run at base, and not known to have been red before that"
_UNCOVERED_REMEDY = "Make them pass, or name a commit at which they run with `--base`."


def blocked_findings(compared: Sequence[TestComparison], metric: Metric) -> list[Finding]:
    """Return one finding for each thing that keeps tests within the change's reach from running."""
    blocked = [each for each in compared if decide(each.case) is Verdict.INCONCLUSIVE]
    groups = [
        (cause, _REMEDIES[kind], group) for (kind, cause), group in _by_cause(blocked).items()
    ]
    if uncovered := [each for each in blocked if each.case.may_have_passed]:
        groups.append((_UNCOVERED, _UNCOVERED_REMEDY, uncovered))
    return [
        finding(
            "unmeasured",
            Verdict.INCONCLUSIVE,
            group[0].place,
            f"{_names(group)}: {cause}, so the effect of this change is unknown.",
            identity=[cause],
            evidence=opening((group[0].head or group[0].test).message),
            tests=[each.test.id for each in group],
            metric=metric.name,
            advice=remedy,
        )
        for cause, remedy, group in groups
    ]


def blocked_but_unaffected(compared: Sequence[TestComparison], metric: Metric) -> list[str]:
    """Return a sentence for each thing that keeps other tests from running."""
    blocked = (
        each
        for each in compared
        if each.case.change is TestChange.RED and not each.case.quarantined
        if decide(each.case) is Verdict.PASS
    )
    return [
        f"{metric.name}: {_names(group)}: {cause}; this change was not seen to reach them"
        for (_, cause), group in _by_cause(blocked).items()
    ]


def _by_cause(
    compared: Iterable[TestComparison],
) -> dict[tuple[Obstacle, str], list[TestComparison]]:
    groups: dict[tuple[Obstacle, str], list[TestComparison]] = {}
    for each in compared:
        if obstacle := each.case.obstacle:
            groups.setdefault((obstacle, _cause(obstacle, each)), []).append(each)
    return groups


def _cause(obstacle: Obstacle, compared: TestComparison) -> str:
    if obstacle is Obstacle.OTHER_DEPENDENCIES:
        side = "base" if compared.case.base.is_red else "head"
        return f"red at {side}, which ran with packages that were installed for other source"
    lacks = compared.test.lacks or (compared.head.lacks if compared.head else "")
    return f"red before and after, for want of {lacks}"


def _names(group: Sequence[TestComparison]) -> str:
    return listed(dict.fromkeys(each.name for each in group))
