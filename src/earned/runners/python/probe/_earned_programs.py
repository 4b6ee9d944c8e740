# mypy: ignore-errors
"""Where a program that a test starts was looked for. One that is missing can have used nothing."""

from os import F_OK, access, fsdecode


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
