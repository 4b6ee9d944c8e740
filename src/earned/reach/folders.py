"""The marks that a file meets through its folders, as it comes or goes.

By the `takes` marks, a build tool claims files whether or not they exist yet.

| Mark | Stands for |
| --- | --- |
| `takes FOLDER/**` | Every file below the folder. |
| `takes FOLDER/*.EXT` | The files with that ending directly in the folder, but for tests. |
| `takes FOLDER/*test*.EXT` | The tests with that ending directly in the folder. |

In these, the root folder is `.`.
"""

from functools import cached_property
from pathlib import PurePosixPath
from posixpath import dirname

from earned.config.paths import is_named_as_test
from earned.git.trees import Tree


class Folders:
    """Those of two trees."""

    def __init__(self, old: Tree, new: Tree) -> None:
        self._old = old
        self._new = new

    def marks_searching_for(self, path: str) -> list[str]:
        """Return the marks of looking for a file, or for a folder that comes or goes with it."""
        marks = []
        for place in (path, *self.passing_with(path)):
            marks += [*marks_asking_for(place), f"reads {place}", f"lists {dirname(place)}"]
        return marks

    def passing_with(self, path: str) -> list[str]:
        """Return the file's folders that only one of the trees has, from the inside out."""
        return [folder for folder in folders_of(path) if folder not in self._lasting]

    @cached_property
    def _lasting(self) -> set[str]:
        return _folders_in(self._old) & _folders_in(self._new)


def _folders_in(tree: Tree) -> set[str]:
    holding_files = set(map(dirname, tree.paths))
    return {"", *holding_files}.union(*map(folders_of, holding_files))


def folders_of(path: str) -> list[str]:
    """Return those from its own to the root, which is empty text."""
    return [dirname(path), *folders_of(dirname(path))] if path else []


def marks_asking_for(path: str) -> list[str]:
    return [f"seeks {path}", f"measures {path}"]


def marks_taking(path: str) -> list[str]:
    """Return every mark that would stand for this file."""
    file = PurePosixPath(path)
    stem = "*test*" if is_named_as_test(path) else "*"
    below = [f"takes {folder}/**" for folder in file.parents]
    return [f"takes {file.parent}/{stem}{file.suffix}", *below]
