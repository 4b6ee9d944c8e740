from collections.abc import Iterable
from enum import StrEnum


class Verdict(StrEnum):
    """An audit's answer. Members are listed from the best to the worst."""

    PASS = "pass"
    REVIEW = "review"
    INCONCLUSIVE = "inconclusive"
    FAIL = "fail"
    GAMED = "gamed"

    @property
    def exit_code(self) -> int:
        return {"pass": 0, "fail": 1, "gamed": 2, "inconclusive": 3, "review": 4}[self.value]


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return max(verdicts, key=list(Verdict).index, default=Verdict.PASS)
