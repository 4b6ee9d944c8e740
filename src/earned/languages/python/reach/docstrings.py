"""Who may notice that a docstring changed."""

from earned.languages.effects import Edit, Observed, Place
from earned.languages.python.reach.classes import class_of, short_name
from earned.languages.python.reach.outline import Outline, Statement, qualified
from earned.languages.python.reach.project import Project
from earned.languages.python.reach.spreading import Spreading

_READS_DOCSTRINGS = ("__doc__", "getdoc", "render_doc", "doctest")


class Docstrings:
    def __init__(self, project: Project, observed: Observed, spreading: Spreading) -> None:
        self._project = project
        self._observed = observed
        self._spreading = spreading

    def compare(self, edit: Edit, old: Outline, new: Outline) -> None:
        path, follow = edit.path, self._spreading.statements.changed
        changed = {name for name, _ in old.docstrings.items() ^ new.docstrings.items()}
        if not changed:
            return
        if b">>>" in (edit.old or b"") + (edit.new or b""):
            self._spreading.effects.changed_examples.add(path)
        for word in _READS_DOCSTRINGS:
            self._follow_functions(word, path, changed)
            for other, statement in self._project.statements_mentioning(word):
                is_about_them = other == path or changed & (statement.names | statement.attributes)
                is_a_table = word in statement.quoted - statement.names and not statement.has_a_call
                if is_about_them and statement.kind != "import" and not is_a_table:
                    follow(other, statement)
        # A decorator or a base class may keep the text, as command lines and web frameworks do.
        for statement in old.statements:
            names = {qualified(statement.owner, name) for name in statement.binds}
            if names & changed and self._may_keep_docstring(path, statement):
                self._follow_keepers(Place(path, min(names & changed)), statement)
        for name in filter(None, changed):
            self._follow_libraries(Place(path, name))

    def _follow_libraries(self, place: Place) -> None:
        """A library may show the text, of its own heirs and of whatever it is handed."""
        if self._spreading.is_a_unit(place.path):
            return
        owner = class_of(place)
        if owner.name and self._observed.extends_a_library(owner):
            self._spreading.whole_class(*owner)
        if self._observed.is_probed_by_a_library("__doc__"):
            self._spreading.handing.by_functions(short_name(place))
            self._spreading.handing.by_statements(short_name(place), to_libraries_only=True)

    def _follow_keepers(self, place: Place, definition: Statement) -> None:
        """To a class whose uses are seen, its docstring is one more member."""
        objects = self._spreading.objects
        if definition.kind == "class" and objects.can_follow(place):
            self._spreading.effects.reloaded.add(place.path)
            objects.changed(place, "__doc__")
            objects.follow_watchers(place)
        else:
            self._spreading.statements.changed(place.path, definition)

    def _follow_functions(self, word: str, path: str, changed: set[str]) -> None:
        for place, function in self._project.functions_mentioning(word):
            # By itself, `__doc__` is that of the function's own module.
            is_only_its_own = word == "__doc__" and word not in function.attributes
            if is_only_its_own and not (place.path == path and "" in changed):
                continue
            # A decorator reads on import, and tests enter only the function that it made.
            lines = self._observed.lines_calling(place) if function.has_inner_function else ()
            if not lines:
                # Its tests are run, but it is not followed further: most read other docstrings.
                self._spreading.effects.suspects.add(place)
            for line in (each for each in lines if each.path == path):
                for statement in self._project.statements_at(line):
                    if changed & statement.names:
                        self._spreading.statements.changed(path, statement)

    def _may_keep_docstring(self, path: str, definition: Statement) -> bool:
        if definition.kind == "class":
            return not definition.inert or self._project.classes.may_register(path, definition)
        return definition.decorated
