"""What a language's build tools have to say: commands, manifests and declared dependencies."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from posixpath import basename
from typing import ClassVar, Literal, NamedTuple

from earned.languages.folder import Folder
from earned.languages.tables import MALFORMED, KeyPath, Table, read_table, transplant, write_table

IsTestPath = Callable[[str], bool]
COVERAGE_TOTAL = r"TOTAL.*?([\d.]+)%"


class StaticCheck(NamedTuple):
    """A linter or a type checker."""

    kind: Literal["lint", "types"]
    tool: str
    command: str
    """Prints the number of problems."""
    is_set_up: bool
    """The project has chosen it. Otherwise it is only the usual one for the language."""
    comes_with_compiler: bool = False
    program: str = ""
    """What has to be installed, where that is not named as the tool is."""


class Coverage(NamedTuple):
    command: str
    """Reports the coverage even when a test fails."""
    regex: str
    """Finds the percentage in the output."""


class Toolchain:
    name: ClassVar[str]
    """Users see it in the name of a detected metric, as in `tests_pass:node`."""
    project_files: ClassVar[tuple[str, ...]]
    """Any of these makes a folder a project."""
    project_suffixes: ClassVar[tuple[str, ...]] = ()
    """So does a file with one of these."""
    needs_project_file: ClassVar[bool] = True
    """False if tests can run in a folder that has none of `project_files`."""
    fetches_dependencies: ClassVar[bool] = True
    """Whether the test command gets the dependencies that its own tree declares. If not, it uses
    whatever is installed, so base and head run with the same ones."""
    includes_files: ClassVar[bool] = False
    """Whether `included_files` ever names any. It saves searching a large tree."""
    mixed_manifests: ClassVar[tuple[str, ...]] = ()
    """Manifests that also hold settings for tests and linters. See `with_checks_of`."""
    script_files: ClassVar[tuple[str, ...]] = ()
    """Files, other than shell scripts and makefiles, that hold commands."""
    script_suffix: ClassVar[str] = ""
    """The suffix to suggest for a new script that `script_command` can run."""
    tripwires: ClassVar[dict[str, str]] = {}
    """POSIX regexes for the text counts of the `antihack` preset, by the count's name."""

    def is_project(self, folder: Folder) -> bool:
        by_suffix = folder.files_ending(*self.project_suffixes) if self.project_suffixes else ()
        return folder.has(*self.project_files) or any("/" not in path for path in by_suffix)

    def is_project_file(self, path: str) -> bool:
        return basename(path) in self.project_files or path.endswith(self.project_suffixes)

    def test_command(self, folder: Folder, is_test_path: IsTestPath) -> str | None:
        return None

    def plainer_command(self, command: str, output: str) -> str | None:
        """Another way to run the tests, when the output of `command` shows that it cannot start."""
        return None

    def also_runs_tests_of(self, command: str, other: str) -> bool:
        """Whether the runner of `command` can run the tests that were written for `other`."""
        return False

    def may_be_replaced(self, command: str) -> bool:
        """Whether `also_runs_tests_of` can be true with this as the other command."""
        return False

    def static_checks(self, folder: Folder) -> list[StaticCheck]:
        """Those that fit the project, the likeliest first. A wrong one would count 0 for ever."""
        return []

    def coverage(self, folder: Folder, test_command: str) -> Coverage | None:
        return None

    def build_command(self, folder: Folder) -> str | None:
        """The project's own command for making its bundle."""
        return None

    def script_command(self, path: str) -> str | None:
        """The command that runs this file as a script, if it is one of this language."""
        return None

    def delegated_scripts(self, folder: Folder, words: Sequence[str]) -> list[str]:
        """The shell scripts, from a manifest, that a command hands over to."""
        return []

    def executed_files(self, words: Sequence[str]) -> tuple[list[str], list[str]] | None:
        """For a command that names its program in a way of this language's own: the files that
        the program may be, and its arguments."""
        return None

    def with_checks_of(self, path: str, source: str, donor: str) -> str:
        """One version of a mixed manifest, with another's settings for tests and linters."""
        name = basename(path)
        try:
            whole, other = read_table(path, source), read_table(path, donor)
            result = deepcopy(whole)
            for key_path in {*self.tool_tables(name, whole), *self.tool_tables(name, other)}:
                transplant(other, result, key_path)
        except MALFORMED:
            return source  # A manifest that does not parse has no halves, and the run will say so.
        if result == whole:
            return source
        return donor if result == other else write_table(path, result)

    def tool_tables(self, name: str, manifest: Table) -> list[KeyPath]:
        """The parts of a mixed manifest that set how the project is checked."""
        return []

    def declares_dependencies(self, path: str) -> bool:
        """Whether a file of this name can declare dependencies. Lock files go without saying."""
        return False

    def declared_dependencies(self, path: str, text: str) -> object:
        """The part of a file that decides what is installed, as any value that `==` can compare.

        It is asked of lock files too. It may raise on a file that does not parse, and then the
        whole text counts.
        """
        return text

    def included_files(self, path: str, text: str) -> list[str]:
        """Other files, relative to this one's folder, from which it takes dependencies."""
        return []


def count_lines(command: str, pattern: str) -> str:
    """A command that counts the matching lines of another's output."""
    # Not `grep -c`, which fails on a count of 0, and then stderr is searched for the number.
    return f"{command} | grep '{pattern}' | wc -l"
