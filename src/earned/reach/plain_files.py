"""Changes to files that are not followed function by function: data, prose, settings and the code
of other languages. The tests that read such a file, or look for it, are chosen elsewhere. What is
decided here is whether anything else may use it.
"""

from functools import cached_property
from posixpath import basename, splitext

from earned.config.paths import (
    cannot_affect_tests,
    is_code,
    is_named_as_test,
    is_prose,
    role_by_name,
)
from earned.git.trees import Tree
from earned.languages import MANIFESTS, is_lock_file, language_of
from earned.languages.effects import Edit, Everything
from earned.model.text import decode
from earned.reach.folders import marks_taking
from earned.reach.recorded_run import RecordedRun
from earned.syntax.same_code import same_code
from earned.workspace.ignored import NATIVE_SUFFIXES

_NOTICES = ("AUTHORS", "CONTRIBUTORS", "COPYING", "LICENCE", "LICENSE", "NOTICE", "TODO")


class PlainFiles:
    def __init__(self, recorded: RecordedRun) -> None:
        self._recorded = recorded
        self.whole_units: set[str] = set()
        self.possible_units: set[str] = set()
        """New files in which a runner's plugin may find tests."""

    def consider(self, edit: Edit) -> None:
        """Raises `Everything` if the file may be used in a way that left no mark."""
        path = edit.path
        comes_or_goes = edit.old is None or edit.new is None
        if not comes_or_goes and self._is_out_of_use(path):
            return
        if self._recorded.saw(f"lends {path}") and role_by_name(path) != "grader":
            raise Everything(f"a library reads {path}, and may keep it from test to test")
        if sets_how_tests_run(path):
            if not cannot_affect_tests(path):
                raise Everything(f"{path} may set how the tests run")
        elif is_only_for_people(path) and role_by_name(path) is None:
            if comes_or_goes:
                self._consider_presence_of_prose(path)
        elif comes_or_goes:
            self._consider_presence(edit)
        elif not self._was_read(path) and not is_cosmetic(edit):
            raise Everything(f"{path} changed, and no test was seen to read it")
        if path in self._units:
            self.whole_units.add(path)

    def is_unnoticed(self, path: str) -> bool:
        """Whether nothing in the command, be it a test or not, is known to use the file."""
        if is_only_for_people(path):
            return not self._recorded.was_opened(path)
        # An interpreter does not open a file whose bytecode it has.
        return not is_code(path) and self._is_out_of_use(path)

    def _is_out_of_use(self, path: str) -> bool:
        """Whether no process opened the file. A build may know a file by its time alone."""
        is_plain = self._recorded.sees_absences and not _is_compiled(path)
        return is_plain and self._recorded.was_opened(path) is False and path not in self._units

    def _consider_presence(self, edit: Edit) -> None:
        path, recorded = edit.path, self._recorded
        is_like_a_unit = splitext(path)[1] in self._endings_of_units
        if any(map(recorded.saw, marks_taking(path))) or (
            is_like_a_unit and is_named_as_test(path)
        ):
            if is_like_a_unit:
                self.whole_units.add(path)
        elif not recorded.sees_absences or _is_compiled(path):
            if not self._is_only_read(edit):
                raise Everything(f"{path} was added or removed, and a test may look for it")
        elif edit.old is None:
            self.possible_units.add(path)
        elif not self._was_read(path) and not self._is_out_of_use(path):
            raise Everything(f"{path} was removed, and no test was seen to read it")

    def _is_only_read(self, edit: Edit) -> bool:
        """Whether a data file goes which tests were seen to open, and which no code names."""
        if edit.new is not None or not self._was_read(edit.path):
            return False
        if role_by_name(edit.path) != "grader" and edit.path not in self._units:
            return False
        return not code_naming(self._recorded.tree, [basename(edit.path)])

    def _consider_presence_of_prose(self, path: str) -> None:
        if splitext(path)[1] in self._endings_of_units:
            self.whole_units.add(path)
        if self._recorded.sees_absences:
            return
        if naming := code_naming(self._recorded.tree, [basename(path)]):
            raise Everything(f"{path} was added or removed, and {naming[0]} names it")

    def _was_read(self, path: str) -> bool:
        return self._recorded.saw(f"reads {path}")

    @cached_property
    def _units(self) -> set[str]:
        return {test.unit for test in self._recorded.tests}

    @cached_property
    def _endings_of_units(self) -> set[str]:
        return {splitext(unit)[1] for unit in self._units}


def is_only_for_people(path: str) -> bool:
    return is_prose(path) or basename(path).removesuffix(".txt") in _NOTICES


def sets_how_tests_run(path: str) -> bool:
    return role_by_name(path) == "config" or basename(path) in MANIFESTS or is_lock_file(path)


def is_cosmetic(edit: Edit) -> bool:
    if edit.old is None or edit.new is None:
        return False
    return same_code(edit.path, decode(edit.old), decode(edit.new))


def code_naming(tree: Tree, names: list[str]) -> list[str]:
    found = tree.grep(*names)
    return [path for path in found if language_of(path) and basename(path) not in MANIFESTS]


def _is_compiled(path: str) -> bool:
    """Whether it is native code or its source, or tells an interpreter what is installed."""
    language = language_of(path)
    is_native = path.endswith(NATIVE_SUFFIXES) or bool(language and language.is_native)
    return is_native or "-info/" in path
