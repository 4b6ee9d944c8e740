"""A session's files. They are in the cache, out of reach of an edit to the repository."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

import msgspec

from earned.files import entries, remove, stamp, write_file, write_json
from earned.git.repository import Repository
from earned.git.trees import TreeStore
from earned.model.finding import digest
from earned.model.report import Report

Row = TypeVar("Row", bound=msgspec.Struct)

_LOCK_SECONDS = 20
_KEPT_SECONDS = 30 * 86_400


class Snapshot(NamedTuple):
    tree: str
    commit: str | None


class Start(msgspec.Struct, kw_only=True):
    """The checkout as the agent found it."""

    v: int = 1
    tree: str
    commit: str | None
    tips: dict[str, str]
    """Every branch and tag, by its short name."""
    last_move: str
    """The newest line of HEAD's reflog."""


class Job(msgspec.Struct, frozen=True, kw_only=True):
    """An audit that is wanted."""

    v: int = 1
    base_tree: str
    base_commit: str | None
    head_tree: str
    host: str

    @property
    def is_empty(self) -> bool:
        return self.base_tree == self.head_tree


class Result(msgspec.Struct, kw_only=True):
    """The latest audit to finish: a report, or the reason for having none."""

    v: int = 1
    job: Job
    report: Report | None = None
    strict: tuple[str, ...] = ()
    """`[hooks] block`, from the config that judged the change."""
    error: str = ""
    failing: tuple[str, ...] = ()
    """The tests that fail, and neither by chance nor for want of something on this machine."""
    first_failure: str = ""
    correction: str = ""
    """Why this audit replaces a quick one of the same job."""

    def is_news(self, state: "State") -> bool:
        return self.job != state.judged and not self.job.is_empty


class Turns(msgspec.Struct):
    """The turns that added tests."""

    trees: list[str] = []
    tests: set[str] = set()


class LastStop(msgspec.Struct):
    routes: list[str] = []
    snapshot: Snapshot | None = None
    answered: float = 0
    block: str = ""


class State(msgspec.Struct, kw_only=True):
    """What has been said so far."""

    v: int = 1
    settled: Snapshot | None = None
    """The snapshot about which there is nothing more to say."""
    caveat: str = ""
    """A gap in this session's audits that the person has yet to hear of."""
    blocks: dict[str, int] = {}
    """How often each finding has sent the agent back."""
    blocks_in_a_row: int = 0
    told: set[str] = set()
    """The standing findings that the person has heard of."""
    noted: set[str] = set()
    """The findings that the agent has heard of in the middle of a turn."""
    judged: Job | None = None
    """The last audit that the end of a turn acted on."""
    passing_tree: str = ""
    """A tree that is known to have no failing test, so that no claim about it can be false."""
    has_red_tests: bool = False
    summed_up: str = ""
    """The last tree whose state the person was told in a line."""
    wants_the_task: bool = False
    """A challenger is configured, so the person's prompts are kept for it."""
    last_stop: LastStop = msgspec.field(default_factory=LastStop)


class Slot(Generic[Row]):
    """One value in one file."""

    def __init__(self, path: Path, kind: type[Row]) -> None:
        self.path = path
        self._kind = kind

    # The standard codec copes with file names that are not valid Unicode; msgspec's does not.
    def read(self) -> Row | None:
        try:
            return msgspec.convert(json.loads(self.path.read_bytes()), self._kind)
        except (FileNotFoundError, ValueError, msgspec.ValidationError):
            return None

    def write(self, value: Row) -> None:
        write_json(self.path, value)


class Session:
    def __init__(self, repository: Repository, key: str) -> None:
        self.repository = repository
        self.key = key
        self.folder = repository.cache_dir / "sessions" / key
        self.start = Slot(self.folder / "start.json", Start)
        self.state = Slot(self.folder / "state.json", State)
        self.job = Slot(self.folder / "job.json", Job)
        self.result = Slot(self.folder / "result.json", Result)
        self.turns = Slot(self.folder / "turns.json", Turns)
        self.claim = self.folder / "claim"
        """The agent's latest claim, for a host that sends its replies in an event of their own."""
        self._prompt = self.folder / "prompt"
        self._places = self.folder / "places"
        self._between_turns = self.folder / "resting"
        self.pack = repository.cache_dir / "objects" / "pack" / f"session-{key}"
        """The stem of the files that keep the starting tree."""

    @staticmethod
    def key_of(host: str, id: str) -> str:
        return digest(host, id)[:16]

    @cached_property
    def store(self) -> TreeStore:
        return TreeStore(self.repository)

    @property
    def is_between_turns(self) -> bool:
        """What changes then is the person's doing. An interrupted turn has not ended."""
        return self._between_turns.exists()

    def note_turn_ended(self) -> None:
        self._between_turns.touch()

    def note_turn_began(self) -> None:
        self._between_turns.unlink(missing_ok=True)

    def note_prompt(self, task: str) -> None:
        """Mark the start of a turn. The prompt that sends an agent back starts none."""
        if self.is_between_turns:
            write_file(self._prompt, task.encode(errors="replace"))

    def task(self) -> str:
        return self._prompt.read_text("utf-8") if self._prompt.exists() else ""

    @property
    def turn_id(self) -> str:
        return stamp(self._prompt)

    @property
    def turn_began_at(self) -> float:
        """When the person last prompted, or else when the session started."""
        marks = [path for path in (self._prompt, self.start.path) if path.exists()]
        return marks[0].stat().st_mtime if marks else time.time()

    def other_places(self) -> list[str]:
        """Return the other worktrees that this session has worked in."""
        return [os.fsdecode(Path(entry).read_bytes()) for entry in entries(self._places)]

    def add_place(self, root: Path) -> None:
        write_file(self._places / digest(str(root))[:16], os.fsencode(root))

    @contextmanager
    def changing(self) -> Iterator[State]:
        """The state, locked and then saved, since a host may fire one event twice at once."""
        from filelock import FileLock

        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / "lock", timeout=_LOCK_SECONDS):
            state = self.state.read() or State()
            yield state
            self.state.write(state)

    def forget_old_ones(self) -> None:
        for entry in entries(self.folder.parent):
            if entry.is_dir() and time.time() - entry.stat().st_mtime > _KEPT_SECONDS:
                old = Session(self.repository, entry.name)
                for path in (old.folder, *old.pack.parent.glob(f"{old.pack.name}-*")):
                    remove(path)
