"""What differs between two versions of a file, and whether that can be followed at all."""

import re
import sys
from collections import Counter
from posixpath import basename, dirname

from earned.languages.effects import Edit, Everything, Observed, Place
from earned.languages.python.reach.leftovers import follow_what_it_leaves
from earned.languages.python.reach.mentions import words_in
from earned.languages.python.reach.outline import Function, Outline, Statement
from earned.languages.python.reach.project import Project, is_special, module_name
from earned.languages.python.reach.spreading import Spreading

_LOADED_UNASKED = ("conftest.py", "sitecustomize.py", "usercustomize.py")
_READS_DOCSTRINGS = ("__doc__", "getdoc", "render_doc", "doctest")
_TRACING = frozenset(
    """settrace setprofile addaudithook set_events set_local_events register_callback free_tool_id
    _earned_trace _earned_functions""".split()
)


class Comparison:
    def __init__(
        self, edits: list[Edit], project: Project, observed: Observed, spreading: Spreading
    ) -> None:
        self._project = project
        self._observed = observed
        self._spreading = spreading
        self._effects = spreading.effects
        self._edits = edits
        self._unloaded: set[str] = set()
        self.docstring_readers: set[Place] = set()
        """Their tests are run, but they are not followed further: most read other docstrings."""
        self._added_modules = {module_name(edit.path) for edit in edits if edit.old is None}
        self._own_modules = project.modules
        in_tree = {module_name(path) for path in observed.files if path.endswith(".py")}
        loaded = {name.rpartition(".")[2] for name in observed.modules}
        self._unloaded_modules = in_tree - self._own_modules - loaded

    def compare(self, edit: Edit, old: Outline, new: Outline) -> None:
        path = edit.path
        self._effects.growing_units.add(path)
        if edit.old is None or edit.new is None:
            self._compare_presence(edit)
            if self._is_unused(path):
                return
        if not (old.parsed and new.parsed):
            raise Everything(f"{path} could not be parsed")
        if named := _named_tracing(edit.new or b""):
            raise Everything(f"{path} names {min(named)}, which could blind the record")
        self._compare_statements(path, old.statements, new.statements)
        for name in old.functions.keys() | new.functions.keys():
            self._compare_function(
                Place(path, name), old.functions.get(name), new.functions.get(name)
            )
        if old.docstrings != new.docstrings:
            self._compare_docstrings(edit, old, new)

    def _is_unused(self, path: str) -> bool:
        """Whether nothing would load a file that is added or removed, as with a new script."""
        module = module_name(path)
        if path in self._project.outlines or "test" in module:
            return False
        edited = (edit.new or b"" for edit in self._edits if edit.path != path)
        is_named = any(module.encode() in source for source in edited)
        is_listed = self._observed.listed(dirname(path)) or self._observed.fetchers_of(module)
        return not (is_named or is_listed or self._project.files_mentioning(module))

    def _compare_presence(self, edit: Edit) -> None:
        path, module = edit.path, module_name(edit.path)
        if basename(path) in (*_LOADED_UNASKED, "__init__.py"):
            raise Everything(f"{path} was added or removed")
        in_package = f"{dirname(path)}/__init__.py" in self._project.outlines
        is_taken = module in sys.stdlib_module_names or module in self._observed.modules
        if edit.old is None and is_taken and not in_package:
            raise Everything(f"{path} may shadow the module `{module}`")
        self._spreading.module(path)
        for other, statement in self._project.statements_mentioning(module):
            self._spreading.statement(other, statement)
        for place, _ in self._project.functions_mentioning(module):
            self._spreading.function(place)

    def _compare_statements(self, path: str, old: list[Statement], new: list[Statement]) -> None:
        before, after = (Counter(each.digest for each in side) for side in (old, new))
        edited = [each for each in (*old, *new) if before[each.digest] != after[each.digest]]
        is_unit = path in self._observed.units
        if _order(old, edited, is_unit) != _order(new, edited, is_unit):
            if not is_unit:
                raise Everything(f"the statements of {path} run in another order")
            self._effects.whole_units.add(path)
        if edited and basename(path) in _LOADED_UNASKED:
            raise Everything(f"{path} changed outside the bodies of its functions")
        old_names, new_names = ({(each.owner, each.binds) for each in side} for side in (old, new))
        self._check_importers(path, _top_level_names(old) - _top_level_names(new))
        self._check_dropped_imports(path, old, new)
        if any("__future__:annotations" in statement.modules for statement in edited):
            for statement in (each for each in new if each.annotated or each.decorated):
                self._spreading.statement(path, statement)
        for statement in edited:
            self._check_effects(path, statement)
            is_rebound = (statement.owner, statement.binds) in old_names & new_names
            self._spreading.statement(path, statement, edited=not is_rebound)
            if statement.kind == "class" and statement.decorated:
                self._spreading.name(path, "__subclasses__", member=True)

    def _check_importers(self, path: str, removed: set[str]) -> None:
        """A file that still imports a removed name fails to load, and so do all that import it."""
        edited = {edit.path for edit in self._edits}
        for name in removed:
            wanted = f".{module_name(path)}:{name}"
            for other, statement in self._project.statements_mentioning(name):
                imports_it = any(f".{each}".endswith(wanted) for each in statement.modules)
                if imports_it and other not in edited:
                    raise Everything(f"{other} imports {name}, which {path} no longer defines")

    def _check_dropped_imports(self, path: str, old: list[Statement], new: list[Statement]) -> None:
        """A module that is no longer loaded no longer registers, patches or extends anything."""
        before, after = ({one for each in side for one in each.modules} for side in (old, new))
        for imported in before - after:
            module, _, name = imported.partition(":")
            is_a_module = name in self._own_modules or f"{module}.{name}" in self._observed.modules
            dropped = name if is_a_module else module.rpartition(".")[2]
            is_plain = dropped == module and module in sys.stdlib_module_names
            if not dropped or is_plain or self._is_still_imported(dropped, path, after):
                continue
            if dropped not in self._own_modules:
                raise Everything(f"{path} no longer imports {dropped}, and nothing else does")
            self._unload(dropped)

    def _unload(self, module: str) -> None:
        """Treat each statement of the project's module as if it had been removed."""
        for place, function in self._project.functions_mentioning(module):
            if module in function.attributes:
                self._spreading.function(place)
        for path, outline in self._project.outlines.items():
            if module_name(path) != module or path in self._unloaded:
                continue
            self._unloaded.add(path)
            self._check_dropped_imports(path, outline.statements, [])
            for statement in outline.statements:
                if not statement.inert or self._may_register(path, statement):
                    raise Everything(f"{path} is no longer imported, and it runs code on import")
                if statement.kind == "class" and statement.decorated:
                    self._spreading.name(path, "__subclasses__", member=True)

    def _may_register(self, path: str, statement: Statement) -> bool:
        return statement.kind == "class" and self._is_watched(path, statement)

    def _is_still_imported(self, module: str, path: str, its_imports: set[str]) -> bool:
        edited = {edit.path: edit.new or b"" for edit in self._edits}
        imports = set(its_imports)
        for other, statement in self._project.statements_mentioning(module):
            is_kept = other not in edited or module in words_in(edited[other])
            is_kept &= other not in self._unloaded
            if other != path and is_kept and other in self._observed.loaded_before_the_tests:
                imports |= statement.modules
        return any(module in re.split("[.:]", each) for each in imports)

    def _check_effects(self, path: str, statement: Statement) -> None:
        """Raises unless all that an edited statement does can be followed through its names."""
        where = f"{path}:{statement.first_line}"
        for module in statement.modules:
            if not self._is_harmless_to_import(module):
                name = module.replace(":", ".").strip(".")
                raise Everything(f"{where} imports {name}, which the tests did not load before")
        is_test_file = path in self._observed.units or basename(path).startswith("test_")
        if is_test_file and statement.kind in ("def", "class"):
            return
        if is_test_file and not statement.inert and not statement.patches:
            self._effects.whole_units.add(path)
        elif not statement.inert or self._may_register(path, statement):
            raise Everything(f"{where} changed, and it runs code on import")

    def _is_harmless_to_import(self, imported: str) -> bool:
        """A file that the change adds is judged statement by statement."""
        module, _, name = imported.partition(":")
        if module.partition(".")[0] in sys.stdlib_module_names:
            return True
        last = module.rpartition(".")[2]
        if last in self._unloaded_modules or name in self._unloaded_modules:
            return False
        is_own = last in self._own_modules or last in self._added_modules
        return is_own or not module or module in self._observed.modules

    def _is_watched(self, path: str, heading: Statement) -> bool:
        """Whether a base class may act on being extended, as a model's or a plugin's does."""
        mentioned = heading.names | heading.attributes
        if "metaclass" in mentioned and "ABCMeta" not in mentioned:
            return True
        for statement in self._project.outlines.get(path, Outline()).statements:
            if statement.binds & mentioned and any(map(self._is_third_party, statement.modules)):
                return True
        return any(map(self._project.watches_its_subclasses, mentioned))

    def _is_third_party(self, imported: str) -> bool:
        top = imported.partition(":")[0].partition(".")[0]
        return self._project.is_a_library(imported) and top not in sys.stdlib_module_names

    def _compare_function(self, place: Place, old: Function | None, new: Function | None) -> None:
        if old and new and old.body == new.body:
            return
        versions = [version for version in (old, new) if version]
        self._spreading.function(place)
        follow_what_it_leaves(place, old, new, self._project, self._spreading)
        self._follow_callees(place, old or Function(), new or Function())
        # A generator that was made on import is begun by one test and resumed by others.
        if any(version.is_generator for version in versions):
            name = place.name.rpartition(".")[2]
            for path, statement in self._project.statements_mentioning(name):
                if statement.kind == "other":
                    self._spreading.statement(path, statement)

    def _follow_callees(self, place: Place, old: Function, new: Function) -> None:
        """It may begin to call a function that writes shared state, or stop, or pass it more."""
        before, after = old.names | old.attributes, new.names | new.attributes
        for name in before | after:
            for callee in self._project.functions_named(name):
                function = self._project.function(callee)
                if not function or not function.writes or is_special(name):
                    continue
                is_kept = name in before and name in after
                if not is_kept or callee in self._observed.called_along_with([place]):
                    self._spreading.mutations.stores(callee)

    def _compare_docstrings(self, edit: Edit, old: Outline, new: Outline) -> None:
        path = edit.path
        if b">>>" in (edit.old or b"") + (edit.new or b""):
            self._effects.changed_examples.add(path)
        changed = {name for name, _ in old.docstrings.items() ^ new.docstrings.items()}
        for word in _READS_DOCSTRINGS:
            for place, _ in self._project.functions_mentioning(word):
                self.docstring_readers.add(place)
            for other, statement in self._project.statements_mentioning(word):
                is_about_them = other == path or changed & (statement.names | statement.attributes)
                if is_about_them and statement.kind != "import":
                    self._spreading.statement(other, statement)
        # A decorator or a base class may keep the text, as command lines and web frameworks do.
        for statement in old.statements:
            names = {f"{statement.owner}.{name}".lstrip(".") for name in statement.binds}
            if names & changed and self._may_keep_docstring(path, statement):
                self._spreading.statement(path, statement)

    def _may_keep_docstring(self, path: str, definition: Statement) -> bool:
        if definition.kind == "class":
            return not definition.inert or self._is_watched(path, definition)
        return definition.decorated


def _named_tracing(source: bytes) -> frozenset[str]:
    is_possible = any(word.encode() in source for word in _TRACING)
    return _TRACING & words_in(source) if is_possible else frozenset()


def _top_level_names(statements: list[Statement]) -> set[str]:
    defining = (each for each in statements if not each.owner and "__all__" not in each.binds)
    return {name for each in defining for name in each.binds}


def _order(statements: list[Statement], edited: list[Statement], is_unit: bool) -> list[str]:
    """The order of the unedited statements, where it can matter. Tests run in theirs."""
    left_out = {each.digest for each in edited}
    kept = [each for each in statements if each.digest not in left_out]
    counts = Counter((each.owner, each.binds) for each in kept)
    return [
        each.digest
        for each in kept
        if "__all__" not in each.binds
        and (is_unit or each.kind != "def" or each.decorated or counts[each.owner, each.binds] > 1)
    ]
