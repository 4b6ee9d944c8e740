"""Making only some of a change to the source, to learn which part of it a result depends on."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

from earned.auditing.budget import TimeBudget
from earned.auditing.diff import FileDiff
from earned.auditing.split.mixed import joined
from earned.auditing.split.split import Split
from earned.config.paths import is_code
from earned.git.trees import Entry, Tree

SEARCH_SECONDS = 30
_MOST_PAIRS_OF_STATEMENTS = 400


@dataclass(frozen=True, eq=False)
class Piece:
    """Some lines before and after the change: about one statement, or a whole file."""

    old: str
    new: str


class Pieces:
    """The change to the source, cut up so that each piece can be undone by itself."""

    def __init__(self, split: Split) -> None:
        self._split = split
        self._of_file = {path: cut_up(file) for path, file in split.source.items()}
        self.changed = [piece for path in split.source for piece in self._changed_in(path)]

    def undone_in_head(self, undone: Collection[Piece]) -> Tree:
        return self._undone_in(self._split.head, set(undone), has_new_yardstick=True)

    def undone_in_proof(self, proof: Tree, undone: Collection[Piece]) -> Tree:
        return self._undone_in(proof, set(undone), has_new_yardstick=False)

    def _changed_in(self, path: str) -> list[Piece]:
        pieces = self._of_file[path]
        # A binary file or a new mode shows no difference in the text.
        return [piece for piece in pieces if piece.old != piece.new or len(pieces) == 1]

    def _undone_in(self, tree: Tree, undone: set[Piece], *, has_new_yardstick: bool) -> Tree:
        edits: dict[str, Entry | None] = {}
        for path, file in self._split.source.items():
            pieces = self._of_file[path]
            if undone.isdisjoint(pieces):
                continue
            keeps_a_new_half = has_new_yardstick and path in self._split.yardstick
            if undone.issuperset(self._changed_in(path)) and not keeps_a_new_half:
                edits[path] = file.old_entry
                continue
            text = "".join(piece.old if piece in undone else piece.new for piece in pieces)
            if keeps_a_new_half:
                text = joined(path, source=text, yardstick=self._split.files[path].new)
            entry = file.new_entry or file.old_entry
            assert entry is not None
            edits[path] = tree.store.write_edited(text, entry, file.old_entry, mode=entry.mode)
        return tree.edited(edits)


def fewest(
    pieces: Sequence[Piece], suffice: Callable[[list[Piece]], bool], budget: TimeBudget
) -> list[Piece]:
    """Return some pieces that suffice, given that all do. In time, none of them can be spared."""
    needed = list(pieces)
    size = len(needed)
    while len(needed) > 1:
        size = (min(size, len(needed)) + 1) // 2
        count_before = len(needed)
        for group in _groups(needed, size):
            if budget.is_spent:
                return needed
            rest = [piece for piece in needed if piece not in group]
            if rest and suffice(rest):
                needed = rest
        if size == 1 and len(needed) == count_before:
            break
    return needed


def _groups(pieces: list[Piece], size: int) -> list[set[Piece]]:
    return [set(pieces[start : start + size]) for start in range(0, len(pieces), size)]


def cut_up(file: FileDiff) -> list[Piece]:
    """Return the whole file as pieces, the unchanged stretches among them."""
    if not (file.old and file.new and is_code(file.path) and _differs_in_its_lines(file)):
        return [Piece(file.old, file.new)]
    old, new = _lines(file.old), _lines(file.new)
    changed_old, changed_new = file.line_diff.changed_old, file.line_diff.changed_new
    pieces: list[Piece] = []
    at_old = at_new = 0
    while at_old < len(old) or at_new < len(new):
        start_old, start_new = at_old, at_new
        while at_old + 1 in changed_old:
            at_old += 1
        while at_new + 1 in changed_new:
            at_new += 1
        pieces += _paired(_statements(old[start_old:at_old]), _statements(new[start_new:at_new]))
        if at_old < len(old):
            pieces.append(Piece(old[at_old], old[at_old]))
            at_old, at_new = at_old + 1, at_new + 1
    return pieces


def _differs_in_its_lines(file: FileDiff) -> bool:
    return bool(file.line_diff.changed_old or file.line_diff.changed_new)


def _lines(text: str) -> list[str]:
    return [f"{line}\n" for line in text.removesuffix("\n").split("\n")]


def _statements(lines: list[str]) -> list[str]:
    """Cut before each line that starts with a word, unless it is indented under the last cut."""
    statements: list[list[str]] = []
    depth = 0
    for line in lines:
        start = re.match(r"([ \t]*)\w", line)
        if not statements or (start and len(start[1]) <= depth):
            statements.append([])
            depth = len(line) - len(line.lstrip(" \t"))
        statements[-1].append(line)
    return ["".join(each) for each in statements]


def _paired(old: list[str], new: list[str]) -> Iterator[Piece]:
    """Give each old statement to the new one that is most like it, keeping their order."""
    if not new:
        yield from (Piece(statement, "") for statement in old)
        return
    if len(old) * len(new) > _MOST_PAIRS_OF_STATEMENTS:
        yield Piece("".join(old), "".join(new))
        return
    replaced = [""] * len(new)
    place = 0
    for statement in old:
        likeness = [_likeness(statement, each) for each in new[place:]]
        place += likeness.index(max(likeness))
        replaced[place] += statement
    yield from map(Piece, replaced, new)


def _likeness(one: str, other: str) -> float:
    words, other_words = (set(re.findall(r"\w+", text)) for text in (one, other))
    return len(words & other_words) / (len(words | other_words) or 1)
