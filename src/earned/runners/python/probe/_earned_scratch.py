# mypy: ignore-errors
"""The files that tests make inside the project. To its maker, such a file is no input.

What went into it is among the maker's marks already, just as for a temporary file elsewhere.
"""

import sys
from os import F_OK, O_CREAT, O_TRUNC, access


class Scratch:
    def __init__(self):
        self._makers = {}

    def note_opening(self, path, arguments, owner):
        """`arguments` are those of an audit event. Returns whether it gives all new content."""
        flags = arguments[2] if len(arguments) == 3 else 0
        if not (flags & O_CREAT and owner.startswith(("test ", "fixture "))):
            return False
        is_replaced = flags & O_TRUNC and path in self._makers
        if not is_replaced and access(arguments[0], F_OK):
            return False
        self._makers[path] = owner
        return True

    def maker_of(self, path):
        """The test or the fixture that last wrote all of it, or empty text."""
        return self._makers.get(path, "")

    def is_run_in_passing(self, path, names):
        """Whether it is such a file, whose module with these names no later test can import."""
        if path not in self._makers:
            return False
        name = names.get("__name__")
        return type(name) is not str or name not in sys.modules
