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
        is_possible = self._seconds < allowed and self._tracer.is_the_runner
        chain = self._waiting_code() if is_possible else None
        if chain is None:
            self.wanted.discard(function)
            self._tracer.tell("above " + function, ["unwatched"])
            return
        key = (function, *map(id, chain))
        if key not in self._chains:
            self._chains.add(key)
            marks = map(self._tracer.functions.mark_of, chain)
            self._tracer.tell("above " + function, {function, *filter(None, marks)})
        self._seconds += perf_counter() - now

    def _waiting_code(self):
        """None in a thread or a task, for which someone may be waiting on another stack."""
        chain, frame = [], sys._getframe(2)
        while frame:
            outermost = frame
            chain.append(frame.f_code)
            if frame.f_code.co_flags & _IS_ASYNCHRONOUS:
                return None
            frame = frame.f_back
        return chain if outermost.f_globals.get("__name__") in ("__main__", "runpy") else None
