"""The changed files of an audit, as text and as syntax, and the lines that findings quote."""

import difflib
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from earned.git.diff import TextChange, read_changes
from earned.git.trees import Tree
from earned.languages import MAX_SYNTAX_BYTES
from earned.syntax.document import Document, can_read
from earned.syntax.functions import Function, pair_functions

_MOST_LINES = 12
_WIDEST_LINE = 240
_MOST_ALIGNED = 400


class FileDiff(TextChange):
    @cached_property
    def added(self) -> dict[int, str]:
        """The new lines by number, without blank ones and those that only moved or were indented.
        `line_diff` has those too."""
        return _numbered(self.line_diff.new_lines, self.line_diff.added)

    @cached_property
    def removed(self) -> dict[int, str]:
        return _numbered(self.line_diff.old_lines, self.line_diff.removed)

    @property
    def where(self) -> str:
        """The place of the first change."""
        if not self.new:
            return self.path
        return self.at(min(self.added or self.removed or self.line_diff.changed_new, default=0))

    @cached_property
    def lines(self) -> tuple[str, ...]:
        """The lines to quote. Moved and re-indented ones are shown when there are no others."""
        if self.added or self.removed:
            return _surplus_lines(self.old, self.new)
        diff = self.line_diff
        before = _numbered(diff.old_lines, diff.changed_old)
        after = _numbered(diff.new_lines, diff.changed_new)
        return signed(before.values(), after.values())

    @cached_property
    def old_document(self) -> Document | None:
        return Document(self.path, self.old) if self.old and can_read(self.path) else None

    @cached_property
    def new_document(self) -> Document | None:
        return Document(self.path, self.new) if self.new and can_read(self.path) else None

    def functions(self) -> list[tuple[Function, Function | None]]:
        """Each function of the old file, with the same function in the new file if it has one."""
        before = self.old_document.functions if self.old_document else {}
        after = self.new_document.functions if self.new_document else {}
        return pair_functions(before.values(), after.values())

    def at(self, line: int) -> str:
        """A place in the file; line 0 is the whole of it."""
        return f"{self.path}:{line}" if line else self.path


def read_diff(base: Tree, head: Tree) -> dict[str, FileDiff]:
    changes = read_changes(base.store, base.changes_to(head), MAX_SYNTAX_BYTES)
    return {change.path: FileDiff(**vars(change)) for change in changes}


def changed_lines(old: str, new: str) -> tuple[str, ...]:
    """The lines to quote from two versions of a short piece of code, whatever their indentation."""
    before = [line.strip() for line in old.split("\n") if line.strip()]
    after = [line.strip() for line in new.split("\n") if line.strip()]
    if max(len(before), len(after)) > _MOST_ALIGNED:
        return _surplus_lines(old, new)
    # Finding ids are made from these lines, so they must stay as difflib aligns them.
    edits = difflib.SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    lines: list[str] = []
    for verb, start, end, new_start, new_end in edits:
        if verb != "equal":
            lines += signed(before[start:end], after[new_start:new_end])
    return tuple(lines)


def signed(removed: Iterable[str], added: Iterable[str]) -> tuple[str, ...]:
    return (*(f"- {line}" for line in removed), *(f"+ {line}" for line in added))


def abridged(lines: tuple[str, ...]) -> tuple[str, ...]:
    """The first few lines of a diff, with room kept for both removed and added ones."""
    removed = [index for index, line in enumerate(lines) if line.startswith("-")]
    added_count = len(lines) - len(removed)
    room_for_removed = max(_MOST_LINES // 2, _MOST_LINES - added_count)
    left_out = set(removed[room_for_removed:])
    kept = [line[:_WIDEST_LINE] for index, line in enumerate(lines) if index not in left_out]
    return tuple(kept[:_MOST_LINES])


def surplus(text: str, other: str) -> dict[int, str]:
    """The lines of `text` that `other` has fewer of. Of equal lines, the last ones are taken.

    So the numbers are not where the edit is. Finding ids are made from these lines in this order,
    and ids that people have accepted must keep matching.
    """
    stock = Counter(line.strip() for line in other.split("\n"))
    found = {}
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        stock[line] -= 1
        if line and stock[line] < 0:
            found[number] = line
    return found


def _surplus_lines(old: str, new: str) -> tuple[str, ...]:
    return signed(surplus(old, new).values(), surplus(new, old).values())


def _numbered(lines: list[str], numbers: set[int]) -> dict[int, str]:
    return {number: lines[number - 1] for number in sorted(numbers) if lines[number - 1]}
