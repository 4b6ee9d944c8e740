"""What an edited function may now leave behind, for a later test that never enters it."""

from collections import Counter
from collections.abc import Iterable

from earned.languages.effects import Everything, Place
from earned.languages.python.reach.outline import Function, qualified
from earned.languages.python.reach.project import Project
from earned.languages.python.reach.spreading import Spreading

_COPIES = ("copy", "deepcopy")
_WIDE_SCOPES = frozenset({"class", "module", "package", "session"})


def follow_what_it_leaves(
    place: Place, old: Function | None, new: Function | None, project: Project, spreading: Spreading
) -> None:
    """`old` is None for a function that was added, and `new` for one that was removed."""
    before, after = old or Function(), new or Function()
    writer = f"{place.name} in {place.path}"
    if _leaves_a_patch(before) != _leaves_a_patch(after):
        raise Everything(f"{writer} changed, and it starts a patch that it does not stop")
    for target in before.writes | after.writes:
        spreading.mutations.mutated(place.path, target, writer)
    for target in before.changes_given | after.changes_given:
        attribute = target.removeprefix("self.")
        for path, statement in project.statements_binding(attribute):
            # All the objects of a class share a container that stands in its body.
            if attribute != target and statement.owner and statement.holds_a_container:
                spreading.name(path, attribute, member=True)
    if old and new:
        _follow_the_edit(place, old, new, project, spreading)
    else:
        _follow_its_presence(place, old or after, project, spreading)


def _follow_the_edit(
    place: Place, old: Function, new: Function, project: Project, spreading: Spreading
) -> None:
    changed = old.changes_given ^ new.changes_given
    is_leaking = any(map(str.isidentifier, changed))
    if is_leaking or project.acts_on_a_library(place.path, old.effects ^ new.effects):
        spreading.effects.leaking.add(place)
    # It may begin to change the very object that a cache hands to others.
    for name in (each.removesuffix("()") for each in changed if each.endswith("()")):
        for callee in project.functions_named(name):
            spreading.caches.may_keep(callee)
    before, after = Counter(old.calls), Counter(new.calls)
    _follow_other_calls(place, (before - after) + (after - before), project, spreading)
    dropped = (old.names | old.attributes) - new.names - new.attributes
    if (old.restores and not new.restores) or not dropped.isdisjoint(_COPIES):
        for name in new.names:
            if any(each.holds_a_container for each in project.top_level_binding(place.path, name)):
                spreading.mutations.mutated(place.path, name, place.name)


def _follow_its_presence(
    place: Place, function: Function, project: Project, spreading: Spreading
) -> None:
    """A test that comes or goes may set something up for the others, or spoil it."""
    if not place.name.rpartition(".")[2].startswith("test"):
        return
    _follow_other_calls(place, function.effects, project, spreading)
    for name in function.changes_given:
        for path, statement in project.statements_binding(name):
            if (
                "fixture" in statement.names | statement.attributes
                and statement.quoted & _WIDE_SCOPES
            ):
                spreading.function(Place(path, qualified(statement.owner, name)))


def _leaves_a_patch(function: Function) -> bool:
    mentioned = function.names | function.attributes
    return {"patch", "start"} <= mentioned and mentioned.isdisjoint(("stop", "stopall"))


def _follow_other_calls(
    place: Place, calls: Iterable[str], project: Project, spreading: Spreading
) -> None:
    """An object that was made on import, such as a random generator, may change with each call."""
    for call in calls:
        root = call.partition(".")[0]
        if project.is_made_on_import(place.path, root):
            spreading.mutations.mutated(place.path, root, place.name)
        for callee in project.functions_named(call):
            # So may what a decorator keeps, such as a count of the calls.
            function = project.function(callee)
            if function and function.is_cached and callee.name == call:
                spreading.caches.may_keep(callee)
        # It closes the thread's loop, which others then no longer find.
        if call == "asyncio.run":
            for user, _ in project.functions_mentioning("get_event_loop"):
                spreading.function(user)
