"""Who may notice that a signature or a variable differs only in its annotations."""

from collections import Counter

from earned.languages.effects import Observed, Place
from earned.languages.python.reach.outline import ONLY_A_TYPE, Statement
from earned.languages.python.reach.project import Project
from earned.languages.python.reach.spreading import Spreading

_READS_THEM = """__annotations__ get_type_hints get_annotations annotation return_annotation
    signature getfullargspec render_doc""".split()
_CHECK_EACH_CALL = ("typeguard", "beartype", "jaxtyping")


def retyped(old: list[Statement], new: list[Statement]) -> set[str]:
    """The `untyped` digests of the definitions that both versions have, and equally often."""
    before, after = (Counter(each.untyped for each in side) for side in (old, new))
    return {ONLY_A_TYPE, *(each for each in before if each and before[each] == after[each])}


class Annotations:
    def __init__(self, project: Project, observed: Observed, spreading: Spreading) -> None:
        self._project = project
        self._observed = observed
        self._spreading = spreading

    def follow(self, path: str, definition: Statement) -> bool:
        """Follow the code that reads annotations, or may hand the function to a library that does.

        Returns False, and follows nothing, if they may matter to any call.
        """
        if self._may_matter_to_calls(path, definition):
            return False
        project, spreading = self._project, self._spreading
        spreading.effects.reloaded.add(path)
        for word in _READS_THEM:
            for place, _ in project.functions_mentioning(word):
                spreading.function(place)
        for name in definition.binds if definition.kind == "def" else ():
            spreading.effects.names.add(Place(path, name))
            self._follow_handing(name)
        if definition.owner:
            for heir in project.classes.heirs_of(Place(path, definition.owner)):
                self._follow_handing(heir)
        return True

    def _follow_handing(self, name: str) -> None:
        self._spreading.handing.by_functions(name)
        self._spreading.handing.by_statements(name, to_libraries_only=False)

    def _may_matter_to_calls(self, path: str, definition: Statement) -> bool:
        observed = self._observed
        if self._spreading.is_a_unit(path) or observed.is_handed_to_a_library(path):
            return True
        if definition.owner and self._is_looked_into(Place(path, definition.owner), definition):
            return True
        return any(each in observed.modules for each in _CHECK_EACH_CALL) or any(
            map(self._is_read_on_import, _READS_THEM)
        )

    def _is_looked_into(self, owner: Place, member: Statement) -> bool:
        classes = self._project.classes
        if member.kind == "def":
            return not classes.is_plain(owner)
        # A model takes its fields from the variables of its plain bases too.
        is_plain = all(map(classes.is_plain, (owner, *classes.descendants_of(owner))))
        return not (is_plain and self._observed.was_seen(owner))

    def _is_read_on_import(self, word: str) -> bool:
        functions = (place for place, _ in self._project.functions_mentioning(word))
        statements = (each for _, each in self._project.statements_mentioning(word))
        is_in_a_statement = any(each.kind == "other" for each in statements)
        return is_in_a_statement or any(map(self._observed.lines_calling, functions))
