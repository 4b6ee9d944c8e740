"""How a changed name or function spreads to others."""

import re
import time
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial

from earned.languages.effects import Effects, Everything, Line, Observed, Place
from earned.languages.python.reach.outline import Function, Outline, Statement, qualified
from earned.languages.python.reach.project import Project, is_special, module_name
from earned.languages.python.reach.shared_state import PROCESS

_MOST_SECONDS = 1.5
# What is cached runs once, or once for each of a few keys.
_FEW_CALLERS = 3
# In a test file, runners act on these without any test naming them.
_ACTS_ON_ITS_FILE = re.compile(r"pytest|set_?up|tear_?down|load_tests$|__test__$", re.IGNORECASE)


def _sees_its_own_module(code: Function | Statement) -> bool:
    through_sys = "modules" in code.attributes and "__name__" in code.names
    return through_sys or not code.names.isdisjoint(("globals", "eval"))


class Spreading:
    """Each method notes one change. `finish` follows them all to their end."""

    def __init__(self, project: Project, observed: Observed, edited_files: set[str]) -> None:
        self._edited_files = edited_files
        self.effects = Effects()
        self._project = project
        self._observed = observed
        self._waiting: deque[Callable[[], None]] = deque()
        self._done: set[object] = set()
        self._stored: set[tuple[Place, str]] = set()

    def _once(self, key: object, step: Callable[[], None]) -> None:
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
                self._look_for_caches_above(fresh)
        return self.effects

    def function(self, place: Place) -> None:
        """It may behave differently."""
        self._once(("function", place), partial(self._follow_function, place))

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
        self._once(("module", path), partial(self._follow_module, path))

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

    def may_keep(self, place: Place) -> None:
        """It is given something else, which it may keep for tests that do not ask again."""
        if function := self._project.function(place):
            self._once(("keeps", place), partial(self._charge_users, place, function))

    def statement(self, path: str, statement: Statement, *, edited: bool = False) -> None:
        """It may bind other values. It is `edited` if it was added or removed."""
        key = ("statement", path, statement.digest, statement.first_line, edited)
        self._once(key, partial(self._follow_statement, path, statement, edited))

    def _follow_statement(self, path: str, statement: Statement, edited: bool) -> None:
        self.module(path)
        where = f"{path}:{statement.first_line}"
        if not (statement.binds or statement.touches) or "*" in statement.binds:
            raise Everything(f"the change reaches {where}, which runs on import")
        for name in statement.touches:
            # A function that is called is not changed by it, and its writes are followed below.
            if name not in statement.given or not self._project.is_a_plain_function(name):
                self.mutated(path, name, where)
        for name in statement.given:
            if self._project.may_hold_state(path, name):
                self.mutated(path, name, where)
        if statement.touches and statement.owner:
            self._class(path, statement.owner)
        for name in statement.functions:
            self.function(Place(path, name))
        self._follow_what_runners_find(path, statement, edited)
        self._follow_side_effects(path, statement)
        for name in statement.binds:
            if statement.kind == "class":
                self._class(path, qualified(statement.owner, name))
            elif statement.owner:
                self._member(path, statement, name, edited)
            else:
                self.name(path, name, imported=statement.kind == "import")
            if statement.kind == "other":
                self.effects.values.add(name)
            if path in self._edited_files and statement.kind != "import":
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
                self._class(path, statement.owner)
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
            self.stores(place)

    def stores(self, place: Place) -> None:
        """The function may be given other values, so what it writes may differ."""
        function = self._project.function(place)
        if not function or function.restores:
            return
        self._follow_writes(place, function)

    def _follow_writes(self, place: Place, function: Function) -> None:
        for written in function.writes:
            self._stored.update((place, name) for name in written.split("."))
            self.mutated(place.path, written, place.name)

    def mutated(self, path: str, target: str, writer: str) -> None:
        """What the file knows as `name` or `name.attribute` may be changed for all who hold it."""
        for name in self._holders(path, target):
            self._once(("mutated", path, name), partial(self._follow_mutation, path, name, writer))

    def _holders(self, path: str, target: str) -> list[str]:
        """The attribute of an object that the file makes is only reached through that object."""
        names = target.split(".")
        own = self._project.top_level_binding(path, names[0])
        return names[:1] if own and not any(each.modules for each in own) else names

    def _follow_mutation(self, path: str, name: str, writer: str) -> None:
        is_foreign = self._project.takes_from_a_library(path, name) and not is_special(name)
        if is_foreign or name in (PROCESS, "globals"):
            raise Everything(f"the change reaches {writer}, which writes shared state")
        own = self._project.top_level_binding(path, name)
        for statement in own:
            self._rebind(path, statement, name)
            self._follow_to_its_origin(path, statement, writer)
        if own or is_special(name):
            return
        # It is an attribute of something, or is imported within a function.
        self.name(path, name)
        self.name(path, name, member=True)
        for holder, statement in self._project.statements_binding(name):
            if not statement.owner:
                self._rebind(holder, statement, name)

    def _rebind(self, path: str, binding: Statement, name: str) -> None:
        """Treat an object that was changed in place as if its name stood for another."""
        if binding.kind == "class":
            self._class(path, name)
        elif binding.kind != "import":
            self.name(path, name)
            self.effects.values.add(name)

    def _follow_to_its_origin(self, path: str, binding: Statement, writer: str) -> None:
        """An object may have been made elsewhere, and under another name."""
        for imported in binding.modules:
            original = imported.partition(":")[2]
            for holder, statement in self._project.statements_binding(original):
                if holder != path and not statement.owner and statement.kind != "import":
                    self.mutated(holder, original, writer)
        for name in () if binding.patches else binding.alias_of:
            self.mutated(path, name, writer)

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
            self._class(path, owner)
        # Far from the edit, it is enough that whoever gets at a member got at its class first.
        if not is_special(name) and (path in self._edited_files or not may_be_found):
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

    def _class(self, path: str, name: str) -> None:
        self._once(("class", path, name), partial(self._follow_class, path, name))

    def _follow_class(self, path: str, name: str) -> None:
        for part in name.split("."):
            self.name(path, part)
        for place, _ in self._members(path, name):
            self.function(place)

    def name(self, path: str, name: str, *, imported: bool = False, member: bool = False) -> None:
        """It may stand for something else, in this file and wherever it is taken from there."""
        key = ("name", path, name, imported, member)
        self._once(key, partial(self._follow_name, path, name, imported, member))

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
            if (place, name) in self._stored and not function.returns_a_value:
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
        self._once(("reflection", path), partial(self._follow_reflection, path, module))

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

    def _look_for_caches_above(self, functions: set[Place]) -> None:
        """Only the first test to fill a cache runs the code beneath it, though all depend on it."""
        together = self._observed.called_along_with(functions)
        waiting = [place for place in functions if place in together]
        for place in filter(self._may_be_called_unnamed, waiting):
            for other in self._observed.called_along_with([place]):
                if (keeper := self._project.function(other)) and keeper.keeps_unnamed_results:
                    self.may_keep(other)
        seen = set(waiting)
        while waiting:
            place = waiting.pop()
            if not (function := self._project.function(place)):
                continue
            self._charge_users(place, function)
            for caller in self._project.callers_of(place):
                if caller in together and caller not in seen:
                    seen.add(caller)
                    waiting.append(caller)

    def _may_be_called_unnamed(self, place: Place) -> bool:
        """Whether it may be a factory or a constructor whose result some container keeps."""
        if place.path not in self._edited_files or place.path in self._observed.units:
            return False
        name = place.name.rpartition(".")[2]
        in_functions = (each.handled for _, each in self._project.functions_mentioning(name))
        on_import = (each.handled for _, each in self._project.statements_mentioning(name))
        is_passed_on = name == "__init__" or any(
            name in each for each in (*in_functions, *on_import)
        )
        return is_passed_on and self._observed.count_callers(place) <= _FEW_CALLERS

    def _charge_users(self, place: Place, function: Function) -> None:
        """Whoever may get what the function kept from an earlier test."""
        owner, _, own_name = place.name.rpartition(".")
        # What this stores is found from then on without any call.
        if own_name == "__getattr__" and (function.fills_in or function.changes_given):
            self._class(place.path, owner)
        if function.fills_in:
            constructor = Place(place.path, f"{owner}.__init__")
            if not self._observed.always_in_the_same_test(place, constructor):
                self.function(place)
        # As in `quick = lru_cache()(slow)`, a decorator may be applied by hand.
        for path, statement in self._project.statements_mentioning(own_name):
            is_its = path == place.path or own_name in statement.attributes - statement.quoted
            if is_its and own_name in statement.wraps:
                self.statement(path, statement)
        if function.is_cached:
            for user in self._project.functions_naming(place):
                self.function(user)
            # It may also be called through a table, or under another name.
            for path, statement in self._project.statements_mentioning(own_name):
                if statement.kind == "other" or own_name not in statement.binds:
                    self.statement(path, statement)
        # What it sets in a library's module, such as `sys.stdout`, is no result of the project's.
        if PROCESS not in function.writes:
            for written in function.writes:
                for name in self._holders(place.path, written):
                    self._stored.add((place, name))
                    self.name(place.path, name)
