"""What an edited function may now leave behind, for a later test that never enters it."""

from collections import Counter

from earned.languages.effects import Everything, Place
from earned.languages.python.reach.outline import Function
from earned.languages.python.reach.project import Project
from earned.languages.python.reach.spreading import Spreading


def follow_what_it_leaves(
    place: Place, old: Function | None, new: Function | None, project: Project, spreading: Spreading
) -> None:
    """`old` is None for a function that was added, and `new` for one that was removed."""
    before, after = old or Function(), new or Function()
    writer = f"{place.name} in {place.path}"
    if _leaves_a_patch(before) != _leaves_a_patch(after):
        raise Everything(f"{writer} changed, and it starts a patch that it does not stop")
    for target in before.writes | after.writes:
        spreading.mutated(place.path, target, writer)
    for target in before.changes_given | after.changes_given:
        attribute = target.removeprefix("self.")
        for path, statement in project.statements_binding(attribute):
            # All the objects of a class share a container that stands in its body.
            if attribute != target and statement.owner and statement.holds_a_container:
                spreading.name(path, attribute, member=True)
    if not (old and new):
        return
    parameters = {each for each in old.changes_given ^ new.changes_given if "." not in each}
    if parameters or project.acts_on_a_library(place.path, old.effects ^ new.effects):
        spreading.effects.leaking.add(place)
    _follow_other_calls(place, Counter(old.calls), Counter(new.calls), project, spreading)


def _leaves_a_patch(function: Function) -> bool:
    mentioned = function.names | function.attributes
    return {"patch", "start"} <= mentioned and mentioned.isdisjoint(("stop", "stopall"))


def _follow_other_calls(
    place: Place, old: Counter[str], new: Counter[str], project: Project, spreading: Spreading
) -> None:
    """An object that was made on import, such as a random generator, may change with each call."""
    for call in (old - new) + (new - old):
        root = call.partition(".")[0]
        binding = project.top_level_binding(place.path, root)
        if any(each.kind == "other" and not each.inert and not each.modules for each in binding):
            spreading.mutated(place.path, root, place.name)
        # It closes the thread's loop, which others then no longer find.
        if call == "asyncio.run":
            for user, _ in project.functions_mentioning("get_event_loop"):
                spreading.function(user)
