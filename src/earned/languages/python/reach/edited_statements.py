"""What an edited statement may do on import, besides giving its names other values."""

from functools import partial

from earned.languages.effects import Everything, Place
from earned.languages.python.reach.outline import Function, Statement
from earned.languages.python.reach.project import Project
from earned.languages.python.reach.spreading import Spreading


def follow_what_it_runs(
    path: str, statement: Statement, project: Project, spreading: Spreading
) -> None:
    """Raises `Everything` unless all of that is the project's own code, which can be read."""
    is_a_unit = spreading.is_a_unit(path)
    if is_a_unit and statement.kind in ("def", "class"):
        return
    may_act = not statement.inert or project.classes.may_register(path, statement)
    is_compared = may_act and spreading.lasting.takes_over_statement(path, statement)
    if is_a_unit and not statement.inert and not statement.patches:
        spreading.effects.whole_units.add(path)
    elif _acts_on_a_library(path, statement, project) or (
        not is_compared and _acts_on_others(path, statement, project)
    ):
        raise Everything(f"{path}:{statement.first_line} changed, and it runs code on import")
    elif is_compared:
        spreading.statements.side_effects_of(_functions_beneath(statement, project), is_compared)
    elif not statement.inert:
        _follow_calls(path, statement, project, spreading)


def _acts_on_a_library(path: str, statement: Statement, project: Project) -> bool:
    """Whether it calls one, or extends its class. A patch to one is found as it is followed."""
    for root in {call.partition(".")[0] for call in statement.calls}:
        is_bound = project.binding_seen_by(path, statement, root)
        if not is_bound or project.takes_from_a_library(path, root):
            return True
    return project.classes.extends_a_third_party(path, statement)


def _acts_on_others(path: str, statement: Statement, project: Project) -> bool:
    """Whether it patches something, or extends a class that may notice."""
    own = project.own_containers(path, statement)
    is_a_patch = statement.patches and (not own or statement.touches - own)
    return bool(is_a_patch) or project.classes.may_register(path, statement)


def _follow_calls(path: str, statement: Statement, project: Project, spreading: Spreading) -> None:
    where = f"{path}:{statement.first_line}"
    called = _functions_beneath(statement, project)
    spreading.statements.side_effects_of(called, is_compared=False)
    for place, _ in called:
        spreading.mutations.stores(place)
    for call in statement.calls:
        root = call.partition(".")[0]
        if root != call or project.is_made_on_import(path, root):
            spreading.statements.given(path, [root], where)
    changed = (each.changes_given for _, each in called if not each.has_inner_function)
    if any(name.isidentifier() for names in changed for name in names):
        for name in statement.names:
            if project.is_a_container(path, name) or project.takes_from_a_library(path, name):
                spreading.agenda.guess(partial(spreading.mutations.mutated, path, name, where))


def _functions_beneath(statement: Statement, project: Project) -> list[tuple[Place, Function]]:
    names = statement.called_names
    constructors = list(project.constructors_named(names))
    called_by_them = (name for _, each in constructors for name in each.names)
    names.update(filter(project.is_a_plain_function, called_by_them))
    return [*constructors, *project.functions_beneath(names)]
