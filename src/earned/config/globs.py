from collections.abc import Callable, Iterable

from earned.model.errors import ConfigError


def matcher(patterns: Iterable[str]) -> Callable[[str], bool]:
    """Whether a path matches these patterns, read as `.gitignore` reads them."""
    lines = [pattern.removeprefix("./") for pattern in patterns]
    if not lines:
        return lambda path: False
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(lines).match_file
    except ValueError as error:
        raise ConfigError(f"cannot read the glob: {error}") from error
