"""Taking readings of a test's project."""

import shutil
from pathlib import Path

from support import require

from earned.config.settings import Config, Metric
from earned.files import deep_stamp
from earned.git.repository import Repository
from earned.git.trees import TreeStore
from earned.measure.measurer import Measurer
from earned.model.reading import Selection


def stamp_of(project):
    """Git itself touches an object that it is asked to write again, so those are left out."""
    return deep_stamp(project.path, skip=("objects",))


def store_of(project):
    return TreeStore(Repository.find(project.path))


def read(project, cmd, *, ref=None, units=None, fresh=False, extract="exit", junit=None, **config):
    """One reading of a commit, or of the working tree, from a measurer of its own."""
    return audit(project, cmd, ref, units, fresh, extract, junit, config)[0]


def bench_after(project, cmd, *, ref=None, **config):
    return audit(project, cmd, ref, None, False, "exit", None, config)[1]


def audit(project, cmd, ref, units, fresh, extract, junit, config):
    store = store_of(project)
    metric = Metric(name="check", cmd=cmd, extract=extract, junit=junit)
    tree = store.of(ref) if ref else store.working()
    with Measurer(store, Config(metrics=(metric,), **config)) as measurer:
        chosen = units if isinstance(units, Selection) else units and Selection(frozenset(units))
        return measurer.read(tree, metric, cell="head", only=chosen, fresh=fresh), measurer


def turn(project, cmd, **config):
    """A quick reading of the working tree: the tests that ran, those that are red, and itself."""
    store = store_of(project)
    metric = Metric(name="tests", cmd=cmd, extract="exit")
    with Measurer(store, Config(**config)) as measurer:
        reading = measurer.read_reachable(store.working(), metric, cell="head")
    assert reading.tests is not None, reading.output
    ran = {test.names[-1] for test in reading.tests if not test.carried_over}
    return ran, {test.names[-1] for test in reading.tests if test.outcome.red}, reading


def reached(project, cmd, files):
    """The names of the tests that these edits would reach, or "everything". Runs nothing."""
    store = store_of(project)
    old = store.working()
    entries = {
        path: None if text is None else store.write_file(text.encode())
        for path, text in files.items()
    }
    with Measurer(store, Config()) as measurer:
        metric = Metric(name="tests", cmd=cmd, extract="exit")
        affected = measurer.affected(old, old.edited(entries), metric)
    if affected.everything_because:
        return "everything"
    return {test.rpartition("::")[2] for test in affected.tests}


def printed(project, cmd, **options):
    reading = read(project, cmd, fresh=True, **options)
    assert reading.value == 1, reading.output
    return reading.output.strip()


def outcomes(reading):
    assert reading.tests is not None, reading.output
    return {test.id: str(test.outcome) for test in reading.tests}


def by_name(reading):
    assert reading.tests is not None, reading.output
    return {test.names[-1]: str(test.outcome) for test in reading.tests}


def link_node_modules(project, program):
    """Give the project the `node_modules` in which the program on PATH is installed."""
    require(program)
    installed = Path(shutil.which(program)).resolve()
    modules = next(folder for folder in installed.parents if folder.name == "node_modules")
    (project.path / "node_modules").symlink_to(modules)
    project.write({".gitignore": "node_modules\n"})
