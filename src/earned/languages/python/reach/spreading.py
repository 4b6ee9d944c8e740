"""Following a change from function to function. Its parts each take one kind of step."""

import time
from collections.abc import Collection, Iterable
from functools import partial
from posixpath import basename

from earned.languages.effects import Effects, Everything, Line, Observed, Place, Use
from earned.languages.python.reach.agenda import Agenda
from earned.languages.python.reach.caches import FEW_CALLERS, Caches
from earned.languages.python.reach.handing import Handing
from earned.languages.python.reach.lasting import Lasting
from earned.languages.python.reach.members import Members
from earned.languages.python.reach.mutations import Mutations
from earned.languages.python.reach.names import NameUses
from earned.languages.python.reach.objects import Objects
from earned.languages.python.reach.project import Project, module_name
from earned.languages.python.reach.statements import Statements

_MANY_FUNCTIONS = 100
_MANY_TESTS = 200
_NEARLY_ALL = 0.85


class Spreading:
    """Each method notes one change. `finish` follows them all to their end."""

    def __init__(self, project: Project, observed: Observed, edited_files: set[str]) -> None:
        self.edited_files = edited_files
        self.edited_functions: set[Place] = set()
        self.unmatched_classes: set[Place] = set()
        """The top-level classes that only one of the two versions of their file has."""
        self.effects = Effects()
        self._project = project
        self._observed = observed
        self._unsearched: set[Place] = set()
        self._next_count = _MANY_FUNCTIONS
        self.agenda = Agenda()
        self.lasting = Lasting(self, project, observed)
        self.mutations = Mutations(self, project)
        self.caches = Caches(self, project, observed)
        self.members = Members(self, project, observed)
        self.objects = Objects(self, project, observed)
        self.names = NameUses(self, project)
        self.handing = Handing(self, project)
        self.statements = Statements(self, project, observed)

    def finish(self) -> Effects:
        counts = map(self._observed.count_callers, self.edited_functions)
        if any(count > _MANY_TESTS for count in counts):
            self._give_up_if_pointless(self.edited_functions)
        # Outlines are kept, so the time for making them is not held against this change.
        outlines = self._project.outlines
        self.agenda.work_through(lambda: time.thread_time() - outlines.seconds_reading)
        return self.effects

    def is_a_unit(self, path: str) -> bool:
        """Whether it is a file of tests, perhaps a new one."""
        return path in self._observed.units or basename(path).startswith("test_")

    def may_run_otherwise(self, path: str) -> bool:
        """Whether the file's statements may still be given something else."""
        is_early = path in self._observed.loaded_before_the_tests
        return not (is_early and self.agenda.stage.is_after_imports)

    def function(self, place: Place) -> None:
        """It may behave differently."""
        self.agenda.once(("function", place), partial(self._follow_function, place))

    def _follow_function(self, place: Place) -> None:
        self._note(place)
        calling = self._observed.lines_calling(place)
        self.lines(line for line in calling if not self._only_asked_for_a_path(place, line))

    def function_given(self, place: Place, heirs: Collection[str]) -> None:
        """It may behave differently if it is given one of these classes, or an object of one.

        What builds an index of classes runs once. A metaclass or a helper runs for many statements,
        most of which have nothing to do with these classes.
        """
        calling = self._observed.lines_calling(place)
        if len(calling) <= FEW_CALLERS:
            self.function(place)
            return
        self._note(place)
        self.lines(line for line in calling if self._names_any(line, heirs))

    def _note(self, place: Place) -> None:
        if self.agenda.stage.is_a_guess:
            self.effects.suspects.add(place)
        else:
            self.effects.functions.add(place)
            self._search_later(place)
        count = len(self.effects.functions) + len(self.effects.suspects)
        if count >= self._next_count:
            self._next_count = 2 * count
            self._give_up_if_pointless(self.effects.functions | self.effects.suspects)

    def _give_up_if_pointless(self, reached: Collection[Place]) -> None:
        """Following a change through a whole project takes seconds, and would spare few tests."""
        if self._observed.share_of_the_time(reached) > _NEARLY_ALL:
            raise Everything("the change spreads to nearly every test")

    def _names_any(self, line: Line, names: Collection[str]) -> bool:
        words = (s.binds | s.names | s.attributes for s in self._project.statements_at(line))
        return any(not each.isdisjoint(names) for each in words)

    def _search_later(self, place: Place) -> None:
        """A search goes through the whole record, so one serves all that are queued by now."""
        if not self._unsearched:
            self.agenda.once(object(), self._search_for_caches)
        self._unsearched.add(place)

    def _search_for_caches(self) -> None:
        functions, self._unsearched = self._unsearched, set()
        self.caches.look_above(functions)

    def functions_where(self, functions: set[Place], use: Use) -> None:
        """They may behave differently, but only in a test or a statement with this use."""
        if not functions:
            return
        self.effects.functions_where.setdefault(use, set()).update(functions)
        calling = {line for place in functions for line in self._observed.lines_calling(place)}
        self.lines(calling.intersection(self._observed.lines_using(use)))
        self.caches.look_above(functions, use)

    def functions_in(self, functions: set[Place], units: Iterable[str]) -> None:
        """The same, for the tests in these files."""
        for unit in units:
            self.functions_where(functions, Use("is in", Place(unit, module_name(unit))))

    def _only_asked_for_a_path(self, place: Place, line: Line) -> bool:
        """`from a import b` calls the `__getattr__` of `a` for `__path__`, even if `a` has `b`."""
        if place.name != "__getattr__":
            return False
        statements = self._project.outlines[place.path].statements
        defined = {name for each in statements if not each.owner for name in each.binds}
        return all(
            each.kind == "import" and {name.partition(":")[2] for name in each.modules} <= defined
            for each in self._project.statements_at(line)
        )

    def lines(self, lines: Iterable[Line]) -> None:
        """The statements there were given something else, by a function or a file."""
        for line in (each for each in lines if self.may_run_otherwise(each.path)):
            statements = self._project.statements_at(line)
            if not statements:
                raise Everything(f"the change reaches code that runs as {line.path} is imported")
            for statement in statements:
                self.statements.given_otherwise(line.path, statement)

    def value(self, name: str) -> None:
        """A template may use it. Searching them all takes long, so a guess is not enough."""
        if not self.agenda.stage.is_a_guess:
            self.effects.values.add(name)

    def module(self, path: str) -> None:
        """It comes or goes, or one of its top-level names stands for something else."""
        self.agenda.once(("module", path), partial(self._follow_module, path))

    def _follow_module(self, path: str) -> None:
        self.effects.reloaded.add(path)
        self.follow_libraries(path)
        use = Use("fetches", Place(path, module_name(path)))
        self.effects.uses.add(use)
        self.lines(self._observed.lines_using(use))
        if fetchers := self._observed.fetchers_of(module_name(path)):
            self.caches.look_above(fetchers, use)
            self.lasting.follow_module(path)
        # `__import__` leaves no mark, but it is how a module may have come to be loaded late.
        is_late, module = path not in self._observed.loaded_before_the_tests, module_name(path)
        if is_late and not self._project.is_only_imported_plainly(module):
            for place, _ in self._project.functions_mentioning("__import__"):
                self.agenda.guess(partial(self.function_given, place, [module]))

    def follow_libraries(self, path: str) -> None:
        """A library that imports a file by name may act on anything in it."""
        if not self._observed.is_handed_to_a_library(path):
            return
        # A file of tests may be its own settings or routes.
        if path in self._observed.units:
            self.effects.whole_units.add(path)
        elif not self.agenda.stage.is_a_guess:
            raise Everything(f"the change reaches {path}, which a library looks through")

    def refetch(self, path: str) -> None:
        """As `module`, unless the file was loaded before anything that changed could run."""
        if self.may_run_otherwise(path):
            self.module(path)

    def whole_class(self, path: str, name: str) -> None:
        """Any of its methods may behave differently, and its name stand for something else."""
        self.agenda.once(("class", path, name), partial(self._follow_class, path, name))

    def _follow_class(self, path: str, name: str) -> None:
        for part in name.split("."):
            self.names.changed(path, part)
        self.lasting.follow_class(Place(path, name))
        self.objects.follow_registries(Place(path, name))
        for place, _ in self._project.methods_of(path, name):
            self.function(place)
