"""The `takes` marks, by which a build tool claims files whether or not they exist yet.

| Mark | Stands for |
| --- | --- |
| `takes FOLDER/**` | Every file below the folder. |
| `takes FOLDER/*.EXT` | The files with that ending directly in the folder, but for tests. |
| `takes FOLDER/*test*.EXT` | The tests with that ending directly in the folder. |

The root folder is `.`.
"""

from pathlib import PurePosixPath

from earned.config.paths import is_named_as_test


def marks_taking(path: str) -> list[str]:
    """Return every mark that would stand for this file."""
    file = PurePosixPath(path)
    stem = "*test*" if is_named_as_test(path) else "*"
    below = [f"takes {folder}/**" for folder in file.parents]
    return [f"takes {file.parent}/{stem}{file.suffix}", *below]
