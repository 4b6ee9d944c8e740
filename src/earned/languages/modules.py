"""What a language provides when each of its test files runs with its own copy of every module.

`earned.reach.modules` chooses test files by these answers.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Protocol


@dataclass(frozen=True)
class Confined:
    """What may now behave differently in a module, whose loading does the same as before."""

    chains: frozenset[tuple[str, ...]] = frozenset()
    """For each function, the names of those around it and then its own."""
    exports: frozenset[str] = frozenset()
    namesakes: Counter[str] = field(default_factory=Counter)
    """How many functions of the old module have each name."""

    def is_avoided_by(self, idle: Iterable[str]) -> bool:
        """Whether a run entered none of the functions, given the name of each that it did not.

        A compiler may rename a function, so every one of that name must be accounted for.
        """
        counts = Counter(idle)
        return all(
            any(name and counts[name] >= self.namesakes[name] for name in chain)
            for chain in self.chains
        )


class Modules(Protocol):
    """The modules of a recorded tree, beside those of another. Answers err towards more."""

    def is_module(self, path: str) -> bool: ...

    def is_found_by_name(self, path: str) -> bool:
        """Whether a tool may look for the file in a way that cannot be watched."""

    def is_set_apart(self, path: str, folder: str) -> bool:
        """Whether a tool that looks for such a file applies it only to what is in this folder."""

    def only_describes(self, path: str) -> bool:
        """Whether it is a manifest whose edit changes nothing that a tool acts on."""

    def leaves_something_else(self, path: str) -> bool:
        """Whether the edit may change state that the next test file finds."""

    def holding_code_of(self, path: str) -> Collection[str]:
        """The modules through which a test file may get at this one's code without loading it."""

    def effect_of(self, path: str) -> Confined | None:
        """None if the edit may matter to whatever loads the file."""

    def functions_at(self, path: str, line: int) -> Confined | None:
        """Those around a line of the recorded tree. None if it is in none, or that is unknown."""

    def users_of(self, path: str, exports: Collection[str]) -> Mapping[str, Confined | None]:
        """What changes in each module that uses these exports or passes them on."""

    def naming_lost_exports(self, path: str) -> Collection[str]:
        """The modules that may no longer load, for want of something that this one exported."""

    def may_import(self, path: str, *, is_prose: bool) -> Collection[str]:
        """The files in use whose place in some import may change once this one comes or goes."""

    def may_import_from(self, folder: str) -> Collection[str]:
        """The same for anything in a folder that is new."""

    def with_importers(self, paths: Iterable[str]) -> Collection[str]:
        """These, and the modules in use that load them whenever they are loaded themselves."""

    def using_types_of(self, path: str) -> Collection[str]:
        """The files whose types may depend on its edit, whether they load it or not."""
