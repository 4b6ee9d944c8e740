"""Making a record from a run of every test, or from an earlier record and a run of some."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Set

import msgspec

from earned.config.paths import is_code, is_prose
from earned.git.trees import Tree
from earned.languages.effects import Edit, Everything, module_names
from earned.model.reading import Outcome, Reading, Selection, TestResult, unit_of_test
from earned.model.secrets import known_secrets
from earned.reach.affected import Affected
from earned.reach.analyses import Analyses
from earned.reach.former import former_traces, with_former_callers
from earned.reach.record import Record, line_of, place_in, traced_id
from earned.reach.recorded_run import RecordedRun
from earned.reach.traces import SESSION, Traces
from earned.runners.base import Request
from earned.runners.trace_files import packed, unpacked


def is_whole(reading: Reading) -> bool:
    """Whether a run went to its end, and nothing failed in it but tests and single units."""
    if reading.problem or reading.tests is None or not reading.complete or reading.escaped:
        return False
    is_red = reading.unbuilt or any(test.outcome.red for test in reading.tests)
    is_explained = reading.exit_code == 0 or (is_red and reading.exit_code in range(1, 126))
    return bool(is_explained) and not reading.other_failures and "*" not in reading.unbuilt


def first_record(reading: Reading, traces: Traces) -> Record | None:
    if not is_whole(reading):
        return None
    owners = _believable(reading, traces)
    return Record.of(reading, traces, owners, traces.modules, traces.openings)


def _believable(reading: Reading, traces: Traces) -> dict[str, bytes]:
    """The traces, but for those of tests that passed without being seen to enter any function."""
    functions = {number for number, mark in enumerate(traces.marks) if mark.startswith("calls ")}
    # A test's trace is kept only under an id from the reading, where secrets have been masked.
    owners = {name: group for name, group in traces.owners.items() if not name.startswith("test ")}
    tests = {f"test {traced_id(test)}": test for test in reading.tests or ()}
    under_other_ids = _by_masked_name(traces, traces.owners.keys() - owners.keys() - tests.keys())
    for owner, test in tests.items():
        group = traces.owners.get(owner, under_other_ids.get(owner))
        has_to_call = test.outcome is Outcome.PASSED and not test.doctest
        if group is not None and not (has_to_call and functions.isdisjoint(unpacked(group))):
            owners[owner] = group
    return owners


def _by_masked_name(traces: Traces, owners: Iterable[str]) -> dict[str, bytes]:
    """Tests whose secrets get the same tag share their marks."""
    secrets = known_secrets()
    marks: dict[str, set[int]] = defaultdict(set)
    for owner in owners:
        marks[secrets.mask_name(owner)].update(unpacked(traces.owners[owner]))
    return {owner: packed(each) for owner, each in marks.items()}


def request_for(recorded: RecordedRun, affected: Affected, *, with_red: bool = True) -> Request:
    """What to run: the affected tests, all that were red, and any that turn out to be new."""

    def is_wanted(test: TestResult) -> bool:
        return test in affected or (with_red and test.outcome.red)

    units = {*affected.units, *recorded.record.reading.unbuilt}
    units.update(test.unit for test in recorded.tests if is_wanted(test))
    in_units = [test for test in recorded.tests if test.unit in units]
    # A skipped test enters no function, so its marks say little about why it is skipped.
    needed = {
        traced_id(test) for test in in_units if is_wanted(test) or test.outcome is Outcome.SKIPPED
    }
    spare = frozenset(map(traced_id, in_units)) - needed
    return Request(Selection(frozenset(units)), spare, record=True, callers_of=affected.functions)


def unchanged(recorded: RecordedRun) -> Record:
    """The record for a tree in which nothing needs to run."""
    tests = tuple(map(_carried_over, recorded.tests))
    reading = msgspec.structs.replace(
        recorded.record.reading, tests=tests, seconds=0.0, everything_because=""
    )
    return msgspec.structs.replace(recorded.record, reading=reading)


def carried_forward(
    recorded: RecordedRun,
    tree: Tree,
    affected: Affected,
    request: Request,
    reading: Reading,
    traces: Traces,
    analyses: Analyses,
) -> Record:
    """The record of `tree`, in which `request` was run. Raises `Everything` in doubt.

    Tests that are `mended_by_being_alone` stay red.
    """
    if not is_whole(reading):
        raise Everything("the tests that the change reaches do not explain how their run ended")
    newly_unbuilt = reading.unbuilt.keys() - recorded.record.reading.unbuilt.keys()
    if newly_unbuilt and affected.may_stop_loading:
        raise Everything(f"{min(newly_unbuilt)} no longer loads")
    _check_all_was_loaded(recorded, (affected.reloaded & tree.paths) - recorded.units, traces)
    assert request.only is not None
    fresh = {test.id: test for test in reading.tests or ()}
    visited = request.only.units | {test.unit for test in fresh.values()}
    _check_nothing_was_lost(recorded, tree, request.only.units, reading, traces)
    red_in_order = mended_by_being_alone(recorded, affected, reading)
    tests = []
    for test in recorded.tests:
        if test.id in red_in_order:
            del fresh[test.id]
            tests.append(_carried_over(test))
        elif test.id in fresh:
            tests.append(fresh.pop(test.id))
        elif test.unit not in visited or traced_id(test) in traces.spared:
            tests.append(_carried_over(test))
    whole = msgspec.structs.replace(reading, tests=(*tests, *fresh.values()))
    if red_in_order and not whole.exit_code:
        red = recorded.record.reading
        whole = msgspec.structs.replace(whole, exit_code=red.exit_code, value=red.value)

    carried = {traced_id(test) for test in tests if test.carried_over}
    owners = _believable(reading, traces)
    kept = list(_kept_traces(recorded, tree, carried, visited, analyses))
    _check_branches_on_import(tree, affected, kept, traces, analyses)
    formers = []
    # Only where functions are told apart is anything learnt from what ran together.
    if recorded.loaded:
        formers = list(former_traces(recorded, {group for _, group in kept}, owners))
    owners.update((each.owner, each.marks) for each in formers)
    for owner, group in kept:
        # Less was run, so a shared owner may have used less than it does in a run of everything.
        is_in_both = owners.setdefault(owner, group) != group
        if is_in_both:
            owners[owner] = packed({*unpacked(group), *unpacked(owners[owner])})
    modules = recorded.modules | traces.modules
    openings = _openings_since(recorded, tree, traces)
    record = Record.of(whole, traces, owners, modules, openings, recorded.record.turns + 1)
    return msgspec.structs.replace(
        record,
        callers={} if _has_new_red(recorded, whole) else with_former_callers(record, formers),
        red_in_order=red_in_order,
        formers={each.owner: each.first_entered for each in formers},
    )


def as_one_run(first: Record, second: Record) -> Record:
    """The record after two partial runs of one tree. A test that failed in either is red."""
    earlier = {test.id: test for test in first.reading.tests or ()}

    def result_of(test: TestResult) -> TestResult:
        before = earlier.get(test.id, test)
        return before if test.carried_over or before.outcome.red else test

    ending = first.reading if first.reading.exit_code else second.reading
    tests = tuple(map(result_of, second.reading.tests or ()))
    reading = msgspec.structs.replace(ending, tests=tests, unbuilt=second.reading.unbuilt)
    return msgspec.structs.replace(
        second, reading=reading, callers=first.callers, red_in_order=first.red_in_order
    )


def _has_new_red(recorded: RecordedRun, later: Reading) -> bool:
    """Such a test may have stopped short of a call whose result used to be kept for others."""
    was_red = {test.id for test in recorded.tests if test.outcome.red}
    return any(test.outcome.red and test.id not in was_red for test in later.tests or ())


def _openings_since(recorded: RecordedRun, tree: Tree, traces: Traces) -> dict[str, bool]:
    """A file counts as unopened only if it also was so when the other tests ran."""
    marks = set(traces.marks)
    openings = {}
    for path, is_opened in traces.openings.items():
        is_new = path not in recorded.tree.paths
        is_explained = f"reads {path}" in marks or is_code(path) or is_prose(path)
        if is_new and is_opened and recorded.loaded and not is_explained:
            raise Everything(f"{path} is new, and was opened by something that is not watched")
        before = False if is_new else recorded.was_opened(path)
        if is_opened or before is not None:
            openings[path] = is_opened or bool(before)
    return openings


def _check_all_was_loaded(recorded: RecordedRun, paths: frozenset[str], traces: Traces) -> None:
    """Any test that imports a file would fail along with it."""
    for path in sorted(paths):
        name = next((each for each in module_names(path) if each in recorded.modules), None)
        if name and name not in traces.modules:
            raise Everything(f"{path} was not loaded when only some tests were run")


def _check_branches_on_import(
    tree: Tree,
    affected: Affected,
    old_traces: Iterable[tuple[str, bytes]],
    traces: Traces,
    analyses: Analyses,
) -> None:
    """With other values, a statement may enter a function that no reading of the code led to."""
    marks, kept = traces.marks, defaultdict[str, bytes](bytes)
    # Each line of a statement had its own trace, as each decorator does.
    for owner, group in old_traces:
        kept[owner] += group
    for owner in kept.keys() & traces.owners.keys() if affected.reloaded else ():
        if not (line := line_of(owner)) or line.path not in affected.reloaded:
            continue
        for number in set(unpacked(traces.owners[owner])).difference(unpacked(kept[owner])):
            if marks[number].startswith("calls ") and marks[number] not in affected.functions:
                path, name = place_in(marks[number])
                analysis, source = analyses.for_file(path), tree.read(path)
                if analysis and source and analysis.has_effects(source, name):
                    raise Everything(f"{name} now runs on import, and it may set something up")


def _check_nothing_was_lost(
    recorded: RecordedRun, tree: Tree, chosen: frozenset[str], reading: Reading, traces: Traces
) -> None:
    """A unit that cannot be run alone, such as a file that another one loads, reports nothing."""
    reported = {test.unit for test in reading.tests or ()} | reading.unbuilt.keys()
    silent = (chosen & recorded.units) - reported - set(map(unit_of_test, traces.spared))
    removed = {change.path for change in recorded.tree.changes_to(tree) if not change.new}
    if lost := silent - removed:
        raise Everything(f"{min(lost)} reported no test when only some were run")


def mended_by_being_alone(
    recorded: RecordedRun, affected: Affected, partial: Reading
) -> frozenset[str]:
    """The ids of red tests that no longer fail in a partial run, though the change is out of reach.

    They may fail only after others that were left out. Raises `Everything` if the change does reach
    one that is known to, since only a run of all can tell whether it is fixed.
    """
    fresh = {test.id: test for test in partial.tests or ()}
    red = [test for test in recorded.tests if test.outcome.red]
    mended = [test for test in red if not fresh.get(test.id, test).outcome.red]
    for test in mended:
        if test in affected and test.id in recorded.record.red_in_order:
            raise Everything(f"the change reaches {test.id}, which fails only after other tests")
    return frozenset(test.id for test in mended if test not in affected)


def _carried_over(test: TestResult) -> TestResult:
    return msgspec.structs.replace(test, carried_over=True)


def _kept_traces(
    recorded: RecordedRun, tree: Tree, carried: set[str], visited: Set[str], analyses: Analyses
) -> Iterator[tuple[str, bytes]]:
    """The old traces that still hold, with each statement's at the line where it now stands."""
    moved = {}
    for path, old, new in recorded.tree.changes_to(tree):
        if old and (analysis := analyses.for_file(path)):
            after = tree.store.content(new) if new else None
            moved[path] = analysis.moved_lines(Edit(path, tree.store.content(old), after))
    # A runner may load a file of which the command chooses no test.
    units = set(map(unit_of_test, carried)) | (tree.paths - visited)
    for owner, position in recorded.record.owners.items():
        group = recorded.record.groups[position]
        kind, _, name = owner.partition(" ")
        if (line := line_of(owner)) and line.path in moved:
            if number := moved[line.path].get(line.number):
                yield f"import {number} {line.path}", group
        elif kind in ("import", "fixture", SESSION) or name in (
            carried if kind == "test" else units
        ):
            yield owner, group
