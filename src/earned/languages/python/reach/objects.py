"""Following a change to a class's member as far as that class was seen to be used.

One inherited method may read `self.rules` for each of a hundred plug-ins. It can only notice the
change where an object of the changed class was made, or a class method of it was called.
"""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from earned.languages.effects import Line, Observed, Place, Use
from earned.languages.python.reach.classes import class_of, short_name
from earned.languages.python.reach.names import is_a_mere_word
from earned.languages.python.reach.outline import Function, Statement
from earned.languages.python.reach.project import Project, is_special

if TYPE_CHECKING:
    from earned.languages.python.reach.spreading import Spreading

_SMALL_SHARE_OF_THE_TESTS = 0.2
_ASK_A_CLASS = frozenset({"issubclass", "hasattr", "getattr"})


class Objects:
    def __init__(self, spreading: Spreading, project: Project, observed: Observed) -> None:
        self._spreading = spreading
        self._agenda = spreading.agenda
        self._project = project
        self._classes = project.classes
        self._observed = observed

    def can_follow(self, owner: Place) -> bool:
        """Whether each use of the class was seen, and no library has a hand in it."""
        return self._observed.shows_its_uses(owner) and self._classes.is_own(owner)

    def changed(self, owner: Place, name: str, *, needs_an_object: bool = False) -> None:
        """A plain method `needs_an_object`, and so is of little use to one who has the class."""
        self._agenda.once(("objects", owner), partial(self._follow_lasting_objects, owner))
        if is_special(name) or self._classes.overrides_a_built_in(owner, name):
            self.changed_for_any_use(owner, needs_an_object=needs_an_object)
        else:
            follow = partial(self._follow_member, owner, name, needs_an_object)
            self._agenda.once(("member", owner, name, needs_an_object), follow)

    def changed_for_any_use(self, owner: Place, *, needs_an_object: bool = False) -> None:
        """For a member that takes effect without being named."""
        follow = partial(self._follow_every_use, owner, needs_an_object)
        self._agenda.once(("whole", owner, needs_an_object), follow)

    def found_unnamed(self, owner: Place) -> None:
        """Code that looks through an object or a class may come upon the member."""
        self._agenda.once(("unnamed", owner), partial(self._follow_unnamed, owner))

    def follow_shared_objects(self, owner: Place) -> None:
        """Whoever shares an object of the class may find something else in it."""
        self._spreading.lines(self._observed.lines_using(Use("makes", owner)))
        self.follow_holders(owner)
        for place, function in self._functions_naming(owner):
            if self._project.is_cached(place) or function.results_written:
                self._spreading.caches.may_keep(place)
            elif self._observed.ran_in_a_shared_fixture(place):
                self._spreading.function(place)

    def follow_holders(self, owner: Place) -> None:
        """The same, for the objects that a statement makes by calling the class."""
        for name in self._classes.heirs_of(owner):
            for path, statement in self._project.statements_mentioning(name):
                if name in statement.called_names:
                    self._spreading.statements.changed(path, statement)

    def guess_at_readers(self, writer: Place, method: Function, name: str) -> bool:
        """Follow what a method may set on its class, if unrelated classes have that name too.

        Code that reads the name from just anything then most likely means one of those. Returns
        False, and follows nothing, in any other case.
        """
        owner = class_of(writer)
        if not self._agenda.stage.is_a_guess or name not in method.own_attributes:
            return False
        family, heirs = self._classes.family_of(owner), self._classes.heirs_of(owner)
        binding = self._project.statements_binding(name)
        if not any(each.owner and Place(path, each.owner) not in family for path, each in binding):
            return False
        for place, function in self._project.functions_mentioning(name):
            is_related = class_of(place) in family
            if name in function.attributes and (is_related or heirs & function.names):
                self._spreading.function(place)
        return True

    def _follow_lasting_objects(self, owner: Place) -> None:
        """An object may outlive the test that made it, in a cache."""
        if self._agenda.stage.is_a_guess:
            return
        heirs = self._classes.heirs_of(owner)
        makers = set()
        for place in self._observed.called_along_with([Use("makes", owner)], uncompared=True):
            function = self._project.function(place)
            if function and (function.calls_unnamed or heirs & function.handled):
                makers.add(place)
        self._spreading.caches.look_above(makers, Use("makes", owner))

    def _holders_of(self, owner: Place) -> list[Line]:
        """The statements that make an object of the class for any test to use."""
        making = self._observed.lines_using(Use("makes", owner))
        return [line for line in making if line.path not in self._observed.units]

    def _differ_for(self, owner: Place, functions: set[Place]) -> None:
        """The functions may behave differently, but only on this class and its objects."""
        # A busy method stops noting its class, which hides nothing of an unrelated one.
        relatives = self._classes.relatives_of(owner)
        busy = filter(self._observed.is_too_busy, functions)
        anywhere = {place for place in busy if class_of(place) in relatives}
        holders, lasting = self._holders_of(owner), self._spreading.lasting
        if functions and (holders or lasting.has_objects_of(owner)):
            # A test that meets such an object both enters one of the functions and takes it from
            # a holder. Following either is enough.
            if self._observed.share_entering(functions) < _SMALL_SHARE_OF_THE_TESTS:
                anywhere = functions
            else:
                self._agenda.as_a_guess(partial(self._spreading.lines, holders))
                lasting.follow_objects_of(owner)
        for place in anywhere:
            self._spreading.function_given(place, self._classes.heirs_of(owner))
        self._spreading.functions_where(functions - anywhere, Use("uses", owner))

    def _follow_member(self, owner: Place, name: str, needs_an_object: bool) -> None:
        spreading, heirs = self._spreading, self._classes.heirs_of(owner)
        spreading.effects.names.add(Place(owner.path, name))
        # It may hide an inherited method.
        readers = {
            Place(path, f"{each}.{name}") for path, each in self._classes.with_ancestors(owner)
        }
        for place, function in self._project.functions_mentioning(name):
            if name in function.own_attributes:
                readers.add(place)
            elif name in function.attributes and self._classes.may_be_taken_from(
                heirs, function, name
            ):
                readers.add(place)
                if is_a_mere_word(function, name):
                    spreading.effects.suspects.add(place)
                elif not (needs_an_object and _only_calls(function, name, heirs)):
                    self._follow_loose_reader(place, function, heirs)
        self._differ_for(owner, set(filter(self._project.function, readers)))
        for path, statement in self._project.statements_mentioning(name):
            is_beside_it = Place(path, statement.owner) == owner and name in statement.names
            is_taken = name in statement.attributes - statement.quoted
            if not statement.modules and (
                is_beside_it
                or (is_taken and self._classes.may_be_taken_from(heirs, statement, name))
            ):
                spreading.statements.changed(path, statement)

    def _follow_loose_reader(self, place: Place, function: Function, heirs: set[str]) -> None:
        """It takes the name from something else than its own object, perhaps the class itself."""
        follow = partial(self._spreading.function_given, place, heirs)
        if heirs & (function.names | function.attributes):
            follow()
        else:
            self._agenda.as_a_guess(follow)

    def _follow_unnamed(self, owner: Place) -> None:
        together = self._observed.called_along_with([Use("uses", owner)])
        functions = {place: self._project.function(place) for place in together}
        reflecting = {place for place, each in functions.items() if each and each.reflects}
        self._agenda.as_a_guess(partial(self._differ_for, owner, reflecting))
        for place, function in self._functions_naming(owner):
            if function.reflects:
                self._spreading.function_given(place, self._classes.heirs_of(owner))
        if self._classes.is_watched(owner):
            self.changed_for_any_use(owner)
            self.follow_watchers(owner)

    def _functions_naming(self, owner: Place) -> list[tuple[Place, Function]]:
        heirs = self._classes.heirs_of(owner)
        return [each for name in heirs for each in self._project.functions_mentioning(name)]

    def _follow_every_use(self, owner: Place, needs_an_object: bool) -> None:
        project, spreading, heirs = self._project, self._spreading, self._classes.heirs_of(owner)
        spreading.effects.uses.add(Use("uses", owner))
        for place, function in self._functions_naming(owner):
            is_idle = needs_an_object and _only_hands_on(function, heirs)
            if not is_idle or spreading.is_a_unit(place.path):
                spreading.function_given(place, heirs)
        making = self._observed.lines_using(Use("makes", owner))
        self._agenda.as_a_guess(partial(spreading.lines, making))
        spreading.lasting.follow_objects_of(owner)
        for name in heirs:
            for path, statement in project.statements_mentioning(name):
                if _may_look_into(statement, name):
                    self._agenda.guess(
                        partial(spreading.statements.given_otherwise, path, statement)
                    )

    def follow_registries(self, owner: Place) -> None:
        """A package may list the class with one of its bases, as in `Base.metadata`."""
        if not self._spreading.may_run_otherwise(owner.path):
            return
        family = self._classes.with_ancestors(owner)
        if any(map(self._observed.is_registered, family)):
            self._agenda.once(("named", owner), partial(self._follow_strings, short_name(owner)))
            for heir, heading in family.items():
                for name in heading.names:
                    if self._project.may_hold_state(heir.path, name):
                        base = Place(heir.path, name)
                        self._agenda.once(("registry", base), partial(self._follow_users, base))

    def _follow_strings(self, name: str) -> None:
        """The package may find a class by its name, as in `relationship("Order")`."""
        for place, function in self._project.functions_mentioning(name):
            if name in function.quoted:
                self._spreading.function(place)
        for path, statement in self._project.statements_mentioning(name):
            if name in statement.quoted and statement.kind == "other":
                self._spreading.statements.changed(path, statement)

    def _follow_users(self, known_as: Place) -> None:
        """All who do more with a base than extend it."""
        home, base = known_as
        binding = self._project.top_level_binding(home, base)
        is_its_own = not any(each.modules or each.alias_of for each in binding)

        def may_have_it(path: str) -> bool:
            return not is_its_own or self._spreading.names.may_take_from(home, path)

        for place, _ in self._project.functions_mentioning(base):
            if may_have_it(place.path):
                self._spreading.function(place)
        for path, statement in self._project.statements_mentioning(base):
            is_used = base in (statement.names | statement.attributes) - statement.annotated
            is_a_user = statement.kind == "other" and is_used and base not in statement.binds
            if is_a_user and may_have_it(path):
                self._spreading.statements.changed(path, statement)

    def follow_watchers(self, owner: Place) -> None:
        """A metaclass or a base may have taken the member, and stored it somewhere."""
        project, spreading = self._project, self._spreading
        mutations, is_compared = spreading.mutations, spreading.lasting.takes_over(owner.path)
        follow = mutations.check_libraries if is_compared else mutations.stores_results
        heading = self._classes.heading_of(owner)
        lines = range(heading.first_line, heading.last_line + 1) if heading else range(0)
        for place in self._observed.functions_called_by(owner.path, lines):
            function = project.function(place)
            # That hook is not handed the class's members, as a metaclass is.
            if function and (function.reflects or not place.name.endswith(".__init_subclass__")):
                follow(place, function)


def _may_look_into(statement: Statement, name: str) -> bool:
    """Importing a class, extending it or listing it in a table takes nothing out of it."""
    is_named = name in statement.names or name in statement.attributes - statement.quoted
    is_only_held = name in statement.handled and not statement.has_a_call
    return is_named and statement.kind != "import" and not is_only_held


def _only_calls(function: Function, method: str, heirs: set[str]) -> bool:
    """Whether it calls the method on something that is not plainly the class, and does no more."""
    is_looked_at = method in function.passed | function.quoted or method not in function.handled
    return not is_looked_at and heirs.isdisjoint(function.names | function.attributes)


def _only_hands_on(function: Function, heirs: set[str]) -> bool:
    """Whether it neither calls any of the classes nor asks what they can do."""
    called = {part for call in function.calls for part in call.split(".")}
    named = heirs & (function.names | function.attributes)
    is_asking = function.reflects or not _ASK_A_CLASS.isdisjoint(function.names)
    return named <= function.passed and heirs.isdisjoint(called) and not is_asking
