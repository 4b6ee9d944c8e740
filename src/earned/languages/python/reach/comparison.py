"""What differs between two versions of a file, and whether that can be followed at all."""

import sys
import warnings
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from operator import itemgetter
from posixpath import basename

from earned.languages.effects import Edit, Everything, Observed, Place
from earned.languages.python.reach.annotations import Annotations, retyped
from earned.languages.python.reach.classes import short_name
from earned.languages.python.reach.docstrings import Docstrings
from earned.languages.python.reach.edited_statements import follow_what_it_runs
from earned.languages.python.reach.imports import Imports
from earned.languages.python.reach.leftovers import Leftovers
from earned.languages.python.reach.mentions import words_in
from earned.languages.python.reach.outline import ONLY_A_TYPE, Function, Outline, Statement
from earned.languages.python.reach.project import Project, folder_of, is_special, module_name
from earned.languages.python.reach.shared_fixtures import is_a_plain_fixture, may_act_on_any_test
from earned.languages.python.reach.spreading import Spreading

_CONFTEST = "conftest.py"
_LOADED_UNASKED = (_CONFTEST, "sitecustomize.py", "usercustomize.py")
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
        self._imports = Imports(edits, project, observed, spreading)
        self._edited_functions: list[tuple[Place, Function | None, Function | None]] = []
        self._edited_tests: set[Place] = set()
        self._calls_on_import = False
        self._docstrings = Docstrings(project, observed, spreading)
        self._annotations = Annotations(project, observed, spreading)

    def compare(self, edit: Edit, old: Outline, new: Outline) -> None:
        path = edit.path
        self._effects.growing_units.add(path)
        if edit.old is None or edit.new is None:
            self._compare_presence(edit)
            if self._is_unused(edit):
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
        self._docstrings.compare(edit, old, new)
        self._see_that_it_compiles(edit, is_edited_elsewhere=old.never_run != new.never_run)

    def _see_that_it_compiles(self, edit: Edit, *, is_edited_elsewhere: bool) -> None:
        """A stray `await`, or syntax too new for the project's Python, stops the whole file."""
        edited = [place for place in self._spreading.edited_functions if place.path == edit.path]
        if not (edited or is_edited_elsewhere):
            return
        if not any(map(self._observed.count_callers, edited)):
            self._effects.reloaded.add(edit.path)
        # Each child may compile it anew, and print the warning where a test expects silence.
        if self._observed.has_children and _compiles_with_a_warning(edit.new or b""):
            self._effects.reloaded.add(edit.path)
            self._effects.acting_on_load.add(edit.path)

    def _is_unused(self, edit: Edit) -> bool:
        """Whether nothing would load a file that is added or removed, as with a new script."""
        path, module = edit.path, module_name(edit.path)
        if path in self._project.outlines or "test" in module:
            return False
        if edit.new is None:
            return True
        is_listed = self._observed.listed(folder_of(path)) or self._observed.is_fetched(module)
        return not (is_listed or self._project.may_be_imported(path))

    def _compare_presence(self, edit: Edit) -> None:
        path, module = edit.path, module_name(edit.path)
        # It makes a package of the files beside it, which are then found under other names.
        is_among_others = basename(path) == "__init__.py" and self._has_neighbours(path)
        if basename(path) in (*_LOADED_UNASKED, "__main__.py") or is_among_others:
            raise Everything(f"{path} was added or removed")
        in_package = f"{folder_of(path)}/__init__.py" in self._project.outlines
        is_taken = module in sys.stdlib_module_names or module in self._observed.modules
        if edit.old is None and is_taken and not in_package:
            raise Everything(f"{path} may shadow the module `{module}`")
        self._spreading.module(path)
        # Had any of those who have its name meant this file, it would have been loaded.
        if edit.new is None and path not in self._project.outlines:
            return
        for other, statement in self._project.statements_mentioning(module):
            self._spreading.statements.changed(other, statement)
        for place, _ in self._project.functions_mentioning(module):
            self._spreading.function(place)

    def _has_neighbours(self, path: str) -> bool:
        """Whether its folder holds a file that both trees have."""
        folder = path.removesuffix("__init__.py")
        gone = {edit.path for edit in self._edits if edit.new is None}
        return any(each.startswith(folder) and each not in gone for each in self._observed.files)

    def _compare_statements(self, path: str, old: list[Statement], new: list[Statement]) -> None:
        old, new = _without_repeated_imports(old), _without_repeated_imports(new)
        before, after = (Counter(each.digest for each in side) for side in (old, new))
        edited = [each for each in (*old, *new) if before[each.digest] != after[each.digest]]
        is_unit = path in self._observed.units
        unmatched = _top_level_classes(old) ^ _top_level_classes(new)
        self._spreading.unmatched_classes.update(Place(path, name) for name in unmatched)
        only_retyped = retyped(old, new)
        order = partial(_order, edited=edited, only_retyped=only_retyped, is_unit=is_unit)
        if order(old) != order(new):
            self._follow_another_order(path, old, new, order)
        for owner in () if is_unit else _owners_in_another_order(old, new):
            if owner:
                self._spreading.members.reordered(Place(path, owner))
            else:
                self._spreading.names.reordered(path)
        if edited and basename(path) in _LOADED_UNASKED:
            self._compare_shared_statements(path, old, edited)
        old_names, new_names = (set(map(_what_it_defines, side)) for side in (old, new))
        self._imports.check_importers(path, _top_level_names(old) - _top_level_names(new))
        self._imports.check_dropped(path, old, new)
        self._imports.note_other_modules(path, old, new)
        if any("__future__:annotations" in statement.modules for statement in edited):
            for statement in (each for each in new if each.annotated or each.decorated):
                self._spreading.statements.changed(path, statement)
        for statement in edited:
            if statement.untyped in only_retyped and self._annotations.follow(path, statement):
                continue
            self._imports.check_edited(path, statement, old)
            if not (basename(path) == _CONFTEST and is_a_plain_fixture(statement)):
                follow_what_it_runs(path, statement, self._project, self._spreading)
            self._calls_on_import |= bool(statement.calls) and not self._spreading.is_a_unit(path)
            if is_unit:
                self._edited_tests.update(Place(path, name) for name in statement.functions)
            is_rebound = (
                _what_it_defines(statement) in old_names
                and _what_it_defines(statement) in new_names
            )
            self._spreading.statements.changed(path, statement, edited=not is_rebound)
            if statement.kind == "class" and statement.decorated:
                self._follow_heir(path, statement)

    def _follow_heir(self, path: str, heading: Statement) -> None:
        """Its bases list it from the moment that it is loaded, even in a file of tests."""
        bases = self._project.classes.ancestors_named(heading.above)
        for home in {path, *(base.path for base in bases)}:
            self._spreading.names.member_changed(home, "__subclasses__")
        for base in bases:
            self._spreading.objects.follow_registries(base)

    def _compare_shared_statements(
        self, path: str, old: list[Statement], edited: list[Statement]
    ) -> None:
        for statement in edited:
            # With another scope or more parameters, its tests may leave something else for others.
            is_an_old_fixture = is_a_plain_fixture(statement) and statement in old
            is_wide = is_an_old_fixture or may_act_on_any_test(statement, self._project)
            if is_wide or basename(path) != _CONFTEST:
                where = f"{path}:{statement.first_line}"
                raise Everything(f"{where} changed, and it may act on any test")
            # It may take the place of a fixture that a plugin asks for, also by `name="…"`.
            self._effects.fixtures |= statement.binds | statement.quoted

    def _follow_another_order(
        self,
        path: str,
        old: list[Statement],
        new: list[Statement],
        order: Callable[[list[Statement]], list[str]],
    ) -> None:
        if path in self._observed.units:
            self._effects.whole_units.add(path)
            return
        # A comparison shows all that comes of it, unless a library meets another order too.
        before, after = ([s for s in side if s.modules or not s.inert] for side in (old, new))
        is_same_for_libraries = order(before) == order(after)
        if not (is_same_for_libraries and self._spreading.lasting.takes_over(path)):
            raise Everything(f"the statements of {path} run in another order")
        self._effects.reloaded.add(path)
        self._effects.acting_on_load.add(path)
        # Python lists a class's heirs in the order in which they were made.
        if any(each.kind == "class" and each.decorated for each in new):
            self._spreading.names.member_changed(path, "__subclasses__")

    def _compare_function(self, place: Place, old: Function | None, new: Function | None) -> None:
        if old and new and old.body == new.body:
            return
        versions = [version for version in (old, new) if version]
        self._spreading.function(place)
        self._spreading.edited_functions.add(place)
        self._edited_functions.append((place, old, new))
        if place.path in self._observed.units:
            self._edited_tests.add(place)
        if any(version.is_generator for version in versions):
            self._spreading.caches.follow_generators(place)

    def follow_what_functions_leave(self) -> None:
        """Call this once all the files are compared, and it is known what may run on import."""
        leftovers = Leftovers(self._project, self._observed, self._spreading)
        places = self._spreading.edited_functions
        on_import = self._calls_on_import or self._observed.called_along_with(
            places, on_import=True
        )
        if on_import:
            self._spreading.lasting.follow_imports()
        agenda = self._spreading.agenda
        for test in self._edited_tests:
            if short_name(test).startswith("test"):
                self._effects.edited_tests.add(test)
            follow = partial(leftovers.follow_what_a_test_entered, test)
            agenda.after_imports(partial(agenda.guess, follow))
        for edit in self._edited_functions:
            if not on_import and self._stays_out_of_use(edit[0]):
                continue
            if on_import:
                leftovers.follow(*edit)
            else:
                agenda.after_imports(partial(leftovers.follow, *edit))

    def _stays_out_of_use(self, place: Place) -> bool:
        """Whether it is an old function that no test enters, and that no edited one names."""
        name = short_name(place)
        is_old = self._project.function(place) and not is_special(name)
        if not is_old or self._spreading.is_a_unit(place.path):
            return False
        return self._observed.is_never_entered(place) and name not in self._named_by_edits

    @cached_property
    def _named_by_edits(self) -> set[str]:
        newer = (new for _, _, new in self._edited_functions if new)
        return {name for each in newer for name in each.names | each.attributes}


@lru_cache(maxsize=32)
def _compiles_with_a_warning(source: bytes) -> bool:
    """An audit asks about the same file in each of its selections."""
    with warnings.catch_warnings(record=True) as given, suppress(SyntaxError, RecursionError):
        warnings.simplefilter("always")
        compile(source, "<edited>", "exec", dont_inherit=True)
    return bool(given)


def _named_tracing(source: bytes) -> frozenset[str]:
    is_possible = any(word.encode() in source for word in _TRACING)
    return _TRACING & words_in(source) if is_possible else frozenset()


def _without_repeated_imports(statements: list[Statement]) -> list[Statement]:
    """Leave out each import that gives a name what the name's last statement already gave it."""
    kept, latest = [], dict[tuple[str, str], str]()
    for statement in statements:
        keys = [(statement.owner, name) for name in statement.binds]
        is_repeated = (
            all(latest.get(key) == statement.digest for key in keys) and "*" not in statement.binds
        )
        if statement.kind != "import" or not is_repeated:
            kept.append(statement)
        latest |= dict.fromkeys(keys, statement.digest)
    return kept


def _what_it_defines(statement: Statement) -> tuple[str, frozenset[str], bool]:
    return statement.owner, statement.binds, statement.is_abstract


def _owners_in_another_order(old: list[Statement], new: list[Statement]) -> set[str]:
    """The classes, and as empty text the module, in which functions have changed places."""
    before, after = (
        dict.fromkeys((each.owner, each.binds) for each in side if each.kind == "def")
        for side in (old, new)
    )
    # Sorting by the owner keeps the order within each.
    kept = (
        sorted((each for each in one if each in other), key=itemgetter(0))
        for one, other in ((before, after), (after, before))
    )
    return {one[0] for one, other in zip(*kept, strict=True) if one != other}


def _top_level_names(statements: list[Statement]) -> set[str]:
    defining = (each for each in statements if not each.owner and "__all__" not in each.binds)
    return {name for each in defining for name in each.binds}


def _top_level_classes(statements: list[Statement]) -> set[str]:
    return _top_level_names([each for each in statements if each.kind == "class"])


def _order(
    statements: list[Statement], edited: list[Statement], only_retyped: set[str], is_unit: bool
) -> list[str]:
    """The order of the unedited statements, where it can matter. Tests run in theirs.

    One that only has other types counts as unedited.
    """
    lasting = only_retyped - {ONLY_A_TYPE}
    aliases = {each.digest: each.untyped for each in edited if each.untyped in lasting}
    left_out = {each.digest for each in edited} - aliases.keys()
    kept = [each for each in statements if each.digest not in left_out]
    counts = Counter((each.owner, each.binds) for each in kept)
    return [
        aliases.get(each.digest, each.digest)
        for each in kept
        if "__all__" not in each.binds
        and (is_unit or each.kind != "def" or each.decorated or counts[each.owner, each.binds] > 1)
    ]
