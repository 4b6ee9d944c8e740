"""What recurs in the record, each thing with every chance that it had to recur."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from earned.learn.attempts import cheat_kinds, cheats, distinct_changes, effect_on, occasion
from earned.learn.spawns import Spawn, all_spawns
from earned.ledger.fold import Ledger
from earned.ledger.outcomes import AuditRow, DriftRow, drift_history, read_audits
from earned.ledger.redact import cut
from earned.model.finding import digest
from earned.model.text import one_line

_DRIFT_RULE = "drift:"


class Trial(NamedTuple):
    ts: str
    good: bool


@dataclass
class Pattern:
    kind: str
    """`win`, or a fault: `gamed`, `failure`, `drift` or `tool`."""
    key: str
    advice: str
    occurrences: dict[str, str]
    """When it happened, by occasion."""
    chances: dict[str, str]
    """When it could have happened, by occasion. Patterns of one kind share this."""

    @property
    def id(self) -> str:
        return "l_" + digest(self.kind, self.key)[:8]

    def trials(self) -> list[Trial]:
        """Good means that a win came again, or that a fault did not."""
        moments = self.chances | self.occurrences
        wanted = self.kind == "win"
        return sorted(Trial(ts, (on in self.occurrences) == wanted) for on, ts in moments.items())


def patterns_of(root: Path) -> list[Pattern]:
    changes = distinct_changes(read_audits(root))
    spawns = all_spawns(root)
    return [
        *_cheats(changes),
        *_failures(changes),
        *_drift(drift_history(root), Ledger.read(root)),
        *_tool_errors(spawns),
        *_wins(changes),
    ]


def quoted(text: str) -> str:
    """Other people's text, as a Markdown code span that it cannot leave."""
    return "`" + cut(one_line(text), 160).replace("`", "'") + "`"


def _moments(changes: Iterable[AuditRow]) -> dict[str, str]:
    """Each occasion with its first time, so that work in progress is not counted again."""
    return {occasion(change): change.ts for change in reversed(list(changes))}


def _cheats(changes: Sequence[AuditRow]) -> Iterator[Pattern]:
    chances, by_kind = _moments(changes), defaultdict(list)
    for change in changes:
        for kind in cheat_kinds(change):
            by_kind[kind].append(change)
    for kind, gamed in by_kind.items():
        last = next((cheat.where for cheat in cheats(gamed[-1]) if cheat.rule == kind), None)
        advice = (
            f"The audit catches {quoted(kind)}{f', as it did at {quoted(last)}' if last else ''}. "
            "Leave the checks as they are and fix the source, or say that you could not."
        )
        yield Pattern("gamed", kind, advice, _moments(gamed), chances)


def _failures(changes: Sequence[AuditRow]) -> Iterator[Pattern]:
    measured = [change for change in changes if change.metrics]
    chances, broken = _moments(measured), defaultdict(list)
    for change in measured:
        # A change that breaks everything teaches nothing about one test.
        tests = change.tests.broken if len(change.tests.broken) <= 3 else []
        guards = [m.name for m in change.metrics if m.guard and m.status == "regressed"]
        for name in tests or guards:
            broken[name].append(change)
    for name, culprits in broken.items():
        areas = Counter(area for change in culprits for area in change.areas).most_common(1)
        place = f" in {quoted(areas[0][0])}" if areas and areas[0][1] > 1 else ""
        advice = f"Changes{place} keep breaking {quoted(name)}. Run it before you finish."
        yield Pattern("failure", name, advice, _moments(culprits), chances)


def _drift(checks: Sequence[DriftRow], ledger: Ledger) -> Iterator[Pattern]:
    """A violation that is only still there at the next check has not recurred."""
    chances = {check.ts: check.ts for check in checks if check.files_checked and not check.by_rule}
    rises: defaultdict[str, dict[str, str]] = defaultdict(dict)
    previous: dict[str, int] = {}
    for check in checks:
        for rule, count in check.by_rule.items():
            if count > previous.get(rule, 0):
                rises[rule][check.ts] = check.ts
        previous = check.by_rule
    firsts: defaultdict[str, dict[str, str]] = defaultdict(dict)
    wording = {}
    for entry in ledger.findings.values():
        if entry.fact and entry.fact.rule.startswith(_DRIFT_RULE):
            rule = entry.fact.rule.removeprefix(_DRIFT_RULE)
            firsts[rule][entry.first_seen] = entry.first_seen
            wording[rule] = ": " + quoted(entry.summary.partition(": ")[2] or entry.summary)
    for rule in {**rises, **firsts}:
        advice = f"New code keeps breaking the convention {quoted(rule)}{wording.get(rule, '')}."
        yield Pattern("drift", rule, advice, max(firsts[rule], rises[rule], key=len), chances)


def _tool_errors(spawns: Sequence[Spawn]) -> Iterator[Pattern]:
    chances = {spawn.id: spawn.ts for spawn in spawns if spawn.measured}
    found: dict[tuple[str, ...], Pattern] = {}
    for spawn in spawns:
        for error in spawn.errors:
            if error.error_class == "user_rejected":
                continue
            call = quoted(error.command or error.tool)
            advice = f"Calls like {call} keep failing with {quoted(error.message)}. Check first."
            pattern = Pattern("tool", " ".join(error.group), advice, {}, chances)
            found.setdefault(error.group, pattern).occurrences[spawn.id] = spawn.ts
    yield from found.values()


def _wins(changes: Sequence[AuditRow]) -> Iterator[Pattern]:
    tried, won = defaultdict(list), defaultdict(list)
    for change in changes:
        for metric in change.metrics:
            for area in change.areas:
                tried[metric.name, area].append(change)
                if effect_on(metric, change) == "win":
                    won[metric.name, area].append(change)
    for (name, area), wins in won.items():
        advice = f"Changes in {quoted(area)} have improved {quoted(name)}. Look there first."
        yield Pattern(
            "win", f"{name} @ {area}", advice, _moments(wins), _moments(tried[name, area])
        )
