# mypy: ignore-errors
"""Noting, at every call of a few chosen functions, which of the project's are waiting for it.

Only those can keep its result for a later test.
"""

import os
import sys
from time import perf_counter

# Each walk up the stack costs some ten microseconds. The busiest functions are given up.
_SECONDS_FOR_FREE = 0.3
_SHARE_OF_THE_RUN = 0.05
_IS_ASYNCHRONOUS = 0x80 | 0x100 | 0x200  # inspect.CO_COROUTINE and its two relatives


class Callers:
    def __init__(self, tracer, listing):
        """`listing` is a file with the mark of a function on each line. It may be missing."""
        self._tracer = tracer
        self.wanted = set()
        self._started = perf_counter()
        self._seconds = 0
        self._chains = set()
        if os.path.isfile(listing):
            with open(listing, "rb") as file:
                self.wanted.update(file.read().decode("utf-8", "replace").splitlines())

    def note(self, function):
        """`function` is the mark of one that is wanted, and has just been entered."""
        now = perf_counter()
        allowed = _SECONDS_FOR_FREE + _SHARE_OF_THE_RUN * (now - self._started)
        if self._seconds >= allowed or not self._tracer.is_the_runner:
            self.wanted.discard(function)
            self._tracer.tell("above " + function, ["unwatched"])
            return
        chain, is_complete = self._waiting_code()
        key = (function, *map(id, chain))
        if key not in self._chains:
            self._chains.add(key)
            marks = {function, *filter(None, map(self._tracer.functions.mark_of, chain))}
            self._tracer.tell("above " + function, marks if is_complete else {*marks, "unwatched"})
        self._seconds += perf_counter() - now

    def _waiting_code(self):
        """Also whether that is all. For a thread or a task, someone may wait on another stack."""
        chain, frame = [], sys._getframe(2)
        while frame:
            outermost = frame
            chain.append(frame.f_code)
            frame = frame.f_back
        is_main = outermost.f_globals.get("__name__") in ("__main__", "runpy")
        return chain, is_main and not any(code.co_flags & _IS_ASYNCHRONOUS for code in chain)
