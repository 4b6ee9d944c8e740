"""Who may be handed a result that was worked out for an earlier test."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Iterable, Mapping, Set
from functools import cache, partial
from typing import TYPE_CHECKING

from earned.languages.effects import Observed, Place, Use
from earned.languages.python.reach.classes import class_of, short_name
from earned.languages.python.reach.outline import Function, Outline, Statement
from earned.languages.python.reach.project import CONSTRUCTORS, Project, is_special
from earned.languages.python.reach.shared_state import PROCESS

if TYPE_CHECKING:
    from earned.languages.python.reach.spreading import Spreading

# What is cached runs once, or once for each of a few keys.
FEW_CALLERS = 3
# A method that most tests enter would bring in every statement that makes such an object.
_FEW_USERS = 20


class Caches:
    def __init__(self, spreading: Spreading, project: Project, observed: Observed) -> None:
        self._spreading = spreading
        self._agenda = spreading.agenda
        self._project = project
        self._observed = observed
        self._searched: set[Place] = set()

    def look_above(self, functions: Collection[Place], where: Use | None = None) -> None:
        """Only the first test to fill a cache runs the code beneath it, though all depend on it.

        With `where`, the functions differ only along with that use.
        """
        search = partial(self._search, functions, where)
        if functions and not self._agenda.stage.is_after_imports:
            self._agenda.guess(search)
        if functions and not self._agenda.stage.is_a_guess:
            self._agenda.after_imports(partial(self._agenda.guess, search))

    def _search(self, functions: Collection[Place], where: Use | None) -> None:
        seen = {place: self._observed.callers_seen(place) for place in functions}
        watched = {place: callers for place, callers in seen.items() if callers is not None}
        above = self._above([place for place in functions if place not in watched], where)
        above |= self._above(watched, where, among=set(watched).union(*watched.values()))
        owner = where.place if where and where.kind in ("makes", "uses") else None
        family = self._project.classes.family_of(owner) if owner else set()
        beneath = set(map(_name_for_calling, above))
        for place, function in above.items():
            self._follow_lasting_state(place, function)
            may_keep = place in functions or _may_keep_any(place, function, beneath)
            if not (may_keep or self._project.is_cached(place)):
                self._follow_wrappers(place)
            elif owner and class_of(place) in family:
                self._charge_keepers_of_class(owner, place, function)
            else:
                self.may_keep(place)

    def _above(
        self, functions: Collection[Place], where: Use | None, among: Set[Place] | None = None
    ) -> dict[Place, Function]:
        """They and all that may have been waiting for them. `among` are those that really were."""

        def along_with(used: Collection[Place | Use]) -> Mapping[Place, int]:
            on_import = not self._agenda.stage.is_after_imports
            return self._observed.called_along_with(used, on_import=on_import, uncompared=True)

        def is_possible(place: Place) -> bool:
            return among is None or place in among

        together = along_with([where] if where else functions) if functions else {}
        called = [place for place in functions if place in together]
        if among is None:
            above = self._with_callers(called, together)
        else:
            seen = (place for place in among if place in together) if called else ()
            above = {place: each for place in seen if (each := self._project.function(place))}
        for place in () if where else filter(self._runs_seldom, above):
            is_edited = place in functions and place.path in self._spreading.edited_files
            if is_edited or self._may_be_a_factory(place, above):
                self._charge_unnamed_callers(place, filter(is_possible, along_with([place])))
        return above

    def _follow_lasting_state(self, place: Place, function: Function) -> None:
        """It may store a result in an object or a closure that was made before the tests."""
        is_storing = function.sets_on_self or any("." in each for each in function.changes_given)
        owner = class_of(place)
        is_a_plain_method = owner.name and short_name(place) not in CONSTRUCTORS
        if is_a_plain_method and is_storing and self._is_rare(place):
            self._spreading.objects.follow_holders(owner)
        if short_name(place) in CONSTRUCTORS and self._runs_seldom(place):
            self._follow_wrappers_of_class(owner)
        if function.has_inner_function and self._observed.ran_in_a_shared_fixture(place):
            self._spreading.function(place)
        if function.is_generator and self._is_rare(place):
            self.follow_generators(place)

    def _follow_wrappers_of_class(self, owner: Place) -> None:
        """As with `@cache` on a class, its name may stand for something that keeps one object."""
        heading, name = self._project.classes.heading_of(owner), short_name(owner)
        if heading and heading.has_a_decorator:
            self._spreading.names.changed(owner.path, name)
        for path, statement in self._project.statements_wrapping(name):
            self._spreading.statements.changed(path, statement)

    def _is_rare(self, place: Place) -> bool:
        return self._observed.count_callers(place) <= _FEW_USERS

    def follow_generators(self, place: Place) -> None:
        """One that was made on import is begun by one test and resumed by others."""
        name = short_name(place)
        for path, statement in self._project.statements_mentioning(name):
            if name in statement.called_names and self._may_run_on_import(place):
                self._spreading.statements.changed(path, statement)

    def _may_run_on_import(self, place: Place) -> bool:
        """False for a method whose class no statement was seen to use."""
        owner = class_of(place)
        if not owner.name or not self._observed.shows_its_uses(owner):
            return True
        is_static = (
            "staticmethod" in each.names or "classmethod" in each.names
            for each in self._project.outlines.get(place.path, Outline()).statements
            if place.name in each.functions
        )
        return any(is_static) or bool(self._observed.lines_using(Use("uses", owner)))

    def may_keep(self, place: Place) -> None:
        """It is given something else, which it may keep for tests that do not ask again."""
        if function := self._project.function(place):
            charge = partial(self._charge_users, place, function)
            self._agenda.as_a_guess(partial(self._agenda.once, ("keeps", place), charge))

    def may_keep_uncompared(self, place: Place) -> None:
        """The same, unless a comparison of memory shows all that it has kept."""
        if self._observed.called_along_with([place], uncompared=True):
            self.may_keep(place)

    def _with_callers(
        self, functions: Collection[Place], together: Mapping[Place, int]
    ) -> dict[Place, Function]:
        """They and all above them, where a whole chain of callers ran in one and the same test."""
        tests_of = {place: together[place] for place in functions}
        files = {place.path for place in together}

        @cache
        def callers_of(place: Place) -> Set[Place]:
            found = self._project.callers_of(place, files) if self._project.function(place) else ()
            return together.keys() & found

        waiting = deque(functions)
        while waiting:
            place = waiting.popleft()
            for caller in callers_of(place):
                known = tests_of.get(caller, 0)
                if more := tests_of[place] & together[caller] & ~known:
                    tests_of[caller] = known | more
                    waiting.append(caller)
        return {
            place: function for place in tests_of if (function := self._project.function(place))
        }

    def _runs_seldom(self, place: Place) -> bool:
        """Whether as few tests enter it as would if its result were kept."""
        is_in_a_unit = place.path in self._observed.units
        return not is_in_a_unit and self._observed.count_callers(place) <= FEW_CALLERS

    def _may_be_a_factory(self, place: Place, above: Mapping[Place, Function]) -> bool:
        """Whether a container or a singleton may have called it, and kept what it made."""
        name = short_name(place)
        if name in CONSTRUCTORS:
            return True
        users = self._project.functions_mentioning(name, {each.path for each in above})
        is_called_by_name = any(each in above and name not in user.passed for each, user in users)
        return above[place].returns_a_value and not is_called_by_name

    def _charge_unnamed_callers(self, place: Place, together: Iterable[Place]) -> None:
        owner = class_of(place)
        can_follow = owner.name and self._spreading.objects.can_follow(owner)
        family = self._project.classes.family_of(owner) if can_follow else set()
        for other in together:
            keeper = self._project.function(other)
            if keeper and keeper.keeps_unnamed_results and class_of(other) in family:
                self._charge_keepers_of_class(owner, other, keeper)
            elif keeper and keeper.keeps_unnamed_results:
                self.may_keep(other)

    def _charge_keepers_of_class(self, owner: Place, place: Place, method: Function) -> None:
        """What a method keeps on its own object or class is met only along with those."""
        ancestors = self._project.classes.with_ancestors(owner).keys() - {owner}
        for written in method.results_written:
            # A container in the body of a base is shared by all that extend it.
            is_shared = any(
                each.holds_a_container and Place(path, each.owner) in ancestors
                for path, each in self._project.statements_binding(written)
            )
            if written in method.own_attributes and not is_shared:
                self._spreading.objects.changed(owner, written)
            else:
                self._charge_readers(place, method, [written])

    def _charge_users(self, place: Place, function: Function) -> None:
        """Whoever may get what the function kept from an earlier test."""
        owner = class_of(place)
        if _answers_only_once(place, function):
            self._spreading.objects.follow_shared_objects(owner)
        constructor = Place(place.path, f"{owner.name}.__init__")
        if function.fills_in and not function.sets_on_self:
            self._charge([place])
        elif function.fills_in and not self._observed.always_in_the_same_test(place, constructor):
            self._charge_borrowers(owner, {place})
        is_cached = self._project.is_cached(place)
        users = set(self._project.functions_naming(place)) if is_cached else set()
        if function.is_cached_on_its_object:
            self._charge_borrowers(owner, users)
        else:
            self._charge(users)
            self._look_for_outer_caches(users)
        self._follow_wrappers(place)
        self._charge_readers(place, function, function.results_written)
        for decorator in function.decorators:
            self._charge_readers_of_decorator(decorator.rpartition(".")[2])

    def _charge_readers_of_decorator(self, name: str) -> None:
        """It may put each result where others look, as in a history."""
        project = self._project
        for place in project.functions_named(name):
            if function := project.function(place):
                written = function.results_written
                shared = [each for each in written if project.top_level_binding(place.path, each)]
                self._charge_readers(place, function, shared)

    def _look_for_outer_caches(self, users: set[Place]) -> None:
        """One that was filled from this cache, later on, never saw the change run."""
        users = users - self._searched
        self._searched |= users
        together = self._observed.called_along_with(users) if users else {}
        for place in self._with_callers(users & together.keys(), together):
            if self._project.is_cached(place):
                self.may_keep(place)

    def _follow_wrappers(self, place: Place) -> None:
        """As in `quick = lru_cache()(slow)`, a decorator may be applied by hand.

        And a cached function may be called through a table, or under another name.
        """
        project, own_name = self._project, short_name(place)
        is_cached = project.is_cached(place)
        find = project.statements_mentioning if is_cached else project.statements_wrapping
        for path, statement in find(own_name):
            if _passes_on(place, path, statement):
                self._spreading.statements.changed(path, statement)

    def _charge_borrowers(self, owner: Place, users: set[Place]) -> None:
        """What an object keeps is lost with it, so it reaches only tests that share the object."""
        if self._observed.shows_its_uses(owner):
            self._spreading.functions_where(users, Use("borrows", owner))
        else:
            self._charge(users)

    def _charge(self, functions: Iterable[Place]) -> None:
        for place in functions:
            self._spreading.function(place)

    def _charge_readers(self, place: Place, function: Function, writes: Iterable[str]) -> None:
        # What it sets in a library's module, such as `sys.stdout`, is no result of the project's.
        for written in () if PROCESS in function.writes else writes:
            for name in self._spreading.mutations.holders(place.path, written):
                self._spreading.mutations.stored.add((place, name))
                if self._spreading.objects.guess_at_readers(place, function, name):
                    continue
                self._spreading.names.changed(place.path, name)
                if self._is_left_to_a_library(place, function, name):
                    self._spreading.whole_class(*class_of(place))
                if not (binding := self._project.top_level_binding(place.path, name)):
                    self._spreading.names.member_changed(place.path, name)
                elif binding[0].modules and self._project.is_a_container(place.path, name):
                    self._spreading.mutations.mutated(place.path, name, place.name)

    def _is_left_to_a_library(self, place: Place, method: Function, name: str) -> bool:
        """Whether it writes to a member of its class that only a library's base can have made."""
        is_a_member = name in method.own_attributes and not self._project.statements_binding(name)
        owner = class_of(place)
        return is_a_member and bool(owner.name) and not self._project.classes.is_own(owner)


def _may_keep_any(place: Place, function: Function, beneath: set[str]) -> bool:
    """Whether its code may keep the result of a function that is called by one of these names."""
    if function.results_written or _answers_only_once(place, function):
        return True
    kept = function.fills_in | {f"{class_of(place).name} operator"}
    return function.calls_unnamed or not kept.isdisjoint(beneath)


def _answers_only_once(place: Place, method: Function) -> bool:
    """Whether it is called for what an object lacks, and stores that there."""
    is_stored = method.sets_on_self or method.changes_given or "vars" in method.names
    return short_name(place) in ("__getattr__", "__missing__") and bool(is_stored)


def _name_for_calling(function: Place) -> str:
    """A constructor is called by its class's name, and another special method by an operator."""
    owner, _, name = function.name.rpartition(".")
    if not (owner and is_special(name)):
        return name
    return owner.rpartition(".")[2] if name in CONSTRUCTORS else f"{owner} operator"


def _passes_on(function: Place, path: str, statement: Statement) -> bool:
    """Whether a statement that has the function's name in it may keep the function itself."""
    owner, _, name = function.name.rpartition(".")
    if statement.kind == "import":
        is_renamed = name not in statement.binds
        return not owner and is_renamed and any(m.endswith(f":{name}") for m in statement.modules)
    if name in statement.annotated:
        return False
    if name in statement.attributes - statement.quoted and not (owner and statement.modules):
        return True
    if owner:
        return name in statement.names and (path, statement.owner) == (function.path, owner)
    return name in statement.names and (statement.kind == "other" or name not in statement.binds)
