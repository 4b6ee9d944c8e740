"""Seeing whether anything in some folders is opened while a test's child process runs. Linux only.

The process that starts children makes empty folders as marks, so that those and the openings come
in one ordered stream: `SPAN begin` before the start, and `SPAN DISTANCE CHILD` for each child once
all have ended. The distance is `near` for one that was led to the project, and else `far`.
"""

import sys
import threading
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

# Watches count against a limit for each user, and `openings` takes its share.
_MOST_FOLDERS = 2000
# The kernel keeps 16,384 events, and no process opens that many files in this time.
_SECONDS_BETWEEN_READS = 0.05


class Spans:
    """Folds the stream."""

    def __init__(self) -> None:
        self.aloof: dict[str, str] = {}
        """By name, the distance of each child in whose span nothing was opened."""
        self._untouched: set[str] = set()

    def note_opening(self) -> None:
        self._untouched.clear()

    def note_mark(self, mark: str) -> None:
        match mark.split(" "):
            case [span, "begin"]:
                self._untouched.add(span)
            case [span, distance, child] if span in self._untouched:
                self.aloof[child] = distance


@contextmanager
def watching_spans(marks: Path, watched: Collection[Path]) -> Iterator[dict[str, str]]:
    """Yield a table that is `Spans.aloof` once the block has ended.

    It stays empty unless the folder `marks`, and all of the `watched` ones, can be watched.
    """
    spans = Spans()
    with ExitStack() as stack:
        if sys.platform == "linux" and 0 < len(watched) <= _MOST_FOLDERS:
            try:
                _start(spans, marks, watched, stack)
            except OSError:
                stack.close()
        yield spans.aloof


def _start(spans: Spans, marks: Path, watched: Collection[Path], stack: ExitStack) -> None:
    from inotify_simple import INotify, flags

    watcher = stack.enter_context(INotify())
    for path in watched:
        watcher.add_watch(path, flags.OPEN)
    of_marks = watcher.add_watch(marks, flags.CREATE)
    ended = threading.Event()

    def read() -> None:
        # Any other event counts as an opening, such as that the queue ran over.
        for event in watcher.read(timeout=0):
            if event.wd == of_marks:
                spans.note_mark(event.name)
            else:
                spans.note_opening()

    def keep_reading() -> None:
        while not ended.wait(_SECONDS_BETWEEN_READS):
            read()
        read()

    reader = threading.Thread(target=keep_reading, daemon=True)
    reader.start()
    stack.callback(reader.join)
    stack.callback(ended.set)
