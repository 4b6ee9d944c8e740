"""Questions about the project's code as a whole: what a name stands for, and who calls what."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache, cached_property
from itertools import chain
from posixpath import basename, dirname

from earned.languages.effects import Line, Observed, Place, module_names
from earned.languages.python.reach.classes import Classes, class_of, short_name
from earned.languages.python.reach.index import Index
from earned.languages.python.reach.outline import Function, Outline, Statement, qualified
from earned.languages.python.reach.shared_state import PROCESS

CONSTRUCTORS = ("__init__", "__new__", "__post_init__")


@cache
def module_name(path: str) -> str:
    """The last part of the name by which a file is imported."""
    stem = basename(path).removesuffix(".py")
    return basename(dirname(path)) if stem == "__init__" else stem


def folder_of(module: str) -> str:
    """The folder in which a module, or a package, is found."""
    return dirname(module.removesuffix("/__init__.py"))


def is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def _defines_or_imports(statement: Statement, name: str) -> bool:
    """False where the name may stand for something else, as after `from cache import x as name`."""
    is_imported = statement.kind == "import" and all(
        each.endswith(f":{name}") for each in statement.modules
    )
    return is_imported or statement.kind == "def" or "__all__" in statement.binds


class Project:
    def __init__(self, outlines: Index, edited: Mapping[str, Outline], observed: Observed) -> None:
        """`edited` are the new versions of files, whose functions may use names that are new."""
        self._edited = edited
        self.outlines = outlines
        self.classes = Classes(self, observed)
        self.is_cached = cache(self._is_cached)
        self._files: dict[str, set[str]] = {}
        self._top_level: dict[str, dict[str, list[Statement]]] = {}
        self.functions_named = outlines.functions_named
        self.functions_mentioning = outlines.functions_mentioning
        self.statements_mentioning = outlines.statements_mentioning
        self.statements_binding = outlines.statements_binding
        self.statements_wrapping = outlines.statements_wrapping

    def function(self, place: Place) -> Function | None:
        outline = self.outlines.get(place.path)
        return outline.functions.get(place.name) if outline else None

    def methods_of(self, path: str, owner: str) -> Iterator[tuple[Place, Function]]:
        for name, function in self.outlines.get(path, Outline()).functions.items():
            if name.startswith(f"{owner}."):
                yield Place(path, name), function

    def functions_after(self, place: Place) -> list[Function]:
        """Those that follow it in its file both before and after the change."""
        new = (self._edited.get(place.path) or self.outlines[place.path]).functions
        own = new.get(place.name)
        kept = (each for name, each in new.items() if self.function(Place(place.path, name)))
        return [each for each in kept if own and each.lines > own.lines]

    def statements_at(self, line: Line) -> list[Statement]:
        outline = self.outlines.get(line.path) or Outline()
        return [
            each for each in outline.statements if each.first_line <= line.number <= each.last_line
        ]

    @cached_property
    def modules(self) -> set[str]:
        return {module_name(path) for path in self.outlines}

    def top_level_binding(self, path: str, name: str) -> list[Statement]:
        if path not in self._top_level:
            self._top_level[path] = defaultdict(list)
            for outline in filter(None, (self.outlines.get(path), self._edited.get(path))):
                for statement in outline.statements:
                    for bound in () if statement.owner else statement.binds:
                        self._top_level[path][bound].append(statement)
        return self._top_level[path].get(name, [])

    @cached_property
    def newly_bound(self) -> set[Place]:
        """The names and members that the statements of the edited files bind after the change."""
        return {
            Place(path, qualified(statement.owner, name))
            for path, outline in self._edited.items()
            for statement in outline.statements
            for name in statement.binds
        }

    def binding_seen_by(self, path: str, statement: Statement, name: str) -> list[Statement]:
        """What a name means to a statement: a member of its class, or else a name of its file."""
        outlines = (self.outlines.get(path), self._edited.get(path))
        beside = (each for one in outlines if one and statement.owner for each in one.statements)
        members = [each for each in beside if each.owner == statement.owner and name in each.binds]
        return members or self.top_level_binding(path, name)

    def own_containers(self, path: str, statement: Statement) -> set[str]:
        """What a statement of a class changes in place, where the class made it as a container."""
        own = set()
        for target in statement.touches if statement.owner else ():
            binding = self.binding_seen_by(path, statement, target.partition(".")[0])
            if any(each.owner and each.holds_a_container for each in binding):
                own.add(target)
        return own

    def is_made_on_import(self, path: str, name: str) -> bool:
        """Whether the file knows by this name an object that some call made, here or elsewhere."""
        return any(not each.inert for each in self._assignments_behind(path, name))

    def is_a_module_with(self, path: str, name: str, functions: frozenset[str]) -> bool:
        """Whether the file imports a project's module of this name, which defines any of these."""
        if name not in self.modules or self._assignments_behind(path, name):
            return False
        imported = (self.files_imported(path, each) for each in self.top_level_binding(path, name))
        files = (file for modules in imported for choices in modules for file in choices)
        outlines = (self.outlines.get(file) for file in files if module_name(file) == name)
        return any(each and not functions.isdisjoint(each.functions) for each in outlines)

    def is_an_object(self, path: str, name: str) -> bool:
        """The same, or a function that a decorator may have made an object of."""
        return self.is_made_on_import(path, name) or self._is_a_decorated_function(name)

    def _is_a_decorated_function(self, name: str) -> bool:
        return any(map(self.is_cached, self.functions_named(name)))

    def _is_cached(self, place: Place) -> bool:
        """Whether a decorator may answer in the function's place, with an earlier result."""
        function = self.function(place) or Function()
        return not all(self._only_passes_on(place.path, each) for each in function.decorators)

    def _only_passes_on(self, path: str, decorator: str) -> bool:
        """A name that is imported is taken for any of the project's functions that has it."""
        binding = self.top_level_binding(path, decorator)
        if not binding or self.takes_from_a_library(path, decorator):
            return False
        versions = [function for _, function in self._versions_named(decorator)]
        if not versions or any(each.decorators or not each.only_passes_on for each in versions):
            return False
        everywhere = self.statements_binding(decorator)
        return all(_defines_or_imports(statement, decorator) for _, statement in everywhere)

    def is_a_container(self, path: str, name: str) -> bool:
        return any(each.holds_a_container for each in self._assignments_behind(path, name))

    @cached_property
    def growing_on_lookup(self) -> set[str]:
        """The top-level names of containers to which a mere lookup may add."""
        making = (each for _, each in self.statements_mentioning("defaultdict"))
        return {
            name
            for statement in making
            if statement.holds_a_container and not statement.owner
            for name in statement.binds
        }

    def _assignments_behind(self, path: str, name: str) -> list[Statement]:
        binding = list(self.top_level_binding(path, name))
        for imported in [one for each in binding for one in each.modules]:
            everywhere = self.statements_binding(imported.partition(":")[2])
            binding += [] if self.is_a_library(imported) else [each for _, each in everywhere]
        return [
            each for each in binding if each.kind == "other" and not (each.modules or each.owner)
        ]

    def takes_from_a_library(self, path: str, name: str) -> bool:
        binding = (s for s in self.top_level_binding(path, name) if name not in s.functions)
        return any(self.is_a_library(module) for each in binding for module in each.modules)

    def acts_on_a_library(self, path: str, effects: Iterable[str]) -> bool:
        roots = {effect.partition(".")[0] for effect in effects}
        return any(root == PROCESS or self.takes_from_a_library(path, root) for root in roots)

    def may_hold_state(self, path: str, name: str) -> bool:
        """Whether the file knows an object or a class of the project's by this name."""
        is_own = self.top_level_binding(path, name) and not self.takes_from_a_library(path, name)
        # A decorator may have made any kind of object of a function.
        is_decorated = self._is_a_decorated_function(name)
        return bool(is_own) and (is_decorated or not self.is_a_plain_function(name))

    def imports_it_from_elsewhere(self, importer: str, statement: Statement, path: str) -> bool:
        """Whether an `import` statement plainly does not take its name from this file."""
        (imported,) = statement.modules
        name, sources = imported.partition(":")[2], self.sources_of(importer, statement)
        if path in sources:
            return False
        is_bound_there = any(self.top_level_binding(source, name) for source in sources)
        return is_bound_there or (not statement.level and self.is_a_library(imported))

    def sources_of(self, importer: str, statement: Statement) -> list[str]:
        """The files from which a plain `import` statement may take its name."""
        if statement.kind != "import":
            return []
        (imported,) = statement.modules
        return self._files_named(importer, statement.level, imported.partition(":")[0])

    def files_imported(self, importer: str, statement: Statement) -> list[list[str]]:
        """For each of the project's modules that a statement imports, the files that it may be."""
        found = []
        for imported in statement.modules:
            parts = imported.replace(":", ".").split(".")
            for length in range(1, len(parts) + 1):
                found.append(self._files_named(importer, statement.level, *parts[:length]))
        return list(filter(None, found))

    def _files_named(self, importer: str, level: int, *parts: str) -> list[str]:
        folders = importer.split("/")[:-level] if level else []
        return self._by_dotted_name.get(".".join(filter(None, [*folders, *parts])), [])

    @cached_property
    def _by_dotted_name(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for path in {*self.outlines, *self._edited}:
            for name in module_names(path):
                index[name].append(path)
        return index

    def is_a_library(self, imported: str) -> bool:
        """Whether an entry of a statement's `modules` lies outside the project."""
        top = imported.partition(":")[0].partition(".")[0]
        return bool(top) and top not in self.modules and top not in self._folders

    @cached_property
    def _folders(self) -> set[str]:
        """A package needs no `__init__.py`."""
        return {folder for path in self.outlines for folder in path.split("/")[:-1]}

    def functions_beneath(self, names: Iterable[str]) -> Iterator[tuple[Place, Function]]:
        """The functions of these names, and all that those call by a plain name.

        One that is edited comes in both versions.
        """
        waiting = list(names)
        seen = set(waiting)
        while waiting:
            for place, function in self._versions_named(waiting.pop()):
                yield place, function
                named = function.names - seen
                seen |= named
                waiting += (name for name in named if self.is_a_plain_function(name))

    def _versions_named(self, name: str) -> Iterator[tuple[Place, Function]]:
        for place in self.functions_named(name):
            yield place, self.outlines[place.path].functions[place.name]
        yield from self._new_versions.get(name, ())

    @cached_property
    def _new_versions(self) -> dict[str, list[tuple[Place, Function]]]:
        index = defaultdict(list)
        for path, outline in self._edited.items():
            for name, function in outline.functions.items():
                index[name.rpartition(".")[2]].append((Place(path, name), function))
        return index

    def constructors_named(self, names: Collection[str]) -> Iterator[tuple[Place, Function]]:
        """Those of the classes of these names, and of their ancestors."""
        owners = self.classes.ancestors_named(names)
        for place in (
            Place(path, f"{owner}.{each}") for path, owner in owners for each in CONSTRUCTORS
        ):
            if function := self.function(place):
                yield place, function
        last_names = {*names, *map(short_name, owners)}
        for method in CONSTRUCTORS:
            newer = self._new_versions.get(method, ())
            yield from (each for each in newer if short_name(class_of(each[0])) in last_names)

    def is_a_plain_function(self, name: str) -> bool:
        return any(place.name == name for place, _ in self._versions_named(name))

    def may_be_imported(self, path: str) -> bool:
        """Whether another file has this one's name in an import, in a string or after a dot."""
        module = module_name(path)
        code: list[Function | Statement] = [each for _, each in self.functions_mentioning(module)]
        code += (each for _, each in self.statements_mentioning(module))
        code += self._new_code_in(self._edited.keys() - {path})
        is_exported = any("__all__" in each.binds for _, each in self.statements_binding(module))
        is_exported |= Place(f"{dirname(path)}/__init__.py", module) in self.newly_bound
        return is_exported or any(module in each.attributes for each in code)

    def is_asked_for(self, attribute: str) -> bool:
        """Whether any code has this name, before the change or after it."""
        newer = self._new_code_in(self._edited)
        is_asked_anew = any(attribute in each.attributes for each in newer)
        return is_asked_anew or self.outlines.is_mentioned(attribute)

    def mentions_in_either_version(self, edited_file: str, name: str) -> bool:
        newer = (each.names | each.attributes for each in self._new_code_in([edited_file]))
        return self.outlines.mentions(edited_file, name) or any(name in each for each in newer)

    def is_read(self, name: str) -> bool:
        """Whether any code has this name, other than to bind it."""
        statements = (each for _, each in self.statements_mentioning(name))
        code = chain(statements, self._new_code_in(self._edited))
        is_in_a_function = any(True for _ in self.functions_mentioning(name))
        return is_in_a_function or any(name in each.names | each.attributes for each in code)

    def _new_code_in(self, edited_files: Iterable[str]) -> Iterator[Function | Statement]:
        for path in edited_files:
            yield from self._edited[path].functions.values()
            yield from self._edited[path].statements

    def is_only_imported_plainly(self, module: str) -> bool:
        """Whether the module's last name stands in the code, but in no string."""
        quoted = [each.quoted for _, each in self.functions_mentioning(module)]
        quoted += (each.quoted for _, each in self.statements_mentioning(module))
        return bool(quoted) and not any(module in each for each in quoted)

    def files_mentioning(self, name: str) -> set[str]:
        if name not in self._files:
            in_functions = {place.path for place, _ in self.functions_mentioning(name)}
            self._files[name] = in_functions | {
                path for path, _ in self.statements_mentioning(name)
            }
        return self._files[name]

    def callers_of(self, place: Place, files: Collection[str]) -> Iterator[Place]:
        """At least those in these files that may call it. A special method need not be named."""
        *classes, name = place.name.split(".")
        if classes and is_special(name):
            yield from (caller for caller, _ in self.functions_mentioning(classes[-1], files))
            for each, sibling in self.outlines[place.path].functions.items():
                may_call = name not in CONSTRUCTORS or sibling.calls_unnamed
                if each.startswith(f"{classes[0]}.") and (may_call or name in sibling.attributes):
                    yield Place(place.path, each)
        else:
            yield from self.functions_naming(place, files)

    def functions_naming(
        self, place: Place, files: Collection[str] | None = None
    ) -> Iterator[Place]:
        """A plain name, such as `len`, never stands for a method of that name."""
        owner, _, name = place.name.rpartition(".")
        for user, function in self.functions_mentioning(name, files):
            if not owner or name in function.attributes:
                yield user
