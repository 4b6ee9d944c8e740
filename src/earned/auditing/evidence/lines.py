"""Finding out which changed statements the tests run, and what the changed functions return."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import count

from ast_grep_py import SgNode

from earned.auditing.evidence.changed import ChangedFunction
from earned.auditing.evidence.trials import Trials
from earned.languages.rewriting import Breaker, Edit, edited
from earned.model.reading import Outcome

_TESTS_AT_FIRST = 25
_CHEAPER_THAN_A_START = 0.5


@dataclass(eq=False)
class Measured:
    """What is known of a changed function so far."""

    function: ChangedFunction
    tests: frozenset[str] | None
    """Those that run it or its file, by the record. None where there is no record."""
    indirect_tests: frozenset[str] = frozenset()
    """If no test enters it, those that may depend on it all the same, as when it runs on import."""
    ran: set[SgNode] = field(default_factory=set)
    unrun: list[SgNode] | None = None
    """None until every test that might run its statements has been tried."""
    results: list[str] = field(default_factory=list)
    """Constants with the shapes of what it returned."""
    held: bool | None = None
    survivor: str = ""
    """The fault that no test noticed."""
    noticed_by: set[str] = field(default_factory=set)
    too_few_seconds: float = 0
    """A budget that ran out before this or any other function was finished."""

    @property
    def is_finished(self) -> bool:
        can_be_broken = isinstance(self.function.rewriter, Breaker)
        return self.unrun is not None and (self.held is not None or not can_be_broken)

    def likeliest_tests(self, trials: Trials) -> frozenset[str]:
        """Return a few of its tests, starting with those that came with the change."""
        if self.tests is None:
            return trials.steady
        changes = trials.audited.tests
        tests = (self.tests or self.indirect_tests) & trials.steady
        own = tests.intersection([*changes.added, *changes.fixed])
        return own or trials.quickest(tests, _TESTS_AT_FIRST, _CHEAPER_THAN_A_START)


class _Marks:
    """The changed files with a number at each changed statement."""

    def __init__(self, functions: Sequence[ChangedFunction]) -> None:
        numbers = count()
        self.of_file = {function.file.path: next(numbers) for function in functions}
        self.of_function = {function: next(numbers) for function in functions}
        self.of_statement = {
            (function, statement): next(numbers)
            for function in functions
            for statement in function.statements
        }
        self.texts = {
            path: self._marked([each for each in functions if each.file.path == path])
            for path in self.of_file
        }

    def _marked(self, functions: Sequence[ChangedFunction]) -> str:
        file, rewriter = functions[0].file, functions[0].rewriter
        number = self.of_file[file.path]
        edits: list[Edit] = []
        for function in functions:
            edits += rewriter.watch_results(function.node, self.of_function[function])
        for function in functions:
            for statement in function.statements:
                edits += rewriter.mark(statement, self.of_statement[function, statement], number)
        return rewriter.with_probe(edited(file.new, edits), number)


def find_unrun_statements(measured: Sequence[Measured], trials: Trials) -> None:
    """Run the likeliest tests on marked source and, if that leaves statements out, the others."""
    marks = _Marks([each.function for each in measured])
    if never_entered := [each for each in measured if each.tests == frozenset()]:
        indirect = tests_that_may_run(never_entered, trials)
        for each in never_entered:
            each.indirect_tests = indirect
    first = frozenset[str]().union(*(each.likeliest_tests(trials) for each in measured))
    every = trials.steady & first.union(*(each.tests or each.indirect_tests for each in measured))
    if trials.seconds_of(every) < _CHEAPER_THAN_A_START:
        first = every
    said: list[str] = []
    if not _run(marks, first, trials, measured, said):
        return
    doubtful = [each for each in measured if each.unrun is None]
    if not doubtful:
        return
    others = trials.tests_entering(_with_edited_bodies(doubtful))
    others = others.union(*(each.tests or each.indirect_tests for each in doubtful))
    others = (others & trials.steady) - first
    if not _run(marks, others, trials, measured, said):
        return
    for each in doubtful:
        function = each.function
        was_loaded = f"ran {marks.of_file[function.file.path]}" in said
        # Tests may run a bundle or a sandbox in which the marks are lost.
        if was_loaded or each.tests == frozenset() or not function.rewriter.marks_loading:
            each.unrun = [node for node in function.statements if node not in each.ran]


def tests_that_may_run(measured: Sequence[Measured], trials: Trials) -> frozenset[str]:
    """Return their tests, with those that may reach them through a cache or another program."""
    reaching = trials.tests_reaching(_with_edited_bodies(measured))
    return reaching.union(*(each.tests or () for each in measured)) & trials.steady


def _with_edited_bodies(measured: Sequence[Measured]) -> dict[str, str]:
    """Return the text of their files, with one more statement in each of these functions."""
    edits: dict[str, list[Edit]] = {}
    texts = {each.function.file.path: each.function.file.new for each in measured}
    for function in (each.function for each in measured):
        for statement in function.statements[:1]:
            edits.setdefault(function.file.path, []).extend(function.rewriter.mark(statement, 0, 0))
    return {path: edited(texts[path], edits[path]) for path in texts}


def _run(
    marks: _Marks,
    tests: Collection[str],
    trials: Trials,
    measured: Sequence[Measured],
    said: list[str],
) -> bool:
    """Take in what the marks say. Return whether the tests passed, as they do without marks."""
    if not tests:
        return True
    reading = trials.read("head, with marks", marks.texts, tests)
    if reading is None:
        return False
    said += reading.marks
    lines = set(said)
    for each in measured:
        function = each.function
        numbers = {node: marks.of_statement[function, node] for node in function.statements}
        each.ran = {node for node, number in numbers.items() if f"ran {number}" in lines}
        gave = f"gave {marks.of_function[function]} "
        each.results = [line.removeprefix(gave) for line in said if line.startswith(gave)]
        if len(each.ran) == len(numbers):
            each.unrun = []
    passed = {test.id for test in reading.tests or () if test.outcome is Outcome.PASSED}
    # A test that needs the others to run before it would seem to notice every fault.
    trials.steady -= set(tests) - passed
    # Generated tests may have other names in each run.
    return reading.exit_code == 0 or passed.issuperset(tests)
