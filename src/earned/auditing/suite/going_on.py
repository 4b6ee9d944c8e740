"""In `pytest && mypy`, a test that was already red would keep mypy from ever running.

Such a command is run again, with its runner told to exit with 0 despite red tests. While tests
stay red, later audits begin that way, and so run the suite only once.
"""

import msgspec

from earned.auditing.readings import Readings
from earned.auditing.suite.results import CellResults
from earned.config.scripts import steps_that_may_fail
from earned.config.settings import Metric
from earned.git.trees import Tree
from earned.model.reading import Reading
from earned.runners import KEEP_GOING
from earned.runners.registry import can_keep_going


def past_red_tests(metric: Metric) -> Metric:
    return msgspec.structs.replace(metric, cmd=f"export {KEEP_GOING}=1\n{metric.cmd}")


def first_readings(readings: Readings, metric: Metric) -> tuple[Reading, Reading]:
    """Return base and head. Their exit codes may leave red tests out of account."""
    is_known = _is_still_red(readings, metric)
    return readings.base_and_head(past_red_tests(metric) if is_known else metric)


def has_to_go_on(readings: Readings, base: Tree, metric: Metric) -> bool:
    """Return whether red tests may hide what the command's later steps would say."""
    if _is_still_red(readings, metric):
        return True
    sides = readings.base_and_head(metric)
    runners = sides[1].runners
    needed = _both_fail(sides, kept_going=False) and can_keep_going(runners)
    if needed:
        found = steps_that_may_fail(base, metric.cmd)
        # A program such as tox has steps of its own, which the command line does not show.
        is_direct = any(name in " ".join(step.words) for step in found for name in runners)
        needed = len(found) > 1 or not is_direct
    readings.memory(metric).remember_going_on(needed)
    return needed


def _is_still_red(readings: Readings, metric: Metric) -> bool:
    if metric not in readings.still_red:
        readings.still_red[metric] = _went_on_and_still_fails(readings, metric)
    return readings.still_red[metric]


def _went_on_and_still_fails(readings: Readings, metric: Metric) -> bool:
    wants_success = metric.extract == "exit" and metric.direction != "down"
    if not wants_success or not readings.memory(metric).went_on():
        return False
    sides = readings.base_and_head(past_red_tests(metric))
    return not any(side.problem for side in sides) and _both_fail(sides, kept_going=True)


def _both_fail(sides: tuple[Reading, Reading], *, kept_going: bool) -> bool:
    if not kept_going and any(side.exit_code == 0 for side in sides):
        return False
    results = [CellResults(side, kept_going=kept_going) for side in sides]
    return not any(each.succeeded for each in results) and any(each.red for each in results)
