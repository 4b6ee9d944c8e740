"""What a language provides so that a change can be followed from function to function.

Without it, a test depends on the whole of each file that it loads.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from posixpath import splitext
from typing import Literal, NamedTuple, Protocol


class Everything(Exception):
    """The change may affect any test. The message is a sentence that says why."""


class Place(NamedTuple):
    """A function, by its file and its outermost definition, such as `Cart.total`."""

    path: str
    name: str


class Line(NamedTuple):
    """Where a statement is that runs when its file is loaded."""

    path: str
    number: int


class Use(NamedTuple):
    """Something that a test or a statement was seen to do, besides entering a function."""

    kind: Literal["makes", "uses", "borrows", "fetches", "is in"]
    """It `makes` an object of a class, `uses` the class in that way or by a class method, or
    `borrows` an object that was made before it. It `fetches` a module by a name that it may have
    built, or `is in` a file of tests."""
    place: Place
    """The class, or the file and its last name as a module."""


class Edit(NamedTuple):
    path: str
    old: bytes | None
    new: bytes | None


class Habit(NamedTuple):
    """A unit may now leave a library otherwise, until a later test enters the function."""

    unit: str
    function: Place


class Held(NamedTuple):
    """Something whose content a comparison of memory leaves out, so that its holders matter."""

    kind: Literal["class", "object", "module", "opaque"]
    path: str = ""
    name: str = ""
    """That of the class, such as `Outer.Inner`."""


class Memory(Protocol):
    """How the values of names differ, once the tests that the edits touch have run on both trees.

    A name is one of a module's, or a member of a class such as `Cart.rules`.
    """

    def different_names(self, *, as_imported: bool) -> Collection[Place]:
        """Either those that no test changed, or the others."""

    @property
    def different_fixtures(self) -> Collection[str]: ...

    def covers(self, path: str) -> bool:
        """Whether both runs loaded the file."""

    def ran_on_import(self, function: Place) -> bool:
        """Whether a statement may have entered it in the run of the new tree."""

    def classes_named(self, last_name: str) -> Collection[Place]:
        """Each stands under the module that it gives as its own."""

    def holders_of(self, things: Collection[Held]) -> Collection[Place]:
        """The names from which any of these can be reached. A fixture's has no path."""


def module_names(path: str) -> list[str]:
    """Each dotted name by which the file may have been imported, the longest first."""
    parts = splitext(path)[0].removesuffix("/__init__").split("/")
    return [".".join(parts[start:]) for start in range(len(parts))]


class Observed(Protocol):
    """What was seen when the tests of the old tree ran."""

    @property
    def units(self) -> Collection[str]: ...

    @property
    def memory(self) -> Memory | None:
        """With this, whatever happened in the compared runs need not be guessed at."""

    @property
    def modules(self) -> Collection[str]:
        """The names of all that were loaded, the project's and others."""

    @property
    def files(self) -> Collection[str]: ...

    @property
    def loaded_before_the_tests(self) -> Collection[str]:
        """The project's files that were loaded as the tests were collected."""

    @property
    def has_children(self) -> bool:
        """Whether any test started an interpreter that could be watched."""

    def is_fetched(self, module: str) -> bool:
        """Whether a module of this last name was asked for, other than by an import statement."""

    def fetchers_of(self, module: str) -> Collection[Place]:
        """The functions that did so."""

    def is_handed_to_a_library(self, path: str) -> bool:
        """Whether an installed package imported the file by name, as Django does its settings."""

    def is_never_entered(self, function: Place) -> bool:
        """False also where its file ran unwatched."""

    def count_callers(self, function: Place) -> int:
        """How many tests, fixtures and statements entered it. Those that are alike count once."""

    def ran_in_a_shared_fixture(self, function: Place) -> bool: ...

    def share_entering(self, functions: Collection[Place]) -> float:
        """The part of all those that entered any of these."""

    def share_of_the_time(self, functions: Collection[Place]) -> float:
        """The part of the tests' time that goes to those which enter any of these."""

    def sources(self) -> Mapping[str, bytes]:
        """The project's files that were loaded or run."""

    def listed(self, folder: str) -> bool: ...

    def callers_seen(self, function: Place) -> Collection[Place] | None:
        """All that waited for it, however far above, whenever it ran. None if that is not known."""

    def lines_calling(self, function: Place) -> Collection[Line]: ...

    def functions_called_by(self, path: str, lines: range) -> Collection[Place]: ...

    def always_in_the_same_test(self, function: Place, other: Place) -> bool:
        """Whether `other` ran in tests alone, and in every one in which `function` did."""

    def called_along_with(
        self, used: Collection[Place | Use], *, on_import: bool = False, uncompared: bool = False
    ) -> Mapping[Place, int]:
        """The functions that ran in any test, fixture or statement in which one of these did.

        Each comes with bits for where it ran: two that share no bit never ran together there.
        With `on_import`, tests and fixtures are left out. With `uncompared`, so are all that ran
        when `memory` was compared.
        """

    def lines_using(self, use: Use) -> Collection[Line]: ...

    def shows_its_uses(self, owner: Place) -> bool:
        """Whether it was seen wherever an object of this class, or of an heir, was made."""

    def was_seen(self, owner: Place) -> bool:
        """Whether the class existed when the tests ended. Only then is the following known."""

    def extends_a_library(self, owner: Place) -> bool:
        """Whether the class, or an heir, has a base or a metaclass from one."""

    def is_registered(self, owner: Place) -> bool:
        """Whether an installed package's code ran as the class was made, as for a model."""

    def is_probed_by_a_library(self, member: str) -> bool:
        """Whether one that was loaded asks objects if they have a member of this name."""

    def is_too_busy(self, method: Place) -> bool:
        """Whether it was called so often that its classes were no longer noted."""


@dataclass
class Effects:
    functions: set[Place] = field(default_factory=set)
    """Those that may now behave differently."""
    suspects: set[Place] = field(default_factory=set)
    """Those of which that is only a guess. Their tests are run, but never all for their sake."""
    functions_where: dict[Use, set[Place]] = field(default_factory=dict)
    """Those that may only do so in a test with that use."""
    uses: set[Use] = field(default_factory=set)
    """Those that may go differently, whatever else the test runs."""
    names: set[Place] = field(default_factory=set)
    """Those that may now stand for something else. In a unit, one may name a test or a class."""
    values: set[str] = field(default_factory=set)
    """The names of changed values, which a template or another data file could use."""
    dotted: set[tuple[str, str]] = field(default_factory=set)
    """The module and the name of each edited definition, by which a data file could point to it."""
    leaking: set[Place] = field(default_factory=set)
    """Functions that may now leave something else behind, in an object or a folder of a test's."""
    changing_their_objects: set[Place] = field(default_factory=set)
    """Edited methods that may leave an object otherwise for the next test that is handed it."""
    edited_tests: set[Place] = field(default_factory=set)
    """They may leave a fixture otherwise for those that share it. Some may be new, or gone."""
    habits: set[Habit] = field(default_factory=set)
    fixtures: set[str] = field(default_factory=set)
    """The names of those that may give something else."""
    whole_units: set[str] = field(default_factory=set)
    growing_units: set[str] = field(default_factory=set)
    """Those that may have gained tests, or lost some."""
    changed_examples: set[str] = field(default_factory=set)
    """Files whose documentation tests may differ."""
    reloaded: set[str] = field(default_factory=set)
    """Files that do something else as they are loaded, and so may no longer load."""
    acting_on_load: set[str] = field(default_factory=set)
    """Those of them that may also do more than bind names otherwise, such as print a warning."""
    other_imports: bool = False
    """Whether an import changed, so that the order in which files are loaded may matter."""


class Analysis(Protocol):
    """`memory` is whatever `remembered` gave last time, which saves parsing files again."""

    def follows(self, path: str) -> bool:
        """Whether this file of the language is one whose code is run."""

    def same_test_settings(self, edit: Edit, only_step: Sequence[str]) -> bool:
        """Whether an edit to a manifest changes only the settings of tools that run no test.

        `only_step` are the words of the test command, unless more than one program is run.
        """

    def follow(
        self, edits: list[Edit], fed: Collection[Line | Place], observed: Observed
    ) -> Effects:
        """All that the edits can affect, and the code that was `fed` a file which has changed.

        Raises `Everything` in doubt.
        """

    def edited_functions(self, edit: Edit) -> Collection[str]:
        """The names of those whose bodies differ."""

    def moved_lines(self, edit: Edit) -> Mapping[int, int]:
        """The new line for each old line of a statement that runs on loading and still exists."""

    def function_at(self, source: bytes, line: int) -> str | None: ...

    def has_effects(self, source: bytes, function: str) -> bool:
        """Whether it calls something and drops the result, or changes the process."""

    def read_ahead(self, source: bytes) -> None:
        """Do now what following a change through this file would have to do first."""

    def remembered(self) -> bytes | None:
        """What to pass as `memory` next time, or None if there is nothing new."""
