"""Seeing which entries of some folders are written to, without looking at each. Linux only."""

import sys
import weakref
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Self

# Watches count against a limit for each user, and the tests and the editor need theirs too.
_SHARE_OF_THE_LIMIT = 0.1
_LIMIT = Path("/proc/sys/fs/inotify/max_user_watches")


class Writes:
    def __init__(self, top: Path, folders: Collection[str]) -> None:
        from inotify_simple import INotify, flags

        # A write through a memory map shows only as the file is closed.
        mask = flags.MODIFY | flags.CLOSE_WRITE | flags.ATTRIB | flags.CREATE | flags.DELETE
        mask |= flags.MOVED_FROM | flags.MOVED_TO | flags.DELETE_SELF | flags.MOVE_SELF
        self._watcher = INotify()
        weakref.finalize(self, self._watcher.close)
        self._folders = {self._watcher.add_watch(f"{top}/{each}", mask): each for each in folders}

    @classmethod
    def watch(cls, top: Path, folders: Collection[str]) -> Self | None:
        """Each folder is relative to `top`, and is empty text or ends with a slash."""
        if sys.platform == "linux":
            with suppress(OSError):
                most = _SHARE_OF_THE_LIMIT * int(_LIMIT.read_text())
                return cls(top, folders) if len(folders) < most else None
        return None

    def since_last_asked(self) -> set[str] | None:
        """The relative paths. None if a watched folder itself changed, or events were lost."""
        events = self._watcher.read(timeout=0)
        if not all(event.name for event in events):
            return None
        return {self._folders[event.wd] + event.name for event in events}
