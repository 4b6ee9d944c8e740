# mypy: ignore-errors
"""Noticing the questions that raise no audit event: whether a file exists, or a module does."""

import _frozen_importlib
import os
import sys

_CAPABILITIES = (
    os.supports_dir_fd,
    os.supports_fd,
    os.supports_follow_symlinks,
    os.supports_effective_ids,
)


def watch_files(tell):
    """Windows answers whether a path exists without going through these."""
    for name in ("stat", "lstat", "access") if os.name == "posix" else ():
        original = getattr(os, name)
        setattr(os, name, _Asking(original, tell))
        for table in _CAPABILITIES:
            if original in table:
                table.add(getattr(os, name))


def watch_modules(tell):
    """Tell of each module that is asked for by a name which may have been built."""
    # `import_module` calls this first. It returns at once, and so adds no frame to the import.
    check = _frozen_importlib._sanity_check

    def check_and_tell(name, package, level):
        check(name, package, level)
        tell("importlib.import_module", (name, sys._getframe(2).f_back))

    _frozen_importlib._sanity_check = check_and_tell
    util = sys.modules.get("importlib.util")
    if not util:
        return
    find = util.find_spec

    def find_spec(name, package=None):
        tell("importlib.find_spec", (name, sys._getframe(1)))
        return find(name, package)

    util.find_spec = find_spec


class _Asking:
    """Stands in for a function such as `os.stat`, which raises no audit event.

    Like a built-in function, and unlike a Python one, it does not become a method in a class.
    """

    def __init__(self, function, tell):
        self.__wrapped__, self._tell = function, tell
        for name in ("__module__", "__name__", "__qualname__", "__doc__"):
            setattr(self, name, getattr(function, name))

    def __call__(self, *args, **kwargs):
        __tracebackhide__ = True
        self._tell("os." + self.__name__, args or (kwargs.get("path"),))
        return self.__wrapped__(*args, **kwargs)

    def __repr__(self):
        return repr(self.__wrapped__)

    def __reduce__(self):
        return getattr, (_Os(), self.__name__)


class _Os:
    """Is unpickled as the module."""

    def __reduce__(self):
        return __import__, ("os",)
