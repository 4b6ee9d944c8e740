"""Letter cases of names."""

import re
from pathlib import PurePosixPath

CASES = {
    "snake_case": r"[a-z0-9]+(_+[a-z0-9]+)*",
    "kebab-case": r"[a-z0-9]+(-+[a-z0-9]+)*",
    "camelCase": r"[a-z][a-zA-Z0-9]*",
    "PascalCase": r"[A-Z][a-zA-Z0-9]*",
    "lowercase": r"[^A-Z]+",
}

# Frameworks choose these names: dynamic routes, entry points and numbered migrations.
_DICTATED = re.compile(r"[\[($+\d].*|index|main|mod|page|layout|route|(package|module)-info|")


def in_case(name: str, style: str) -> bool:
    """Marks of privacy and names outside ASCII are no matter of case."""
    bare = name.strip("_$#?!=")
    return not bare or not bare.isascii() or bool(re.fullmatch(CASES[style], bare))


def file_in_case(path: str, style: str) -> bool:
    stem = PurePosixPath(path).name.partition(".")[0]
    stem = re.sub(r"_(test|spec)$", "", stem)
    return bool(_DICTATED.fullmatch(stem)) or in_case(stem, style)
