"""What a page lists: audits, each with who made the change and when."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from earned.model.report import Report
from earned.model.verdict import Verdict

WORST_FIRST = tuple(reversed(Verdict))


@dataclass(frozen=True)
class Entry:
    report: Report
    anchor: str
    """Its place in the page, which a link can name."""
    title: str
    author: str = ""
    time: str = ""
    """ISO 8601."""

    @property
    def day(self) -> str:
        return self.time[:10]


def by_verdict(entries: Iterable[Entry]) -> Counter[Verdict]:
    return Counter(entry.report.verdict for entry in entries)


def by_author(entries: Iterable[Entry]) -> dict[str, Counter[Verdict]]:
    """The busiest first."""
    tallies: defaultdict[str, Counter[Verdict]] = defaultdict(Counter)
    for entry in entries:
        tallies[entry.author][entry.report.verdict] += 1
    return dict(sorted(tallies.items(), key=lambda item: (-item[1].total(), item[0])))
