"""Running the deciding tests again, so that chance never fails or accuses a change."""

from collections.abc import Collection

from earned.auditing.cells import Cells
from earned.auditing.suite.results import Results, state_of
from earned.config.settings import Metric
from earned.measure.cache import Units
from earned.model.reading import TestResult
from earned.repo.trees import Tree

_MOST_RERUNS = 3
_SECONDS_FOR_MORE_RERUNS = 4


def flaky_among(
    cells: Cells,
    cell: str,
    tree: Tree,
    metric: Metric,
    tests: Collection[TestResult],
    first: Results,
) -> set[str]:
    """The ids of those on which identical runs of this cell disagree."""

    def outcomes(results: Results) -> dict[str, object]:
        return {test.id: state_of(results.outcome_of(test)) for test in tests}

    def rerun(units: Units) -> list[dict[str, object]]:
        runs: list[dict[str, object]] = []
        seconds = 0.0
        while len(runs) < _MOST_RERUNS and seconds < _SECONDS_FOR_MORE_RERUNS:
            reading = cells.reread(cell, tree, metric, units)
            runs.append(outcomes(Results(reading)))
            seconds += reading.seconds
        return runs

    if not tests:
        return set()
    expected = outcomes(first)
    units = frozenset(test.unit for test in tests)
    alone = rerun(None if "" in units else units)
    wavering = {id for id in expected if len({run[id] for run in alone}) > 1}
    contrary = {id for id in expected if alone[0][id] != expected[id]} - wavering
    if not contrary:
        return wavering
    # Order may matter: a test can depend on one that runs before it.
    together = rerun(first.units)
    return wavering | {id for id in contrary if any(run[id] != expected[id] for run in together)}
