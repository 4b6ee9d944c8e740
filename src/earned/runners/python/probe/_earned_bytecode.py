# mypy: ignore-errors
"""Compiled code, kept by its source. A cell changes trees often, and Python's own cache with it.

Tests may patch anything, so whatever is needed later is bound now.
"""

import _warnings
import os
import sys
from _frozen_importlib_external import MAGIC_NUMBER, SourceFileLoader
from _imp import source_hash
from io import FileIO
from marshal import dumps, loads
from os import getpid, replace, stat

_HOME = os.path.dirname(os.path.abspath(__file__))
_FOLDER = os.path.join(_HOME, "..", "..", "bytecode")


def _text_of(probe):
    with FileIO(os.path.join(_HOME, probe)) as file:
        return file.readall()


REWRITING = source_hash(0, _text_of("_earned_functions.py") + _text_of("_earned_classes.py"))
"""Stands for what is added to functions, since code that another release compiled may be kept."""


class _Warnings:
    """Notices warnings by way of a filter that matches none, so each still takes its course."""

    any_given = False

    def __enter__(self):
        self._filters = getattr(sys.modules.get("warnings"), "filters", _warnings.filters)
        self._ours = ("default", self, Warning, None, 0)
        self._filters.insert(0, self._ours)
        return self

    def __exit__(self, *error):
        if self._ours in self._filters:
            self._filters.remove(self._ours)

    def match(self, message):
        self.any_given = True


def cached(name, source, compile_it):
    """What `compile_it` returns, or what it returned before for this name and source."""
    version = source_hash(0, source + MAGIC_NUMBER + REWRITING + bytes([sys.flags.optimize]))
    # So each name has at most 16 files, however often its source changes.
    slot = source_hash(0, name.encode("utf-8", "replace")).hex() + version.hex()[0]
    path = _FOLDER + os.sep + slot
    try:
        with FileIO(path) as file:
            if file.read(len(version)) == version:
                return loads(file.readall())
    except (OSError, ValueError, EOFError):
        pass
    with _Warnings() as warnings:
        compiled = compile_it()
    # Without bytecode each process gives the warning anew, and a test may notice.
    if warnings.any_given and sys.dont_write_bytecode:
        return compiled
    try:
        draft = f"{path}.{getpid()}"
        with FileIO(draft, "w") as file:
            file.write(version + dumps(compiled))
        replace(draft, path)
    except OSError:
        pass
    return compiled


def serve_imports():
    """Where Python may write no bytecode, each run would compile the runner and the project."""
    source_to_code = SourceFileLoader.source_to_code

    def compile_once(loader, source, path, *args, **kwargs):
        if args or kwargs or type(source) is not bytes:
            return source_to_code(loader, source, path, *args, **kwargs)
        return cached(f"{path} plain", source, lambda: source_to_code(loader, source, path))

    SourceFileLoader.source_to_code = compile_once


def serve_pytest(rewrite):
    """Rewriting the assertions of a long test file takes pytest a second."""
    rewrite_test = getattr(rewrite, "_rewrite_test", None)
    if not rewrite_test or rewrite_test.__code__.co_varnames[:2] != ("fn", "config"):
        return

    def rewrite_once(fn, config):
        __tracebackhide__ = True

        def compile_it():
            __tracebackhide__ = True
            stamp, code = rewrite_test(fn, config)
            # Older pytests know a file by its status, and newer ones by a hash.
            return stamp if isinstance(stamp, bytes) else None, code

        name = f"{fn} {rewrite.PYC_TAIL} {config.getini('enable_assertion_pass_hook')}"
        with FileIO(str(fn)) as file:
            stamp, code = cached(name, file.readall(), compile_it)
        return stamp or stat(fn), code

    rewrite._rewrite_test = rewrite_once
