"""Questions about a record: who used what, and along with what else."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from copy import copy
from functools import cached_property

import msgspec

from earned.git.trees import Tree
from earned.languages.effects import Line, Memory, Place, Use, module_names
from earned.model.reading import TestResult
from earned.reach.record import FORMER, Record, calls, line_of, place_in, traced_id, use_of
from earned.reach.traces import PROGRAM, SESSION
from earned.runners.trace_files import packed, unpacked

_FEW_MARKS = 8
_SMALL_SHARE = 0.25
_SEARCHES_WORTH_A_COUNT = 20
_MOST_BITS = 200


def _marks_of_class(owner: Place, *verbs: str) -> list[str]:
    return [f"{verb} {name}:{owner.name}" for verb in verbs for name in module_names(owner.path)]


def _has_at_a_boundary(group: bytes, needle: bytes) -> bool:
    position = group.find(needle)
    while position > 0 and position % len(needle):
        position = group.find(needle, position + 1)
    return position >= 0


class RecordedRun:
    """Answers questions about a record. It is the `Observed` that a language is given."""

    def __init__(self, tree: Tree, record: Record) -> None:
        self.tree = tree
        self.record = record
        self.tests = record.reading.tests or ()
        self.modules = record.modules
        self.memory: Memory | None = None
        self._uncompared: Collection[int] = range(len(record.groups))
        """The groups of which `memory` tells nothing."""
        self._groups_by_mark: dict[int, set[int]] = {}

    @cached_property
    def units(self) -> frozenset[str]:
        """The files of tests. One that only holds examples is source."""
        with_tests = frozenset(test.unit for test in self.tests if not test.doctest)
        return with_tests | {unit for unit in self.record.reading.unbuilt if "test" in unit}

    @property
    def files(self) -> frozenset[str]:
        return self.tree.paths

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {mark: number for number, mark in enumerate(self.record.marks)}

    def saw(self, mark: str) -> bool:
        return mark in self._numbers

    def listed(self, folder: str) -> bool:
        return self.saw(f"lists {folder}")

    def was_opened(self, path: str) -> bool | None:
        """Whether any process opened the file, be it a test or not. None if that is unknown."""
        return self.record.openings.get(path)

    @cached_property
    def sees_absences(self) -> bool:
        """Whether a test that looked for a file, and found none, has left a mark."""
        return all(self.saw(f"absences {runner}") for runner in self.record.reading.runners)

    def marks_of(self, owner: str) -> set[str]:
        if owner not in self.record.owners:
            return set()
        group = self.record.groups[self.record.owners[owner]]
        return {self.record.marks[number] for number in unpacked(group)}

    def marks_among(
        self, tests: Iterable[TestResult], marks: Iterable[str]
    ) -> Iterator[tuple[TestResult, list[str]]]:
        """Yield each test that was traced, with those of the marks that it has."""
        wanted = {self._numbers[mark] for mark in marks if mark in self._numbers}
        for test in tests:
            if (group := self.record.owners.get(f"test {traced_id(test)}")) is not None:
                found = wanted.intersection(unpacked(self.record.groups[group]))
                yield test, [self.record.marks[number] for number in found]

    def _groups_with(self, marks: Iterable[str], among: Collection[int] | None = None) -> set[int]:
        wanted = {self._numbers[mark] for mark in marks if mark in self._numbers}
        groups = self.record.groups
        is_narrow = among is not None and len(among) < _SMALL_SHARE * len(groups)
        if len(wanted) <= _FEW_MARKS and is_narrow:
            return {each for one in wanted for each in self._search(one, among or ())}
        if len(wanted) <= _FEW_MARKS:
            found = set[int]().union(*map(self._groups_with_one, wanted))
            return found if among is None else {group for group in found if group in among}
        positions = range(len(groups)) if among is None else among
        return {each for each in positions if not wanted.isdisjoint(unpacked(groups[each]))}

    def _groups_with_one(self, number: int) -> set[int]:
        if number not in self._groups_by_mark:
            self._groups_by_mark[number] = self._search(number, range(len(self.record.groups)))
        return self._groups_by_mark[number]

    def _search(self, number: int, among: Iterable[int]) -> set[int]:
        """Searching bytes is many times quicker than unpacking them."""
        needle, groups = packed([number]), self.record.groups
        found = (position for position in among if needle in groups[position])
        return {position for position in found if _has_at_a_boundary(groups[position], needle)}

    def owners_of(self, marks: Iterable[str]) -> set[str]:
        """Those that have any of the marks, themselves or through a shared fixture."""
        found: set[str] = set()
        while groups := self._groups_with(marks):
            new = {owner for owner, group in self.record.owners.items() if group in groups} - found
            found |= new
            fixtures = (owner for owner in new if owner.startswith("fixture "))
            marks = [use_of(owner) for owner in fixtures]
        return found

    def has_traced(self, test: TestResult) -> bool:
        owners = self.record.owners
        if f"test {traced_id(test)}" in owners:
            return True
        # Where functions are not told apart, neither are the tests of a unit.
        return not self.loaded and f"unit {test.unit}" in owners

    @cached_property
    def tests_by_owner(self) -> dict[str, TestResult]:
        return {f"test {traced_id(test)}": test for test in self.tests}

    def tests_of(self, owners: Collection[str]) -> Iterator[TestResult]:
        for test in self.tests:
            if f"test {traced_id(test)}" in owners or f"unit {test.unit}" in owners:
                yield test

    @cached_property
    def loaded(self) -> frozenset[str]:
        marks = self.record.marks
        return frozenset(mark.partition(" ")[2] for mark in marks if mark.startswith("loads "))

    @cached_property
    def has_children(self) -> bool:
        return any(mark.startswith(PROGRAM) for mark in self.record.marks)

    @cached_property
    def files_read(self) -> set[str]:
        return {mark.partition(" ")[2] for mark in self.record.marks if mark.startswith("reads ")}

    def read_outside_the_tree(self) -> set[str]:
        return self.files_read - self.tree.paths

    def sources(self) -> Mapping[str, bytes]:
        return self.tree.read_many(self.loaded)

    @cached_property
    def _functions(self) -> dict[int, Place]:
        marks = enumerate(self.record.marks)
        return {number: place_in(mark) for number, mark in marks if mark.startswith("calls ")}

    @cached_property
    def _called_on_import(self) -> dict[str, dict[int, list[Place]]]:
        called: dict[str, dict[int, list[Place]]] = defaultdict(dict)
        for position, lines in self._lines_by_group.items():
            numbers = self._functions.keys() & unpacked(self.record.groups[position])
            functions = [self._functions[number] for number in numbers]
            for line in lines:
                called[line.path][line.number] = functions
        return called

    @cached_property
    def _lines_by_function(self) -> dict[Place, list[Line]]:
        lines = defaultdict(list)
        for path, by_line in self._called_on_import.items():
            for number, functions in by_line.items():
                for function in functions:
                    lines[function].append(Line(path, number))
        return lines

    def functions_fed_in(self, owners: Iterable[str], verb: str = "feeds") -> set[Place]:
        """Those that were waiting for some file, or as `verb` says, while any of the owners ran."""
        positions = {self.record.owners[owner] for owner in owners if owner in self.record.owners}
        numbers = {number for each in positions for number in unpacked(self.record.groups[each])}
        marks = (self.record.marks[number] for number in numbers)
        return {place_in(mark) for mark in marks if mark.startswith(f"{verb} ")}

    def is_fetched(self, module: str) -> bool:
        return module in self._fetches

    def fetchers_of(self, module: str) -> list[Place]:
        return [place_in(mark.partition(" ")[2]) for mark in self._fetches.get(module, ())]

    def marks_for(self, used: Place | Use) -> list[str]:
        match used:
            case Use("fetches", module):
                return self._fetches.get(module.name, [])
            case Use("is in", _):
                return []
            case Use("makes" | "borrows", owner):
                return _marks_of_class(owner, "makes")
            case Use(_, owner):
                return _marks_of_class(owner, "makes", "meets")
        return [calls(used)]

    def is_handed_to_a_library(self, path: str) -> bool:
        return any(self.saw(f"hands {module}") for module in module_names(path))

    def shows_its_uses(self, owner: Place) -> bool:
        is_shown = any(map(self.saw, _marks_of_class(owner, "shows")))
        return is_shown and not any(map(self.saw, _marks_of_class(owner, "hides")))

    def was_seen(self, owner: Place) -> bool:
        return any(map(self.saw, _marks_of_class(owner, "shows", "hides")))

    def extends_a_library(self, owner: Place) -> bool:
        return any(map(self.saw, _marks_of_class(owner, "foreign")))

    def is_registered(self, owner: Place) -> bool:
        return any(map(self.saw, _marks_of_class(owner, "registered")))

    def is_probed_by_a_library(self, member: str) -> bool:
        return self.saw(f"probes {member}")

    def is_too_busy(self, method: Place) -> bool:
        return self.saw(f"busy {method.name} {method.path}")

    def lines_using(self, use: Use) -> list[Line]:
        groups = self._groups_with(self.marks_for(use), self._lines_by_group)
        return [line for group in groups for line in self._lines_by_group[group]]

    @cached_property
    def _lines_by_group(self) -> dict[int, list[Line]]:
        lines = defaultdict(list)
        for owner, group in self.record.owners.items():
            if line := line_of(owner):
                lines[group].append(line)
        return lines

    def is_never_entered(self, function: Place) -> bool:
        return not (self.saw(calls(function)) or self.saw(f"runs {function.path}"))

    def count_callers(self, function: Place) -> int:
        return self.count_with(calls(function))

    def count_with(self, mark: str) -> int:
        """Former owners do not count, since most stand beside the test that they were."""
        if len(self._groups_by_mark) < _SEARCHES_WORTH_A_COUNT:
            return len(self._groups_with([mark]) - self._former_groups)
        return self._counts[self._numbers.get(mark, -1)]

    def count_with_both(self, mark: str, function: Place) -> int:
        groups = self._groups_with([mark]) - self._former_groups
        return len(self._groups_with([calls(function)], groups))

    @cached_property
    def _former_groups(self) -> set[int]:
        """Those that only a former owner has."""
        owners, formers = self.record.owners, self.record.formers
        present = (group for owner, group in owners.items() if owner not in formers)
        return {owners[owner] for owner in formers}.difference(present) if formers else set()

    @cached_property
    def _counts(self) -> Counter[int]:
        """How many groups have each mark."""
        groups = enumerate(self.record.groups)
        present = (group for position, group in groups if position not in self._former_groups)
        return Counter(unpacked(b"".join(present)))

    def ran_in_a_shared_fixture(self, function: Place) -> bool:
        return bool(self._groups_with([calls(function)], self._groups_of_fixtures))

    @cached_property
    def _fixtures(self) -> list[str]:
        """The owners that stand for the shared ones."""
        return [owner for owner in self.record.owners if owner.startswith("fixture ")]

    @cached_property
    def _groups_of_fixtures(self) -> set[int]:
        return {self.record.owners[fixture] for fixture in self._fixtures}

    @cached_property
    def _fixtures_by_use(self) -> dict[int, str]:
        """Those that anyone used, by the number of the mark that says so."""
        uses = ((use_of(fixture), fixture) for fixture in self._fixtures)
        return {self._numbers[use]: fixture for use, fixture in uses if use in self._numbers}

    def fixtures_used_by(self, owners: Iterable[str]) -> list[str]:
        groups = {self.record.owners[owner] for owner in owners} if self._fixtures else ()
        marks = unpacked(b"".join(self.record.groups[each] for each in groups))
        return [self._fixtures_by_use[use] for use in self._fixtures_by_use.keys() & marks]

    def share_entering(self, functions: Collection[Place]) -> float:
        return len(self._groups_with(map(calls, functions))) / len(self.record.groups)

    def share_of_the_time(self, functions: Collection[Place]) -> float:
        seconds = self._seconds_by_group
        entering = self._groups_with(map(calls, functions), seconds)
        return sum(seconds[group] for group in entering) / (sum(seconds.values()) or 1)

    @cached_property
    def _seconds_by_group(self) -> dict[int, float]:
        seconds: dict[int, float] = defaultdict(float)
        for owner, test in self.tests_by_owner.items():
            if owner in self.record.owners:
                seconds[self.record.owners[owner]] += test.seconds
        return dict(seconds)

    @cached_property
    def _fetches(self) -> dict[str, list[str]]:
        by_module = defaultdict(list)
        for mark in self.record.marks:
            if mark.startswith("fetches "):
                by_module[mark.split(" ", 2)[1]].append(mark)
        return by_module

    @cached_property
    def loaded_before_the_tests(self) -> set[str]:
        early = (owner for owner in self.record.owners if owner.startswith(("unit ", SESSION)))
        marks = (mark for owner in early for mark in self.marks_of(owner))
        return {mark.removeprefix("loads ") for mark in marks if mark.startswith("loads ")}

    def first_entered_with(self, mark: str) -> set[Place]:
        """The functions whose first test is one that has this mark."""
        groups = self._groups_with([mark])
        numbers = (each for group in groups for each in self._first_entered.get(group, ()))
        return {self._functions[number] for number in numbers}

    def first_entered_in(self, group: int) -> Collection[int]:
        """The same for one group, as marks. What ran on import came before every test."""
        if group in self._lines_by_group:
            return self._functions.keys() & unpacked(self.record.groups[group])
        return self._first_entered.get(group, ())

    @cached_property
    def _first_entered(self) -> dict[int, set[int]]:
        """By the group of each test and fixture, the functions that no earlier one entered."""
        waiting, first = set(self._functions), {}
        for group in self._groups_in_order():
            if new := waiting.intersection(unpacked(self.record.groups[group])):
                waiting -= new
                first[group] = new
        for owner, functions in self.record.formers.items():
            first.setdefault(self.record.owners[owner], set()).update(unpacked(functions))
        return first

    def _groups_in_order(self) -> Iterator[int]:
        """Those of the tests, each after those of the fixtures that it is the first to share."""
        owners = self.record.owners
        fixtures = {use: owners[fixture] for use, fixture in self._fixtures_by_use.items()}
        for group in dict.fromkeys(owners[test] for test in self.tests_by_owner if test in owners):
            used = fixtures.keys() & unpacked(self.record.groups[group]) if fixtures else ()
            yield from map(fixtures.pop, used)
            yield group

    def with_callers(self, callers: dict[str, frozenset[str]]) -> "RecordedRun":
        """The same record, with the callers that a later run saw."""
        other = copy(self)
        other.record = msgspec.structs.replace(self.record, callers=callers)
        return other

    def with_memory(self, memory: Memory, ran: Collection[str] | None) -> "RecordedRun":
        """The same record, with a comparison of two runs of these owners. None is for all."""

        def was_compared(owner: str) -> bool:
            line = line_of(owner)
            return ran is None or (memory.covers(line.path) if line else owner in ran)

        other = copy(self)
        other.memory = memory
        owners = self.record.owners.items()
        other._uncompared = {group for owner, group in owners if not was_compared(owner)}
        return other

    def uncompared(self, owners: Iterable[str]) -> list[str]:
        return [owner for owner in owners if self.record.owners.get(owner) in self._uncompared]

    def callers_seen(self, function: Place) -> Collection[Place] | None:
        if self.lines_calling(function):
            return None
        marks = self.record.callers.get(calls(function))
        return None if marks is None else list(map(place_in, marks))

    def lines_calling(self, function: Place) -> list[Line]:
        return self._lines_by_function.get(function, [])

    def may_run_on_import(self, function: Place) -> bool:
        return bool(self.lines_calling(function)) or self.saw(f"runs {function.path}")

    def functions_called_by(self, path: str, lines: range) -> list[Place]:
        by_line = self._called_on_import.get(path, {})
        return [function for number in lines for function in by_line.get(number, ())]

    def always_in_the_same_test(self, function: Place, other: Place) -> bool:
        groups = self._groups_with([calls(other)])
        elsewhere = (self._groups_outside_tests, self._groups_of_fixtures)
        only_tests = all(map(groups.isdisjoint, elsewhere))
        return only_tests and self._groups_with([calls(function)]) <= groups

    def called_along_with(
        self, used: Collection[Place | Use], *, on_import: bool = False, uncompared: bool = False
    ) -> dict[Place, int]:
        marks = (mark for each in used for mark in self.marks_for(each))
        among = self._uncompared if uncompared else range(len(self.record.groups))
        if on_import:
            among = self._groups_outside_tests.intersection(among)
        groups = sorted(self._groups_with(marks, among))
        # Tests that ran one after another are alike, so little is lost if they share a bit.
        size = len(groups) // _MOST_BITS + 1
        bits: dict[int, int] = defaultdict(int)
        for bit, start in enumerate(range(0, len(groups), size)):
            joined = b"".join(self.record.groups[each] for each in groups[start : start + size])
            for number in self._functions.keys() & unpacked(joined):
                bits[number] |= 1 << bit
        return {self._functions[number]: where for number, where in bits.items()}

    @cached_property
    def _groups_outside_tests(self) -> set[int]:
        owners = self.record.owners.items()
        inside = ("test ", "fixture ", FORMER)
        return {group for owner, group in owners if not owner.startswith(inside)}
