"""The outlines of all the files that the tests loaded, and who mentions each name."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from posixpath import basename, dirname

from earned.languages.effects import Everything, Line, Place
from earned.languages.python.reach.outline import Function, Outline, Statement, qualified
from earned.languages.python.reach.shared_state import PROCESS

_PLAIN_METACLASSES = frozenset({"ABCMeta"})
_PLAIN_BASES = frozenset({"object", "ABC", "Exception"})
_READS_ANNOTATIONS = ("__annotations__", "get_type_hints", "get_annotations")


@cache
def module_name(path: str) -> str:
    """The last part of the name by which a file is imported."""
    stem = basename(path).removesuffix(".py")
    return basename(dirname(path)) if stem == "__init__" else stem


def is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


class Project:
    def __init__(self, outlines: Mapping[str, Outline], edited: Mapping[str, Outline]) -> None:
        """`edited` are the new versions of files, whose functions may use names that are new."""
        self._edited = edited
        self.outlines = outlines
        self._files: dict[str, set[str]] = {}
        for path, outline in outlines.items():
            if not outline.parsed:
                raise Everything(f"{path} could not be parsed")

    def function(self, place: Place) -> Function | None:
        outline = self.outlines.get(place.path)
        return outline.functions.get(place.name) if outline else None

    def functions(self) -> Iterator[tuple[Place, Function]]:
        for path, outline in self.outlines.items():
            for name, function in outline.functions.items():
                yield Place(path, name), function

    def statements(self) -> Iterator[tuple[str, Statement]]:
        for path, outline in self.outlines.items():
            for statement in outline.statements:
                yield path, statement

    def statements_at(self, line: Line) -> list[Statement]:
        outline = self.outlines.get(line.path) or Outline()
        return [
            each for each in outline.statements if each.first_line <= line.number <= each.last_line
        ]

    def heading_of(self, path: str, name: str) -> Statement | None:
        """The `class` statement of a class, by its name such as `Outer.Inner`."""
        return self._headings.get((path, name))

    @cached_property
    def _headings(self) -> dict[tuple[str, str], Statement]:
        return {
            (path, qualified(statement.owner, name)): statement
            for path, statement in self.statements()
            if statement.kind == "class"
            for name in statement.binds
        }

    @cached_property
    def _functions_by_mention(self) -> dict[str, list[tuple[Place, Function]]]:
        index = defaultdict(list)
        for entry in self.functions():
            for name in entry[1].names | entry[1].attributes:
                index[name].append(entry)
        return index

    @cached_property
    def _statements_by_mention(self) -> dict[str, list[tuple[str, Statement]]]:
        index = defaultdict(list)
        for entry in self.statements():
            for name in entry[1].names | entry[1].attributes:
                index[name].append(entry)
        return index

    @cached_property
    def _functions_by_name(self) -> dict[str, list[Place]]:
        index = defaultdict(list)
        for place, _ in self.functions():
            index[place.name.rpartition(".")[2]].append(place)
        return index

    @cached_property
    def _statements_by_binding(self) -> dict[str, list[tuple[str, Statement]]]:
        index = defaultdict(list)
        for entry in self.statements():
            for name in entry[1].binds:
                index[name].append(entry)
        return index

    @cached_property
    def modules(self) -> set[str]:
        return {module_name(path) for path in self.outlines}

    def statements_binding(self, name: str) -> list[tuple[str, Statement]]:
        return self._statements_by_binding.get(name, [])

    def top_level_binding(self, path: str, name: str) -> list[Statement]:
        return self._top_level.get((path, name), [])

    @cached_property
    def _top_level(self) -> dict[tuple[str, str], list[Statement]]:
        index = defaultdict(list)
        newer = ((path, each) for path, new in self._edited.items() for each in new.statements)
        for path, statement in (*self.statements(), *newer):
            for name in () if statement.owner else statement.binds:
                index[path, name].append(statement)
        return index

    def is_made_on_import(self, path: str, name: str) -> bool:
        """Whether the file knows by this name an object that some call made, here or elsewhere."""
        binding = list(self.top_level_binding(path, name))
        for imported in [one for each in binding for one in each.modules]:
            everywhere = self.statements_binding(imported.partition(":")[2])
            binding += [] if self.is_a_library(imported) else [each for _, each in everywhere]
        made = (each for each in binding if each.kind == "other" and not each.modules)
        return any(not each.inert and not each.owner for each in made)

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
        functions = map(self.function, self.functions_named(name))
        is_decorated = any(each.is_cached for each in functions if each)
        return bool(is_own) and (is_decorated or not self.is_a_plain_function(name))

    def imports_it_from_elsewhere(self, statement: Statement, path: str) -> bool:
        """Whether an `import` statement plainly does not take its name from this file."""
        (imported,) = statement.modules
        module, _, name = imported.partition(":")
        source = module.rpartition(".")[2]
        if source == module_name(path):
            return False
        return self.is_a_library(imported) or (source, name) in self._bound_in_modules

    @cached_property
    def _bound_in_modules(self) -> set[tuple[str, str]]:
        return {
            (module_name(path), name) for path, each in self.statements() for name in each.binds
        }

    def may_act_on_annotations(self, path: str, owner: str) -> bool:
        """Whether the types of a class's or a module's variables may matter as the code runs."""
        if any(map(self.files_mentioning, _READS_ANNOTATIONS)):
            return True
        heading = self.heading_of(path, owner) if owner else None
        return bool(owner) and (heading is None or not self._is_plain(path, heading, set()))

    def _is_plain(self, path: str, heading: Statement, seen: set[str]) -> bool:
        """Whether no decorator, metaclass or library gets to see the class as it is made."""
        if not heading.inert or heading.attributes:
            return False
        for base in heading.names - seen - _PLAIN_BASES:
            seen.add(base)
            classes = [each for each in self.statements_binding(base) if each[1].kind == "class"]
            if not classes or self.takes_from_a_library(path, base):
                return False
            if self.watches_its_subclasses(base) or not all(
                self._is_plain(*each, seen) for each in classes
            ):
                return False
        return True

    def is_a_library(self, imported: str) -> bool:
        """Whether an entry of a statement's `modules` lies outside the project."""
        top = imported.partition(":")[0].partition(".")[0]
        return bool(top) and top not in self.modules and top not in self._folders

    @cached_property
    def _folders(self) -> set[str]:
        """A package needs no `__init__.py`."""
        return {folder for path in self.outlines for folder in path.split("/")[:-1]}

    def functions_mentioning(self, name: str) -> list[tuple[Place, Function]]:
        return self._functions_by_mention.get(name, [])

    def statements_mentioning(self, name: str) -> list[tuple[str, Statement]]:
        return self._statements_by_mention.get(name, [])

    def functions_named(self, name: str) -> list[Place]:
        return self._functions_by_name.get(name, [])

    def functions_beneath(self, names: Iterable[str]) -> Iterator[Place]:
        """The functions of these names, and all that those call by a plain name."""
        waiting = list(names)
        seen = set(waiting)
        while waiting:
            for place in self.functions_named(waiting.pop()):
                yield place
                named = self.outlines[place.path].functions[place.name].names - seen
                seen |= named
                waiting += (name for name in named if self.is_a_plain_function(name))

    def is_a_plain_function(self, name: str) -> bool:
        return any(place.name == name for place in self.functions_named(name))

    def files_mentioning(self, name: str) -> set[str]:
        if name not in self._files:
            in_functions = {place.path for place, _ in self.functions_mentioning(name)}
            self._files[name] = in_functions | {
                path for path, _ in self.statements_mentioning(name)
            }
        return self._files[name]

    def callers_of(self, place: Place) -> Iterator[Place]:
        """The functions that may call it. A special method is called without being named."""
        *classes, name = place.name.split(".")
        if classes and is_special(name):
            yield from (caller for caller, _ in self.functions_mentioning(classes[-1]))
            siblings = self.outlines[place.path].functions
            yield from (Place(place.path, each) for each in siblings if each.startswith(classes[0]))
        else:
            yield from self.functions_naming(place)

    def functions_naming(self, place: Place) -> Iterator[Place]:
        """A plain name, such as `len`, never stands for a method of that name."""
        owner, _, name = place.name.rpartition(".")
        for user, function in self.functions_mentioning(name):
            if not owner or name in function.attributes:
                yield user

    def watches_its_subclasses(self, name: str, seen: frozenset[str] = frozenset()) -> bool:
        """Whether a project's class of this name may run code for each class that extends it."""
        for (path, full_name), heading in self._headings.items():
            if full_name.rpartition(".")[2] != name or name in seen:
                continue
            mentioned = heading.names | heading.attributes
            if "metaclass" in mentioned and _PLAIN_METACLASSES.isdisjoint(mentioned):
                return True
            if f"{full_name}.__init_subclass__" in self.outlines[path].functions:
                return True
            if any(self.watches_its_subclasses(base, seen | {name}) for base in mentioned):
                return True
        return False
