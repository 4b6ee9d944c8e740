"""The geometry of a page's charts. Coordinates are percentages, so they fit any width."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor, isfinite, log10
from typing import NamedTuple

from earned.model.report import MetricResult
from earned.model.text import figure
from earned.model.verdict import Verdict, worst
from earned.report.entries import Entry, by_verdict
from earned.report.wording import remarks, sides

_MOST_COLUMNS = 60
_MARGIN = 8


class Column(NamedTuple):
    """One audit, or a run of neighbours when there are too many to draw one by one."""

    counts: dict[Verdict, int]
    label: str
    anchor: str
    """That of the worst audit among them."""


class Sample(NamedTuple):
    value: float
    noise: float = 0
    label: str = ""
    anchor: str = ""
    verdict: Verdict | None = None
    """Set where the move deserves a mark."""


class Point(NamedTuple):
    x: float
    y: float
    sample: Sample


@dataclass(frozen=True)
class Trend:
    name: str
    caption: str
    points: list[Point]
    band: list[tuple[float, float]]
    """The outline of the noise around the line; empty where there is none."""
    lowest: float
    highest: float


def timeline(entries: Sequence[Entry]) -> list[Column]:
    size = ceil(len(entries) / _MOST_COLUMNS) or 1
    return [_column(entries[start : start + size]) for start in range(0, len(entries), size)]


def _column(entries: Sequence[Entry]) -> Column:
    counts = by_verdict(entries)
    shown = next(entry for entry in entries if entry.report.verdict is worst(counts))
    tally = ", ".join(f"{count} {verdict}" for verdict, count in counts.items())
    label = tally if entries[1:] else f"{shown.report.verdict}: {shown.title}"
    return Column(counts, f"{entries[0].day} {label}", shown.anchor)


def metric_trends(entries: Sequence[Entry]) -> list[Trend]:
    results: defaultdict[str, list[tuple[Entry, MetricResult]]] = defaultdict(list)
    for entry in entries:
        for metric in entry.report.metrics:
            if metric.after is not None and isfinite(metric.after):
                results[metric.name].append((entry, metric))
    return [_metric_trend(name, measured) for name, measured in results.items()]


def _metric_trend(name: str, measured: list[tuple[Entry, MetricResult]]) -> Trend:
    # Exit codes and counts of tests cannot share an axis.
    counted = [(entry, metric) for entry, metric in measured if metric.counts_after]
    samples = [_sample(entry, metric) for entry, metric in counted or measured]
    first, latest = (counted or measured)[0][1], measured[-1][1]
    start = first.counts_before.get("pass") if counted else first.before
    if start is not None and isfinite(start):
        samples.insert(0, Sample(start, first.noise, f"at the start: {figure(start)}"))
    captions = {"up": "higher is better", "down": "lower is better", "pass": "1 passes, 0 fails"}
    return trend(name, "tests that pass" if counted else captions[latest.direction], samples)


def _sample(entry: Entry, metric: MetricResult) -> Sample:
    value = metric.counts_after.get("pass", metric.after or 0)
    label = f"{entry.title}: {sides(metric)[1]} ({remarks(metric)})"
    mark = Verdict.FAIL if metric.status == "regressed" else None
    return Sample(value, metric.noise, label, entry.anchor, Verdict.GAMED if metric.gamed else mark)


def trend(name: str, caption: str, samples: Sequence[Sample]) -> Trend:
    lowest = min(sample.value - sample.noise for sample in samples)
    highest = max(sample.value + sample.noise for sample in samples)

    def height(value: float) -> float:
        share = (value - lowest) / (highest - lowest) if highest > lowest else 0.5
        return round(100 - _MARGIN - share * (100 - 2 * _MARGIN), 2)

    last = len(samples) - 1
    points = [
        Point(round(100 * index / last, 2) if last else 50, height(sample.value), sample)
        for index, sample in enumerate(samples)
    ]
    if not any(sample.noise for sample in samples):
        return Trend(name, caption, points, [], lowest, highest)
    upper = [(x, height(sample.value + sample.noise)) for x, _, sample in points]
    lower = [(x, height(sample.value - sample.noise)) for x, _, sample in points]
    band = [*upper, *reversed(lower)]
    return Trend(name, caption, points, band, *_rounded_ends(lowest, highest))


def _rounded_ends(lowest: float, highest: float) -> tuple[float, float]:
    """To the digits that tell them apart, since those of the noise mean nothing."""
    digits = 1 - floor(log10(highest - lowest)) if highest > lowest else 0
    return round(lowest, digits), round(highest, digits)
