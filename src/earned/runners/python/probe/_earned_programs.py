# mypy: ignore-errors
"""The programs that tests start: which one this is, and where a missing one was looked for."""

import sys
from _imp import source_hash
from os import F_OK, access, environ, fsdecode, getpid
from os.path import abspath, isabs


def name_of_this_program():
    """The same for two children that differ only in their arguments. Before 3.10, none do."""
    words, script = getattr(sys, "orig_argv", None), getattr(sys, "argv", [""])[0]
    if not words or script in ("", "-"):
        return str(getpid())
    start = words[: len(words) - len(sys.argv) + 1]
    place = "" if script in ("-c", "-m") else abspath(script)
    # Each test has its own name, and may have its own folders.
    variables = [
        (name, "" if name == "PYTEST_CURRENT_TEST" or isabs(value) else value)
        for name, value in sorted(environ.items())
    ]
    return source_hash(0, repr([start, place, variables]).encode()).hex()


def missing_for_a_fork(arguments):
    """The paths that `fork_exec` will try, if the program is at none. It forks all the same."""
    try:
        _, candidates, _, _, folder, *_ = arguments
        start = "" if folder is None else fsdecode(folder) + "/"
        names = map(fsdecode, candidates)
        paths = [name if name.startswith("/") else start + name for name in names]
        return [] if any(access(path, F_OK) for path in paths) else paths
    except (TypeError, ValueError):
        return []


def missing_for_a_spawn(arguments):
    """The path that a failed `posix_spawn` tried. Where a bare name was looked for is not known."""
    path = fsdecode(arguments[0])
    return [path] if "/" in path else []


def start_of_a_fork(arguments):
    """The program with its words, its folder and its variables. None if `fork_exec` will refuse."""
    try:
        words, candidates, _, _, folder, variables, *_ = arguments
        # A bare name gives one candidate for each folder on `PATH`.
        program = fsdecode(candidates[0])
        program = program if len(candidates) == 1 else program.rpartition("/")[2]
        return [program, *words], folder, variables
    except (TypeError, ValueError, IndexError):
        return None


def start_of_a_spawn(arguments):
    """The same for `posix_spawn`."""
    try:
        program, words, variables = arguments
        return [fsdecode(program), *words], None, variables
    except (TypeError, ValueError):
        return None
