"""The steps of following a change to Python code, and the outlines that are kept between runs."""

import hashlib
from collections import defaultdict, deque
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import msgspec

from earned.languages.effects import Edit, Effects, Everything, Line, Observed, Place
from earned.languages.python.reach.comparison import Comparison
from earned.languages.python.reach.index import Index
from earned.languages.python.reach.outline import Outline, Statement
from earned.languages.python.reach.project import Project
from earned.languages.python.reach.pyproject import same_test_settings
from earned.languages.python.reach.reading import outline_of
from earned.languages.python.reach.shared_state import PROCESS
from earned.languages.python.reach.spreading import Spreading

_SPARE_OUTLINES = 20
_DECODER = msgspec.msgpack.Decoder(Outline)
_CAN_BLIND_THE_RECORD = (b"set_local_events", b"free_tool_id", b"_earned_trace")


@cache
def _digest_of_the_reader() -> bytes:
    files = sorted(Path(__file__).parent.glob("*.py"))
    return hashlib.blake2b(b"".join(map(Path.read_bytes, files))).digest()


def _key_of(source: bytes) -> bytes:
    """An outline that another release made, and may have read otherwise, is never found."""
    return hashlib.blake2b(source, key=_digest_of_the_reader(), digest_size=16).digest()


class PythonAnalysis:
    def __init__(self, memory: bytes) -> None:
        self._known: dict[bytes, msgspec.Raw] = {}
        with suppress(msgspec.DecodeError):
            self._known = msgspec.msgpack.decode(memory, type=dict[bytes, msgspec.Raw])
        self._used: dict[bytes, Outline] = {}
        self._current: set[bytes] = set()
        self._indexes: deque[Index] = deque(maxlen=2)
        """An audit follows several changes from base, and several from head."""

    def _outline(self, source: bytes | None, like: Outline | None = None) -> Outline:
        key = _key_of(source or b"")
        if key not in self._used and key in self._known:
            with suppress(msgspec.DecodeError):
                self._used[key] = _DECODER.decode(self._known[key])
        if key not in self._used:
            self._known.pop(key, None)
            self._used[key] = outline_of(source or b"", like)
        return self._used[key]

    def _outlines(self, edit: Edit) -> tuple[Outline, Outline]:
        old = self._outline(edit.old)
        return old, self._outline(edit.new, like=old)

    def read_ahead(self, source: bytes) -> None:
        self._outline(source)

    def remembered(self) -> bytes | None:
        if not (new := self._used.keys() - self._known.keys()):
            return None
        with suppress(UnicodeEncodeError):
            encoded = {key: msgspec.Raw(msgspec.msgpack.encode(self._used[key])) for key in new}
            self._known = encoded | self._known
            # A later audit may go back to a version of a file that this one did not need.
            old = [key for key in self._known if key not in self._current and key not in self._used]
            for key in old[_SPARE_OUTLINES:] if self._current else ():
                del self._known[key]
            return msgspec.msgpack.encode(self._known)
        return None

    def follows(self, path: str) -> bool:
        return path.endswith(".py")

    def same_test_settings(self, edit: Edit, only_step: Sequence[str]) -> bool:
        return same_test_settings(edit, only_step)

    def follow(
        self, edits: list[Edit], fed: Collection[Line | Place], observed: Observed
    ) -> Effects:
        outlines = self._index_of(observed)
        edited = {edit.path: self._outlines(edit)[1] for edit in edits}
        project = Project(outlines, edited, observed)
        spreading = Spreading(project, observed, {edit.path for edit in edits})
        comparison = Comparison(edits, project, observed, spreading)
        for edit in edits:
            comparison.compare(edit, *self._outlines(edit))
        comparison.follow_what_functions_leave()
        spreading.lines(each for each in fed if isinstance(each, Line))
        for place in (each for each in fed if isinstance(each, Place)):
            spreading.caches.may_keep(place)
        spreading.lasting.follow_tests()
        return spreading.finish()

    def _index_of(self, observed: Observed) -> Index:
        sources = {path: text for path, text in observed.sources().items() if path.endswith(".py")}
        if known := next((each for each in self._indexes if each.serve_again(sources)), None):
            return known
        for path, source in sources.items():
            if any(word in source for word in _CAN_BLIND_THE_RECORD):
                raise Everything(f"{path} names a tracing API, which could blind the record")
        self._current.update(map(_key_of, sources.values()))
        self._indexes.appendleft(Index(sources, self._outline))
        return self._indexes[0]

    def edited_functions(self, edit: Edit) -> list[str]:
        old, new = (outline.functions for outline in self._outlines(edit))
        return [name for name in new if name in old and old[name].body != new[name].body]

    def moved_lines(self, edit: Edit) -> dict[int, int]:
        successors: dict[str, deque[Statement]] = defaultdict(deque)
        old, new = self._outlines(edit)
        for statement in new.statements:
            successors[statement.digest].append(statement)
        moved: dict[int, int] = {}
        for statement in old.statements:
            if successors[statement.digest]:
                lines = range(statement.first_line, statement.last_line + 1)
                moved |= dict.fromkeys(lines, successors[statement.digest].popleft().first_line)
        return moved

    def has_effects(self, source: bytes, function: str) -> bool:
        found = self._outline(source).functions.get(function)
        return not found or bool(found.effects) or PROCESS in found.writes

    def function_at(self, source: bytes, line: int) -> str | None:
        for name, function in self._outline(source).functions.items():
            if any(first <= line <= last for first, last in function.lines):
                return name
        return None
