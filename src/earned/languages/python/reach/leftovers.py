"""What an edited function may now leave behind, for a later test that never enters it."""

from collections import Counter
from collections.abc import Collection, Iterable
from functools import partial

from msgspec import structs

from earned.languages.effects import Everything, Habit, Observed, Place
from earned.languages.python.reach.caches import FEW_CALLERS
from earned.languages.python.reach.classes import short_name
from earned.languages.python.reach.outline import Function, qualified
from earned.languages.python.reach.project import CONSTRUCTORS, Project, is_special, module_name
from earned.languages.python.reach.shared_state import PROCESS
from earned.languages.python.reach.spreading import Spreading

_MANY_TESTS = 50
_COPIES = ("copy", "deepcopy")
_WIDE_SCOPES = frozenset({"class", "module", "package", "session"})


class Leftovers:
    def __init__(self, project: Project, observed: Observed, spreading: Spreading) -> None:
        self._project = project
        self._observed = observed
        self._spreading = spreading
        self._mutations = spreading.mutations

    def follow(self, place: Place, old: Function | None, new: Function | None) -> None:
        """`old` is None for a function that was added, and `new` for one that was removed."""
        before, after = old or Function(), new or Function()
        writer = f"{place.name} in {place.path}"
        if _leaves_a_patch(before) != _leaves_a_patch(after):
            raise Everything(f"{writer} changed, and it starts a patch that it does not stop")
        writes = before.writes | after.writes
        if writes and self._spreading.is_a_unit(place.path) and _tidies_up(place, old, new):
            self._spreading.effects.whole_units.add(place.path)
        else:
            for target in writes:
                self._mutations.mutated(place.path, target, writer)
        self._follow_containers_of_classes(before.changes_given | after.changes_given)
        if old and new:
            self._follow_the_edit(place, old, new)
        elif short_name(place).startswith("test"):
            self._follow_presence_of_a_test(place, old or after)
        self._spreading.agenda.guess(partial(self._follow_callees, place, before, after))

    def follow_what_a_test_entered(self, test: Place) -> None:
        """It may now call these more often, or less, as when it is skipped or loses a fixture."""
        # With other parameters alone, it may pass other values on.
        if test not in self._spreading.edited_functions and (same := self._project.function(test)):
            self._follow_callees(test, same, same)
        for callee in self._observed.called_along_with([test]):
            is_rare = callee != test and self._observed.count_callers(callee) <= FEW_CALLERS
            function = self._project.function(callee) if is_rare else None
            if function and PROCESS not in function.writes:
                self._mutations.stores(callee)

    def _follow_containers_of_classes(self, targets: Iterable[str]) -> None:
        """All the objects of a class share a container that stands in its body."""
        for attribute in (each[5:] for each in targets if each.startswith("self.")):
            for path, statement in self._project.statements_binding(attribute):
                if statement.owner and statement.holds_a_container:
                    self._spreading.names.member_changed(path, attribute)

    def _follow_the_edit(self, place: Place, old: Function, new: Function) -> None:
        project = self._project
        changed = old.changes_given ^ new.changes_given
        is_new_object = short_name(place) in CONSTRUCTORS
        is_leaking = any(
            each.isidentifier() or (each.startswith("self.") and not is_new_object)
            for each in changed
        )
        if is_leaking or project.acts_on_a_library(place.path, old.effects ^ new.effects):
            self._spreading.effects.leaking.add(place)
        changes_its_object = any(
            each.sets_on_self or any(name.startswith("self.") for name in each.changes_given)
            for each in (old, new)
        )
        if changes_its_object and not is_new_object:
            self._spreading.effects.changing_their_objects.add(place)
        # It may begin to change the very object that a cache hands to others.
        for name in (each.removesuffix("()") for each in changed if each.endswith("()")):
            for callee in project.functions_named(name):
                self._spreading.caches.may_keep(callee)
        before, after = Counter(old.calls), Counter(new.calls)
        self._follow_other_calls(place, (before - after) + (after - before))
        for name in new.names & project.growing_on_lookup:
            self._mutations.mutated(place.path, name, place.name)
        dropped = (old.names | old.attributes) - new.names - new.attributes
        if (old.restores and not new.restores) or not dropped.isdisjoint(_COPIES):
            for name in new.names:
                binding = project.top_level_binding(place.path, name)
                if any(each.holds_a_container for each in binding):
                    self._mutations.mutated(place.path, name, place.name)

    def _follow_presence_of_a_test(self, place: Place, test: Function) -> None:
        """A test that comes or goes may set something up for the others, or spoil it."""
        self._follow_other_calls(place, test.effects)
        for name in test.changes_given:
            for path, statement in self._project.statements_binding(name):
                is_a_fixture = "fixture" in statement.names | statement.attributes
                if is_a_fixture and statement.quoted & _WIDE_SCOPES:
                    self._spreading.function(Place(path, qualified(statement.owner, name)))

    def _follow_objects_called(self, place: Place, calls: Iterable[str]) -> None:
        """An object that was made on import, such as a counter, may change with each call."""
        for call in calls:
            for path, name in self._lasting_receivers(place.path, call):
                if self._may_change_its_object(call):
                    self._mutations.mutated(path, name, place.name)

    def _lasting_receivers(self, path: str, call: str) -> list[Place]:
        """For `bus.clear` and for `events.bus.clear`, the name `bus` if it was made on import."""
        project, (root, *rest) = self._project, call.split(".")
        found = [Place(path, root)]
        if len(rest) > 1:
            imports = (
                project.files_imported(path, s) for s in project.top_level_binding(path, root)
            )
            files = {file for each in imports for choices in each for file in choices}
            found += (Place(file, rest[0]) for file in files)
        made = (each for each in found if project.is_made_on_import(*each))
        # A statement that sets an option of a library has not made that library.
        return [each for each in made if not project.takes_from_a_library(*each)]

    def _follow_other_calls(self, place: Place, calls: Collection[str]) -> None:
        project = self._project
        self._follow_objects_called(place, calls)
        for call in calls:
            last_name = call.rpartition(".")[2]
            for callee in project.functions_named(last_name):
                # So may what a decorator keeps, such as a count of the calls.
                function = project.function(callee)
                if function and function.decorators and callee.name == last_name:
                    self._spreading.caches.may_keep(callee)
            # It closes the thread's loop, which others then no longer find.
            if call == "asyncio.run":
                for user, _ in project.functions_mentioning("get_event_loop"):
                    self._spreading.function(user)

    def _may_change_its_object(self, call: str) -> bool:
        """False for a method of the project's that only works something out."""
        _, is_a_method, name = call.rpartition(".")
        places = (each for each in self._project.functions_named(name) if each.name != name)
        methods = list(filter(None, map(self._project.function, places))) if is_a_method else []
        return not methods or any(m.sets_on_self or m.changes_given or m.effects for m in methods)

    def _follow_callees(self, place: Place, old: Function, new: Function) -> None:
        """It may begin to call a function that writes shared state, or stop, or pass it more."""
        before, after = old.names | old.attributes, new.names | new.attributes
        together = self._observed.called_along_with([place], uncompared=True)
        is_compared = self._observed.memory and not together
        if not is_compared and not self._spreading.is_a_unit(place.path):
            # Such as a queue, on which it may now put something else.
            self._follow_objects_called(place, (each for each in new.calls if "." in each))
        # Where it used to hand out a copy, its callers may now change the original.
        for name in () if is_compared or not old.body else new.hands_out - old.hands_out:
            if name in before and self._project.is_a_container(place.path, name):
                self._mutations.mutated(place.path, name, place.name)
        if new.has_inner_class:
            for base in self._project.classes.ancestors_named(after):
                self._mutations.stores(Place(base.path, f"{base.name}.__init_subclass__"))
        for name in (each for each in before | after if not is_special(each)):
            for callee in self._project.functions_named(name):
                function = self._project.function(callee)
                if not function or not function.writes or self._only_remembers(callee, function):
                    continue
                if callee not in together and self._is_for_other_tests(callee, place):
                    continue
                function = self._without_habits(place, callee, function)
                if is_compared:
                    if (name in before) != (name in after):
                        self._mutations.check_libraries(callee, function)
                elif name in before and name in after:
                    if callee in together:
                        self._mutations.stores_results(callee, function)
                elif self._observed.count_callers(callee) <= FEW_CALLERS:
                    self._mutations.stores(callee)
                else:
                    # The constants that it sets for many tests are nothing new to the others.
                    self._mutations.stores_results(callee, function)

    def _is_for_other_tests(self, callee: Place, caller: Place) -> bool:
        """Whether both stand in files of tests, and the caller's does not name the other."""
        units = self._observed.units
        if callee.path == caller.path or callee.path not in units or caller.path not in units:
            return False
        is_named = self._project.mentions_in_either_version(caller.path, module_name(callee.path))
        # It may inherit a method by way of a third file.
        return not is_named and "." not in callee.name

    def _without_habits(self, test: Place, callee: Place, function: Function) -> Function:
        """Leave out what it sets in a library, if a few other tests have it do so already.

        The next of those sets the same state again. So only the test's own file can meet something
        new, and the tests from there up to that next one.
        """
        written = () if function.restores else function.results_written
        foreign = {each for each in written if self._mutations.is_in_a_library(callee.path, each)}
        is_a_test = test.path in self._observed.units and short_name(test).startswith("test")
        if not (foreign and is_a_test and self._observed.count_callers(callee) > FEW_CALLERS):
            return function
        effects, later = self._spreading.effects, self._project.functions_after(test)
        effects.whole_units.add(test.path)
        if not any(short_name(callee) in each.names | each.attributes for each in later):
            effects.habits.add(Habit(test.path, callee))
        return structs.replace(function, results_written=function.results_written - foreign)

    def _only_remembers(self, place: Place, function: Function) -> bool:
        """Whether it keeps its answers for itself alone, and many tests ask it in any order."""
        users = (self._project.functions_mentioning(name) for name in function.writes)
        is_private = function.returns_a_value and all(
            self._project.is_a_container(place.path, name) for name in function.writes
        )
        return (
            is_private
            and {user for each in users for user, _ in each} == {place}
            and self._observed.count_callers(place) > _MANY_TESTS
        )


def _tidies_up(place: Place, old: Function | None, new: Function | None) -> bool:
    """Whether a test puts back what it sets, as it did before if it is not new."""
    if not new or (old and (old.writes, old.restores) != (new.writes, new.restores)):
        return False
    return new.restores and short_name(place).startswith("test")


def _leaves_a_patch(function: Function) -> bool:
    mentioned = function.names | function.attributes
    return {"patch", "start"} <= mentioned and mentioned.isdisjoint(("stop", "stopall"))
