"""The project's classes, and how they are related. In doubt, a name means all that have it."""

from __future__ import annotations

import builtins
import collections
import collections.abc
import sys
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING

from earned.languages.effects import Observed, Place
from earned.languages.python.reach.outline import Function, Outline, Statement, qualified

if TYPE_CHECKING:
    from earned.languages.python.reach.project import Project

_HOMES_OF_PLAIN_BASES = (builtins, collections, collections.abc)
_TAKE_NO_MEMBERS = frozenset(
    {*dir(builtins), *collections.__all__, *collections.abc.__all__}
    | {"collections", "abc", "ABC", "ABCMeta", "Generic"}
) - {"namedtuple"}
_READS_ANNOTATIONS = ("__annotations__", "get_type_hints", "get_annotations")


def short_name(place: Place) -> str:
    return place.name.rpartition(".")[2]


def class_of(method: Place) -> Place:
    """Its name is empty for a plain function."""
    return Place(method.path, method.name.rpartition(".")[0])


def _has_a_metaclass(heading: Statement) -> bool:
    return "metaclass" in heading.above and "ABCMeta" not in heading.above


class Classes:
    def __init__(self, project: Project, observed: Observed) -> None:
        self._project = project
        self._observed = observed
        self.heading_of = cache(self._heading_of)
        self.with_ancestors = cache(self._with_ancestors)
        self._lineage_of = cache(self._find_lineage)

    def _heading_of(self, place: Place) -> Statement | None:
        """The `class` statement of a class, by its name such as `Outer.Inner`."""
        owner, _, name = place.name.rpartition(".")
        outline = self._project.outlines.get(place.path) or Outline()
        headings = (each for each in outline.statements if each.kind == "class")
        return next((each for each in headings if each.owner == owner and name in each.binds), None)

    def _named(self, name: str) -> Iterator[tuple[Place, Statement]]:
        for path, statement in self._project.outlines.classes_named(name):
            yield Place(path, qualified(statement.owner, name)), statement

    def _with_ancestors(self, place: Place) -> dict[Place, Statement]:
        """The class, its bases and its metaclass, and theirs, as far as they are the project's."""
        heading = self.heading_of(place)
        found = {place: heading} if heading else {}
        waiting = list(found.items())
        while waiting:
            heir, heading = waiting.pop()
            for name in heading.above:
                bases = dict(self._meant_by(heir.path, name, set()))
                if name in heading.attributes or heading.owner:
                    bases.update(self._named(name))
                waiting += (each for each in bases.items() if each[0] not in found)
                found.update(bases)
        return found

    def _meant_by(
        self, path: str, name: str, seen: set[tuple[str, str]]
    ) -> Iterator[tuple[Place, Statement]]:
        """The classes that a top-level name may stand for, by way of imports and aliases."""
        if (path, name) in seen:
            return
        seen.add((path, name))
        binding = self._project.top_level_binding(path, name)
        if heading := self.heading_of(Place(path, name)):
            yield Place(path, name), heading
        if not binding or any(each.kind == "other" for each in binding):
            yield from self._named(name)
        for statement in binding:
            if statement.kind == "import" and all(
                map(self._project.is_a_library, statement.modules)
            ):
                continue
            sources = self._project.sources_of(path, statement)
            for original in statement.originals:
                for source in sources:
                    yield from self._meant_by(source, original, seen)
                yield from () if sources else self._named(original)

    def ancestors_named(self, names: Iterable[str]) -> dict[Place, Statement]:
        """The same, for all the classes that have one of these names."""
        places = (place for name in names for place, _ in self._named(name))
        return dict(each for place in places for each in self.with_ancestors(place).items())

    def descendants_of(self, place: Place) -> set[Place]:
        return self._lineage_of(place)[0]

    def heirs_of(self, place: Place) -> set[str]:
        """The names of the class and of those that extend it, with their aliases."""
        return self._lineage_of(place)[1]

    def _find_lineage(self, place: Place) -> tuple[set[Place], set[str]]:
        descendants, waiting = set[Place](), [short_name(place)]
        names = set(waiting)
        while waiting:
            name = waiting.pop()
            for path, statement in self._project.statements_mentioning(name):
                taken = statement.above if statement.kind == "class" else statement.originals
                if name not in taken:
                    continue
                if name == short_name(place) and self._means_a_namesake(path, statement, place):
                    continue
                for bound in statement.binds if statement.kind == "class" else ():
                    descendants.add(Place(path, qualified(statement.owner, bound)))
                waiting += statement.binds - names
                names |= statement.binds
        return descendants, names

    def _means_a_namesake(self, path: str, statement: Statement, place: Place) -> bool:
        """Whether it plainly extends or imports another class of the name, such as a library's."""
        name = short_name(place)
        if statement.kind == "import":
            (name,) = statement.binds
        elif statement.owner or name in statement.attributes:
            return False
        meant = dict(self._meant_by(path, name, set()))
        is_known = bool(meant) or self._project.takes_from_a_library(path, name)
        return is_known and place not in meant and self.heading_of(place) is not None

    def family_of(self, place: Place) -> set[Place]:
        return {*self.with_ancestors(place), *self.descendants_of(place)}

    def relatives_of(self, place: Place) -> set[Place]:
        """The classes whose methods an object of this one may have, as by way of a mixin."""
        heirs = (place, *self.descendants_of(place))
        return {each for heir in heirs for each in (heir, *self.with_ancestors(heir))}

    def may_be_taken_from(self, heirs: set[str], code: Function | Statement, name: str) -> bool:
        """False where an attribute only stands as in `Other.rules`, after an unrelated class.

        So it is where a statement only takes it from a module of Python's own.
        """
        pairs = (each.partition(".") for each in code.taken_from_classes)
        holders = {holder for holder, _, attribute in pairs if attribute == name}
        are_known = all(map(self.exists, filter(None, holders)))
        return not (holders and holders.isdisjoint(heirs) and are_known)

    def exists(self, name: str) -> bool:
        return any(self._named(name))

    def is_own(self, place: Place) -> bool:
        """Whether no decorator, and no base from a library, gets to see the class's members.

        Those of a mixin are also seen by whatever it is mixed with.
        """
        if self._observed.extends_a_library(place):
            return False
        family = self.with_ancestors(place)
        for heir, heading in family.items():
            foreign = (
                name
                for name in (heading.names & heading.above) - _TAKE_NO_MEMBERS
                if self._project.takes_from_a_library(heir.path, name)
                or not self._project.top_level_binding(heir.path, name)
            )
            if not heading.inert or any(foreign):
                return False
        return bool(family)

    def overrides_a_built_in(self, place: Place, name: str) -> bool:
        """Whether a base such as `dict` has this member, so that any library may use it."""
        headings = self.with_ancestors(place).values()
        bases = {base for heading in headings for base in heading.above}
        found = (getattr(home, base, None) for base in bases for home in _HOMES_OF_PLAIN_BASES)
        return any(hasattr(base, name) for base in found if base)

    def may_act_on_annotations(self, path: str, owner: str) -> bool:
        """Whether the types of a class's or a module's variables may matter as the code runs."""
        return self._are_annotations_read or (bool(owner) and not self.is_plain(Place(path, owner)))

    @cached_property
    def _are_annotations_read(self) -> bool:
        return any(map(self._project.outlines.is_mentioned, _READS_ANNOTATIONS))

    def is_plain(self, place: Place) -> bool:
        """Whether no decorator, metaclass or library gets to see the class as it is made."""
        is_decorated = any(each.has_a_decorator for each in self.with_ancestors(place).values())
        return self.is_own(place) and not is_decorated and not self.is_watched(place)

    def is_watched(self, place: Place) -> bool:
        """Whether a metaclass, or a hook of one of its bases, sees the class as it is made."""
        return any(self._is_watchful(*each) for each in self.with_ancestors(place).items())

    def may_register(self, path: str, heading: Statement) -> bool:
        """Whether it makes a class whose base may act on being extended, as a model's does."""
        if heading.kind != "class":
            return False
        ancestors = self.ancestors_named(heading.above).items()
        is_watched = _has_a_metaclass(heading) or any(
            self._is_watchful(*each) for each in ancestors
        )
        return is_watched or self.extends_a_third_party(path, heading)

    def extends_a_third_party(self, path: str, heading: Statement) -> bool:
        mentioned = heading.above if heading.kind == "class" else ()
        bindings = (
            each for name in mentioned for each in self._project.top_level_binding(path, name)
        )
        modules = (module for each in bindings for module in each.modules)
        return any(map(self._is_third_party, modules)) and not self._has_idle_bases(path, heading)

    def _has_idle_bases(self, path: str, heading: Statement) -> bool:
        """Whether a class of this file has the same, and no package's code ran as it was made."""
        binding = partial(self._project.top_level_binding, path)
        own = {name for name in heading.above if {each.kind for each in binding(name)} == {"class"}}
        if any(len({each.modules for each in binding(name)}) > 1 for name in heading.above - own):
            return False
        statements = self._project.outlines.get(path, Outline()).statements
        alike = (
            Place(path, qualified(each.owner, min(each.binds)))
            for each in statements
            if each.kind == "class"
            and not each.has_a_decorator
            and heading.above - own <= each.above
        )
        observed = self._observed
        return any(observed.was_seen(each) and not observed.is_registered(each) for each in alike)

    def _is_third_party(self, imported: str) -> bool:
        top = imported.partition(":")[0].partition(".")[0]
        return self._project.is_a_library(imported) and top not in sys.stdlib_module_names

    def _is_watchful(self, place: Place, heading: Statement) -> bool:
        hook = Place(place.path, f"{place.name}.__init_subclass__")
        return _has_a_metaclass(heading) or self._project.function(hook) is not None
