"""Telling what a tool has written from what a person keeps in an ignored path."""

import re
from collections.abc import Callable

from earned.languages import BUILD_CACHES, DEPENDENCY_FOLDERS

SCRATCH_FOLDERS = ("log", "logs", "tmp", "temp")
TOOLS_FOLDERS = BUILD_CACHES | DEPENDENCY_FOLDERS | {".git"}
_OUTPUT_FOLDER = re.compile(r"\..*cache.*|_?build|.*-build.*|dist|out|obj|_?site|coverage|htmlcov")
_SCRATCH_FILE = re.compile(
    r"\.(coverage.*|DS_Store|\w*cache|testmondata.*|git)|coverage\.\w+|nohup\.out|Thumbs\.db|.*~"
    r"|.*\.(log|pid|sw[op]|tmp|bak|orig|rej|prof|sarif|o|a|obj|class|exe|gcda|gcno)"
)


def may_hold_inputs(folder: str, is_named: Callable[[str], bool]) -> bool:
    """Whether tests may need what is in a folder. `is_named` says if the project mentions it."""
    if folder in TOOLS_FOLDERS or folder in SCRATCH_FOLDERS or _OUTPUT_FOLDER.fullmatch(folder):
        return False
    # Most hidden folders belong to an editor or a tool, and the project never names those.
    return not folder.startswith(".") or is_named(folder)


def is_scratch_file(name: str) -> bool:
    return bool(_SCRATCH_FILE.fullmatch(name))
