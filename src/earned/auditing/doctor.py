"""Checking that an audit of this checkout would measure the right code."""

from collections.abc import Callable, Iterator
from pathlib import Path
from posixpath import basename

import msgspec

from earned.auditing.first_run import substitute
from earned.auditing.suite.results import CellResults
from earned.auditing.unmeasured import likely_cure, problem_of, unmeasured
from earned.config.detection import detect_metrics
from earned.config.loading import load_from_disk
from earned.config.paths import role_by_name
from earned.config.settings import Config, Metric
from earned.git.repository import Repository
from earned.git.trees import Tree, TreeStore
from earned.languages import language_of
from earned.measure.measurer import Measurer
from earned.model.reading import Outcome, Reading
from earned.model.text import figure, listed, one_line, shown_tests, tally
from earned.syntax.document import can_read

_UNPARSABLE = b") this file was broken on purpose by `earned doctor` (\n"
_NOT_IN_A_CELL = (
    "If it works in your checkout, it needs something that git ignores: build that with `setup`, "
    "or list it under `link`, in earned.toml."
)


class Check(msgspec.Struct, frozen=True):
    name: str
    ok: bool
    detail: str
    advice: str = ""
    output: str = ""
    failing: int = 0
    """How many tests fail. A few do not make the set-up wrong."""


def examine(
    repository: Repository, config_path: Path | None, progress: Callable[[str], None] | None
) -> Iterator[Check]:
    tree = TreeStore(repository).working()
    loaded = load_from_disk(repository.root, config_path)
    config = loaded.config if loaded else Config()
    yield Check(
        "config",
        True,
        "; ".join([", ".join(loaded.files), *loaded.warnings]) if loaded else "none, which is fine",
    )
    is_detected = not config.metrics
    if is_detected:
        config = msgspec.structs.replace(config, metrics=detect_metrics(tree, tree.paths))
        commands = ", ".join(f"`{metric.cmd}`" for metric in config.metrics)
        advice = "" if commands else "Run `earned init` and put the test command in earned.toml."
        yield Check("detected", bool(commands), commands or "no test command", advice)
    with Measurer(tree.store, config, progress=progress) as measurer:
        waiting = list(config.metrics)
        while waiting:
            metric = waiting.pop(0)
            reading = measurer.read(tree, metric, cell="working tree", fresh=True)
            if is_detected and (other := substitute(metric, reading, tree, tree.paths)):
                yield Check("detected", True, other.why)
                waiting[:0] = other.metrics
                continue
            yield (check := _measures(metric, reading))
            if check.ok and reading.tests:
                yield _isolation(measurer, tree, metric, reading)
        yield from (Check("cell", True, note) for note in measurer.notes)
        yield from (Check("cell", False, gap) for gap in measurer.not_checked)


def _measures(metric: Metric, reading: Reading) -> Check:
    passed = any(test.outcome is Outcome.PASSED for test in reading.tests or ())
    is_exit = metric.extract == "exit"
    if reading.problem or (
        is_exit and not passed and (reading.tests is not None or not reading.value)
    ):
        reason = problem_of(reading) if reading.problem or reading.exit_code else "passes no test"
        advice = likely_cure(reading) or _NOT_IN_A_CELL
        output = unmeasured(metric, reading, reason).evidence
        return Check(metric.name, False, f"`{metric.cmd}` {reason}", advice, output)
    if reading.tests:
        return _outcomes(metric, reading)
    if is_exit:
        advice = "Set `junit` on the metric to have it judged test by test."
        return Check(metric.name, True, "runs in a cell, with no per-test outcomes", advice)
    return Check(metric.name, True, f"runs in a cell and gives {figure(reading.value)}")


def _outcomes(metric: Metric, reading: Reading) -> Check:
    counts = CellResults(reading).counts()
    detail = f"runs in a cell with {', '.join(reading.runners)}: {tally(counts)}"
    red = {test.id: test.message for test in reading.tests or () if test.outcome.red}
    red |= reading.unbuilt
    if not red:
        return Check(metric.name, True, detail)
    advice = f"Failing: {one_line(listed(shown_tests(red)))}. {_NOT_IN_A_CELL}"
    most_pass = counts["pass"] >= counts["fail"]
    return Check(metric.name, most_pass, detail, advice, next(iter(red.values())), counts["fail"])


def _isolation(measurer: Measurer, tree: Tree, metric: Metric, sound: Reading) -> Check:
    """Break the source in a cell. Tests that still pass are getting their code from elsewhere."""
    name = f"{metric.name} isolation"
    advice = (
        "Reinstall the project as editable (`pip install -e .`), or set `setup` to install it in "
        "each cell."
    )
    if sound.escaped:
        return Check(name, False, f"{sound.escaped[0]} is loaded from the checkout", advice)
    units = {test.unit for test in sound.tests or () if not test.doctest}
    source = [path for path in tree.paths if _is_under_test(path, units)]
    if not source:
        return Check(name, True, "there is no source file to check this with")
    broken = tree.edited(dict.fromkeys(source, tree.store.write_file(_UNPARSABLE)))
    reading = measurer.read(broken, metric, cell="broken on purpose", fresh=True)

    def passes(each: Reading) -> int:
        return sum(test.outcome is Outcome.PASSED for test in each.tests or () if not test.doctest)

    if passes(reading) < passes(sound) or not passes(sound):
        return Check(name, True, "the code under test comes from the cell")
    return Check(
        name, False, "the tests still pass when all of the cell's source is broken", advice
    )


def _is_under_test(path: str, units: set[str]) -> bool:
    """Whether it is product code, as against a test or a script that starts the tests."""
    language = language_of(path)
    if language is None or not can_read(path) or role_by_name(path):
        return False
    if basename(path) in (*language.manifests, *language.task_programs):
        return False
    return path not in units or language.keeps_tests_in_source
