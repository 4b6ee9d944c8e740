"""Seeing which files are opened while a command runs, by any program in any language.

Only Linux can tell. Elsewhere, and for a file that could not be watched, nothing is claimed.
"""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

# Watches count against a limit for each user, which is 8,192 on old kernels.
_MOST_WATCHED = 4000


@contextmanager
def watching(folder: Path, paths: Sequence[str]) -> Iterator[dict[str, bool]]:
    """Yield a table that, once the block has ended, says of each watched path if it was opened."""
    opened: dict[str, bool] = {}
    if sys.platform != "linux" or not paths:
        yield opened
        return
    from inotify_simple import INotify, flags

    watched: dict[str, int] = {}
    with ExitStack() as stack:
        with suppress(OSError):
            watcher = stack.enter_context(INotify())
            for path in paths[:_MOST_WATCHED]:
                with suppress(FileNotFoundError):
                    mask = flags.OPEN | flags.ONESHOT | flags.DONT_FOLLOW
                    watched[path] = watcher.add_watch(f"{folder}/{path}", mask)
        yield opened
        # A file that was deleted or replaced gives an event too, and so counts as opened.
        events = watcher.read(timeout=0) if watched else []
    if not any(event.mask & flags.Q_OVERFLOW for event in events):
        fired = {event.wd for event in events}
        opened.update((path, watch in fired) for path, watch in watched.items())
