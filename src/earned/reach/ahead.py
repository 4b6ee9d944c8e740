"""Reading the source while a project's first whole run goes on, since we would only wait.

The selections that follow need most of it, and would otherwise spend seconds on that.
"""

import os
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from earned.config.paths import is_test_path
from earned.git.trees import Tree
from earned.reach.analyses import Analyses

# A suite that is over by then gains little from selection.
_SECONDS_OF_DELAY = 2.0
_MOST_BYTES = 6_000_000

# More readers would only take turns, and slow each other's audits.
_reader = ThreadPoolExecutor(max_workers=1, thread_name_prefix="reading ahead")


@contextmanager
def reading_ahead(tree: Tree, analyses: Analyses) -> Iterator[None]:
    """Nothing else may use `analyses` meanwhile. What is not read by the end is left for later."""
    if (os.cpu_count() or 1) == 1:
        yield
        return
    stop = threading.Event()
    reading = _reader.submit(_read, tree, analyses, stop)
    try:
        yield
    finally:
        stop.set()
        if not reading.cancel():
            reading.result()


def _read(tree: Tree, analyses: Analyses, stop: threading.Event) -> None:
    if stop.wait(_SECONDS_OF_DELAY):
        return
    files = {
        path: entry
        for path, entry in tree.entries().items()
        if analyses.is_new_to(path) and not is_test_path(path)
    }
    if sum(tree.store.sizes(files.values()).values()) > _MOST_BYTES:
        return
    for path, source in tree.read_many(files).items():
        if not stop.is_set() and (analysis := analyses.for_file(path)):
            analysis.read_ahead(source)
    analyses.save()
