"""The counts that a batch ends with."""

from collections import Counter
from dataclasses import dataclass, field

from earned.batch.job import Row
from earned.model.verdict import Verdict

_MOST_PROBLEMS = 10


@dataclass
class Summary:
    """Of the whole results file, with the rows of earlier runs."""

    verdicts: Counter[str] = field(default_factory=Counter)
    errors: int = 0
    resumed: int = 0
    """Jobs that an earlier run had finished."""
    duplicates: int = 0
    """Rows that were left out because an earlier one has their id."""
    resolved: int | None = None
    total_reward: float = 0.0
    problems: list[str] = field(default_factory=list)
    """The first few errors and duplicates."""

    def add(self, row: Row) -> None:
        if row.get("error"):
            self.errors += 1
            is_named = f", {row['id']}: " in row["error"]  # Its id is its place in the file.
            self.complain(row["error"] if is_named else f"job {row['id']}: {row['error']}")
            return
        self.verdicts[str(row.get("verdict"))] += 1
        self.total_reward += row["reward"] or 0
        if "resolved" in row:
            self.resolved = (self.resolved or 0) + bool(row["resolved"])

    def complain(self, problem: str) -> None:
        if len(self.problems) < _MOST_PROBLEMS:
            self.problems.append(problem)

    @property
    def mean_reward(self) -> float | None:
        audited = self.verdicts.total()
        return round(self.total_reward / audited, 4) if audited else None

    @property
    def rows(self) -> int:
        return self.verdicts.total() + self.errors

    def as_json(self) -> dict[str, object]:
        names = ("rows", "errors", "resumed", "duplicates", "resolved", "mean_reward")
        verdicts = {verdict.value: self.verdicts[verdict] for verdict in Verdict}
        return {"verdicts": verdicts, **{name: getattr(self, name) for name in names}}
