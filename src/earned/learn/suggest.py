"""What to try next: which metric, in which folder."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import msgspec

from earned.config.detection import effective_metrics
from earned.config.loading import config_on_disk
from earned.config.paths import is_code, role_by_name
from earned.learn.attempts import RECURRING, distinct_changes, effect_on, stands
from earned.learn.bandit import Bandit
from earned.ledger.outcomes import AuditRow, area_of, read_audits
from earned.model.report import Direction
from earned.model.text import counted, one_line
from earned.repo.repository import Repository
from earned.repo.trees import TreeStore

_THIN_RECORD = 10
_UNTRIED_AREAS = 8
_GOALS = {"up": "Raise {}", "down": "Lower {}", "pass": "Make {} pass"}


class Arm(NamedTuple):
    metric: str
    area: str | None
    """None for changes whose folders were not recorded."""


class Suggestion(msgspec.Struct, kw_only=True):
    key: str
    metric: str
    area: str | None
    direction: Direction
    ucb: float
    attempts: int
    wins: int
    sufficient: bool
    """It has won more than once."""
    at_best: bool
    """The metric last passed, or was down to zero, so there is nothing to win just now."""
    advice: str


class Suggestions(msgspec.Struct):
    runs: int
    thin: bool
    """Too few changes for the order to be more than a way to explore."""
    arms: list[Suggestion]


class Record:
    """Wins per attempt for each metric and folder, fed one change at a time."""

    def __init__(self) -> None:
        self.bandit = Bandit[Arm]()
        self.directions: dict[str, Direction] = {}
        self.levels: dict[str, float | None] = {}

    def observe(self, change: AuditRow) -> None:
        for metric in change.metrics:
            self.directions[metric.name] = metric.direction
            self.levels[metric.name] = metric.after if stands(change) else metric.before
        effects = {metric.name: effect_on(metric, change) for metric in change.metrics}
        won = [name for name, effect in effects.items() if effect == "win"]
        # A change that won was aimed at what it won, and says nothing of the other metrics.
        aimed_at = won or [m.name for m in change.metrics if m.status != "unmeasurable"]
        areas: list[str | None] = [*change.areas] or [None]
        tried = [Arm(name, area) for name in aimed_at for area in areas]
        if tried:
            self.bandit.observe(tried, tried if won else ())

    def ranked(self, directions: Mapping[str, Direction], areas: Iterable[str]) -> list[Suggestion]:
        """Every tried arm of these metrics, and each of them in each of `areas`, the best first."""
        tried = [arm for arm in self.bandit.tallies if arm.metric in directions]
        places: list[str | None] = [*areas] or [None]
        fresh = [Arm(name, area) for area in places for name in directions]
        known = {arm.metric for arm in tried}
        arms = dict.fromkeys([*tried, *(a for a in fresh if a.area or a.metric not in known)])
        found = [self._suggestion(arm, directions[arm.metric]) for arm in arms]
        return sorted(found, key=lambda suggestion: (suggestion.at_best, -suggestion.ucb))

    def _suggestion(self, arm: Arm, direction: Direction) -> Suggestion:
        bound, tally = self.bandit.upper_bound(arm), self.bandit.tallies[arm]
        at_best = (direction, self.levels.get(arm.metric)) in (("pass", 1), ("down", 0))
        place = {None: "", ".": " from the top folder"}.get(arm.area, f" by working in {arm.area}/")
        evidence = f"{counted(tally.wins, 'win')} in {counted(tally.attempts, 'attempt')}"
        if at_best:
            evidence = "nothing to win while it stays at its best"
        elif not tally.attempts:
            evidence = "not tried yet"
        elif tally.attempts < RECURRING:
            evidence += ", too few to tell"
        return Suggestion(
            key=f"{arm.metric} @ {arm.area}" if arm.area else arm.metric,
            metric=arm.metric,
            area=arm.area,
            direction=direction,
            ucb=round(bound, 3),
            attempts=tally.attempts,
            wins=tally.wins,
            sufficient=tally.wins >= RECURRING,
            at_best=at_best,
            advice=one_line(f"{_GOALS[direction].format(arm.metric)}{place}: {evidence}."),
        )


def suggest(repository: Repository, limit: int = 5) -> Suggestions:
    """Works with no record too, from the project's metrics and its largest source folders."""
    audits = list(read_audits(repository.root))
    record = Record()
    for change in distinct_changes(audits):
        record.observe(change)
    config, tree = config_on_disk(repository.root), TreeStore(repository).working()
    # A config says which metrics still count. Without one, the record knows more than detection.
    directions = {metric.name: metric.direction for metric in effective_metrics(tree, config)}
    if not config.metrics:
        directions = record.directions or directions
    source = (path for path in sorted(tree.paths) if is_code(path) and not role_by_name(path))
    areas = [area for area, _ in Counter(map(area_of, source)).most_common(_UNTRIED_AREAS)]
    arms = record.ranked(directions, areas)
    return Suggestions(len(audits), record.bandit.rounds < _THIN_RECORD, arms[:limit])
