"""How a changed name or function spreads to others."""

import re
import time
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial

from earned.languages.effects import Effects, Everything, Line, Observed, Place
from earned.languages.python.reach.caches import Caches
from earned.languages.python.reach.mutations import Mutations
from earned.languages.python.reach.outline import Function, Outline, Statement, qualified
from earned.languages.python.reach.project import Project, is_special, module_name

_MOST_SECONDS = 1.5
# In a test file, runners act on these without any test naming them.
_ACTS_ON_ITS_FILE = re.compile(r"pytest|set_?up|tear_?down|load_tests$|__test__$", re.IGNORECASE)


def _sees_its_own_module(code: Function | Statement) -> bool:
    through_sys = "modules" in code.attributes and "__name__" in code.names
    return through_sys or not code.names.isdisjoint(("globals", "eval"))


class Spreading:
    """Each method notes one change. `finish` follows them all to their end."""

    def __init__(self, project: Project, observed: Observed, edited_files: set[str]) -> None:
        self.edited_files = edited_files
        self.effects = Effects()
        self._project = project
        self._observed = observed
        self._waiting: deque[Callable[[], None]] = deque()
        self._done: set[object] = set()
        self.mutations = Mutations(self, project)
        self.caches = Caches(self, project, observed)

    def once(self, key: object, step: Callable[[], None]) -> None:
        """Queue a step, unless one with this key has been."""
        if key not in self._done:
            self._done.add(key)
            self._waiting.append(step)

    def finish(self) -> Effects:
        searched: set[Place] = set()
        deadline = time.thread_time() + _MOST_SECONDS
        while self._waiting:
            while self._waiting:
                if time.thread_time() > deadline:
                    raise Everything("the change spreads too widely to be followed")
                self._waiting.popleft()()
            if fresh := self.effects.functions - searched:
                searched |= fresh
                self.caches.look_above(fresh)
        return self.effects

    def function(self, place: Place) -> None:
        """It may behave differently."""
        self.once(("function", place), partial(self._follow_function, place))

    def _follow_function(self, place: Place) -> None:
        self.effects.functions.add(place)
        for line in self._observed.lines_calling(place):
            if not self._only_asked_for_a_path(place, line):
                self.line(line)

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

    def line(self, line: Line) -> None:
        """The statement there was given something else, by a function or a file."""
        statements = self._project.statements_at(line)
        if not statements:
            raise Everything(f"the change reaches code that runs as {line.path} is imported")
        for statement in statements:
            self.statement(line.path, statement)

    def module(self, path: str) -> None:
        """It does something else as it is loaded, or it comes or goes."""
        self.once(("module", path), partial(self._follow_module, path))

    def _follow_module(self, path: str) -> None:
        if self._observed.is_handed_to_a_library(path):
            raise Everything(f"the change reaches {path}, which a library looks through")
        self.effects.reloaded.add(path)
        for fetcher in self._observed.fetchers_of(module_name(path)):
            if isinstance(fetcher, Line):
                self.line(fetcher)
            else:
                self.function(fetcher)
        # `__import__` leaves no mark, but it is how a module may have come to be loaded late.
        if path not in self._observed.loaded_before_the_tests:
            for place, _ in self._project.functions_mentioning("__import__"):
                self.function(place)

    def statement(self, path: str, statement: Statement, *, edited: bool = False) -> None:
        """It may bind other values. It is `edited` if it was added or removed."""
        key = ("statement", path, statement.digest, statement.first_line, edited)
        self.once(key, partial(self._follow_statement, path, statement, edited))

    def _follow_statement(self, path: str, statement: Statement, edited: bool) -> None:
        self.module(path)
        where = f"{path}:{statement.first_line}"
        if not (statement.binds or statement.touches) or "*" in statement.binds:
            raise Everything(f"the change reaches {where}, which runs on import")
        for name in statement.touches:
            # A function that is called is not changed by it, and its writes are followed below.
            if name not in statement.given or not self._project.is_a_plain_function(name):
                self.mutations.mutated(path, name, where)
        for name in statement.given:
            if self._project.may_hold_state(path, name):
                self.mutations.mutated(path, name, where)
        if statement.touches and statement.owner:
            self.whole_class(path, statement.owner)
        for name in statement.functions:
            self.function(Place(path, name))
        self._follow_what_runners_find(path, statement, edited)
        self._follow_side_effects(path, statement)
        for name in statement.binds:
            if statement.kind == "class":
                self.whole_class(path, qualified(statement.owner, name))
            elif statement.owner:
                self._member(path, statement, name, edited)
            else:
                self.name(path, name, imported=statement.kind == "import")
            if statement.kind == "other":
                self.effects.values.add(name)
            if path in self.edited_files and statement.kind != "import":
                outermost = statement.owner.partition(".")[0] or name
                self.effects.dotted.add((module_name(path), outermost))

    def _follow_what_runners_find(self, path: str, statement: Statement, edited: bool) -> None:
        is_unit = path in self._observed.units
        if is_unit:
            self.effects.growing_units.add(path)
        is_hook = any(map(_ACTS_ON_ITS_FILE.match, statement.binds)) and statement.kind != "import"
        # A new fixture may take the place of one that tests get without naming it.
        may_override = edited and is_unit and "fixture" in statement.names | statement.attributes
        if is_hook or may_override or "autouse" in statement.attributes:
            if statement.owner:
                self.whole_class(path, statement.owner)
            elif is_unit:
                self.effects.whole_units.add(path)

    def _follow_side_effects(self, path: str, statement: Statement) -> None:
        """What the statement calls may store the changed value somewhere else."""
        lines = range(statement.first_line, statement.last_line + 1)
        seen = self._observed.functions_called_by(path, lines)
        # With another value, it may take a branch that no run has seen.
        for place in (*seen, *self._project.functions_beneath(statement.given)):
            function = self._project.function(place)
            if function and self._project.acts_on_a_library(place.path, function.effects):
                raise Everything(f"the change reaches {place.name}, which sets up a library")
            self.mutations.stores(place)

    def _member(self, path: str, statement: Statement, name: str, edited: bool) -> None:
        owner = statement.owner
        heading = self._project.heading_of(path, owner)
        if edited:
            # It may hide an inherited method, and subclasses may inherit it as a test.
            bases = heading.names | heading.attributes if heading else ()
            for hidden in self._project.functions_named(name):
                if hidden.name.rpartition(".")[0] in bases and not is_special(name):
                    self.function(hidden)
            self.effects.growing_units |= self._files_extending(owner.rpartition(".")[2])
        is_test = statement.kind == "def" and name.startswith("test")
        if is_test and path in self._observed.units:
            # Other classes have tests of the same name, and whoever calls this one entered it.
            self.effects.names.add(Place(path, qualified(owner, name)))
            return
        # A base class or a decorator may find members by itself, as visitors and dataclasses do.
        is_found_unnamed = not heading or heading.decorated or self._reflects(path, owner)
        may_be_found = is_found_unnamed and (edited or statement.kind != "def") and not is_test
        is_typed = statement.kind != "def" and bool(statement.annotated)
        may_be_found |= is_typed and self._project.may_act_on_annotations(path, owner)
        if is_special(name) or may_be_found:
            self.whole_class(path, owner)
        # Far from the edit, it is enough that whoever gets at a member got at its class first.
        if not is_special(name) and (path in self.edited_files or not may_be_found):
            self.name(path, name, member=True)

    def _files_extending(self, name: str) -> set[str]:
        files, waiting, seen = set(), [name], {name}
        while waiting:
            for path, statement in self._project.statements_mentioning(waiting.pop()):
                if statement.kind == "class":
                    files.add(path)
                    waiting += statement.binds - seen
                    seen |= statement.binds
        return files

    def _members(self, path: str, owner: str) -> Iterable[tuple[Place, Function]]:
        outline = self._project.outlines.get(path)
        for name, function in outline.functions.items() if outline else ():
            if name.startswith(f"{owner}."):
                yield Place(path, name), function

    def _reflects(self, path: str, owner: str) -> bool:
        return any(function.reflects for _, function in self._members(path, owner))

    def whole_class(self, path: str, name: str) -> None:
        """Any of its methods may behave differently, and its name stand for something else."""
        self.once(("class", path, name), partial(self._follow_class, path, name))

    def _follow_class(self, path: str, name: str) -> None:
        for part in name.split("."):
            self.name(path, part)
        for place, _ in self._members(path, name):
            self.function(place)

    def name(self, path: str, name: str, *, imported: bool = False, member: bool = False) -> None:
        """It may stand for something else, in this file and wherever it is taken from there."""
        key = ("name", path, name, imported, member)
        self.once(key, partial(self._follow_name, path, name, imported, member))

    def _follow_name(self, path: str, name: str, imported: bool, member: bool) -> None:
        project = self._project
        self.effects.names.add(Place(path, name))
        module = module_name(path)
        # What a file imports is seldom taken from it, and never without naming the file.
        # The same goes for what a test file defines.
        is_private = imported or (path in self._observed.units and not member)
        takers = project.files_mentioning(module) | {path} if is_private else project.outlines
        for place, function in project.functions_mentioning(name):
            is_local = place.path == path and not member
            if (place, name) in self.mutations.stored and not function.returns_a_value:
                # What a registry holds now does not change the other things that it was given.
                self.effects.functions.add(place)
            elif is_local or (name in function.attributes and place.path in takers):
                self.function(place)
        for other, statement in project.statements_mentioning(name):
            is_local = other == path and (not member or bool(statement.owner))
            is_taken = name in statement.attributes and other in takers
            if statement.kind == "import":
                is_local, is_taken = False, is_taken and not member and other != path
                is_taken = is_taken and not project.imports_it_from_elsewhere(statement, path)
            if (is_local or is_taken) and not self._is_idle(other, statement, name, member):
                self.statement(other, statement)
        if not member:
            self._follow_unnamed_uses(path, module, name)

    def _is_idle(self, path: str, statement: Statement, name: str, member: bool) -> bool:
        """Whether the statement has the word in a place where nothing looks it up."""
        if name in statement.annotated:
            owner = "" if statement.kind == "def" else statement.owner
            return not self._project.may_act_on_annotations(path, owner)
        is_only_quoted = name in statement.quoted and name not in statement.names
        is_about_slots = "__slots__" in statement.binds
        return is_only_quoted and (is_about_slots or (member and not statement.binds))

    def _follow_unnamed_uses(self, path: str, module: str, name: str) -> None:
        for other, statement in self._project.statements_mentioning(module):
            if "*" in statement.binds:
                self.name(other, name, imported=True)
        self.once(("reflection", path), partial(self._follow_reflection, path, module))

    def _follow_reflection(self, path: str, module: str) -> None:
        """Functions that look through the module, and so may meet any of its names."""
        aliases = set()
        for other, statement in self._project.statements_mentioning(module):
            if any(re.split("[.:]", each)[-1] == module for each in statement.modules):
                aliases |= {(other, name) for name in statement.binds}
        # A function that imports the module itself, or reaches it as `shop.cart`.
        for place, function in self._project.functions_mentioning(module):
            is_whole = module in function.handled or "import_module" in function.attributes
            if (
                function.reflects
                and is_whole
                and place.path != path
                and module in function.attributes
            ):
                self.function(place)
        for other, alias in aliases:
            for place, function in self._project.functions_mentioning(alias):
                if place.path == other and alias in function.handled:
                    self.function(place)
            for holder, statement in self._project.statements_mentioning(alias):
                if holder == other and alias in statement.handled & statement.names:
                    self.statement(other, statement)
        outline = self._project.outlines.get(path) or Outline()
        for name, function in outline.functions.items():
            if _sees_its_own_module(function):
                self.function(Place(path, name))
        for statement in filter(_sees_its_own_module, outline.statements):
            self.statement(path, statement)
