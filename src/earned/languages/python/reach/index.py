"""The outlines of the files that the tests loaded, and who mentions each name.

Most changes concern a few files, so a file is outlined only once its text has a wanted name.
"""

import re
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property

from earned.languages.effects import Everything, Place
from earned.languages.python.reach.outline import Function, Outline, Statement

# After this many, reading all that is left costs less than searching it again and again.
_MOST_SEARCHES = 150
# A pattern that begins with a fixed word is searched for several times as quickly.
_DEFINITIONS = [re.compile(keyword + rb"[ \t]+(\w+)") for keyword in (b"def", b"class")]


class Index(Mapping[str, Outline]):
    def __init__(
        self, sources: Mapping[str, bytes], outline_of: Callable[[bytes], Outline]
    ) -> None:
        self.seconds_reading = 0.0
        self._searches_left = _MOST_SEARCHES
        self._sources = sources
        self._outline_of = outline_of
        self._outlines: dict[str, Outline] = {}
        self._unread = set(sources)
        self._has_given_up = False
        self._words: dict[str, set[str]] = {}
        self._searched: set[str] = set()
        self._searched_as_arguments: set[str] = set()
        self._functions_by_mention: dict[str, list[tuple[Place, Function]]] = defaultdict(list)
        self._functions_by_name: dict[str, list[Place]] = defaultdict(list)
        self._statements_by_mention: dict[str, list[tuple[str, Statement]]] = defaultdict(list)
        self._statements_by_binding: dict[str, list[tuple[str, Statement]]] = defaultdict(list)

    def serve_again(self, sources: Mapping[str, bytes]) -> bool:
        """Begin on another change, with what is known by now. False for any other files."""
        self._searches_left = _MOST_SEARCHES
        return not self._has_given_up and sources == self._sources

    def __iter__(self) -> Iterator[str]:
        return iter(self._sources)

    def __len__(self) -> int:
        return len(self._sources)

    def __contains__(self, path: object) -> bool:
        return path in self._sources

    def __getitem__(self, path: str) -> Outline:
        if path not in self._outlines:
            started = time.thread_time()
            self._unread.discard(path)
            self._add(path, self._outline_of(self._sources[path]))
            self.seconds_reading += time.thread_time() - started
        return self._outlines[path]

    def functions_mentioning(
        self, name: str, files: Collection[str] | None = None
    ) -> list[tuple[Place, Function]]:
        """With `files`, those in any other file may be left out."""
        if files is None:
            self._read_files_with(name)
        elif name not in self._searched:
            self._read(files, name)
        return self._functions_by_mention[name]

    def statements_mentioning(self, name: str) -> list[tuple[str, Statement]]:
        self._read_files_with(name)
        return self._statements_by_mention[name]

    def mentions(self, path: str, name: str) -> bool:
        """Whether the code of this one file does."""
        if path not in self._words:
            outline = self.get(path) or Outline()
            code: list[Function | Statement] = [*outline.functions.values(), *outline.statements]
            self._words[path] = {word for each in code for word in each.names | each.attributes}
        return name in self._words[path]

    def is_mentioned(self, name: str) -> bool:
        """Files are read only until one is found that does."""
        if self._functions_by_mention.get(name) or self._statements_by_mention.get(name):
            return True
        return any(self.mentions(path, name) for path in self._unread_with(self._sources, name))

    def statements_wrapping(self, name: str) -> list[tuple[str, Statement]]:
        """Those like `quick = remember(name)`."""
        if name not in self._searched and name not in self._searched_as_arguments:
            self._searched_as_arguments.add(name)
            self._read(self._sources, name, followed_by=rb"\s*[,)#]")
        mentioning = self._statements_by_mention[name]
        return [(path, each) for path, each in mentioning if name in each.wraps and each.calls]

    def statements_binding(self, name: str) -> list[tuple[str, Statement]]:
        self._read_files_with(name)
        return self._statements_by_binding[name]

    def statements_importing(self, module: str, name: str) -> Iterator[tuple[str, Statement]]:
        """Those like `from package.module import name`."""
        self._read(list(self._unread_with(self._sources, module)), name)
        for path, statement in self._statements_by_mention[name]:
            if any(f".{each}".endswith(f".{module}:{name}") for each in statement.modules):
                yield path, statement

    def functions_named(self, name: str) -> list[Place]:
        self._read_files_defining(name)
        return self._functions_by_name[name]

    def classes_named(self, name: str) -> list[tuple[str, Statement]]:
        self._read_files_defining(name)
        return [each for each in self._statements_by_binding[name] if each[1].kind == "class"]

    def _read_files_defining(self, name: str) -> None:
        if not name.isascii():
            self._read_files_with(name)
        for path in self._files_defining.pop(name.encode(errors="replace"), ()):
            self.get(path)

    @cached_property
    def _files_defining(self) -> dict[bytes, set[str]]:
        files = defaultdict(set)
        for path, source in self._sources.items():
            for pattern in _DEFINITIONS:
                for name in pattern.findall(source):
                    files[name].add(path)
        return files

    def _read_files_with(self, name: str) -> None:
        if name in self._searched or len(self._outlines) == len(self._sources):
            return
        self._searched.add(name)
        self._searches_left -= 1
        self._read(self._sources, name if self._searches_left >= 0 else "")

    def _read(self, files: Iterable[str], name: str, followed_by: bytes = rb"\b") -> None:
        for path in self._unread_with(files, name, followed_by):
            self.get(path)

    def _unread_with(
        self, files: Iterable[str], name: str, followed_by: bytes = rb"\b"
    ) -> Iterator[str]:
        """Yield those that have the name, or all of them for empty text.

        Only its end is checked, since in a string a word may follow an escape such as `\\n`.
        """
        # Other letters may be written in any encoding.
        word = name.encode() if name.isascii() else b""
        for path in sorted(self._unread.intersection(files)):
            source = self._sources[path]
            if not word or (word in source and re.search(re.escape(word) + followed_by, source)):
                yield path

    def _add(self, path: str, outline: Outline) -> None:
        if not outline.parsed:
            self._has_given_up = True
            raise Everything(f"{path} could not be parsed")
        self._outlines[path] = outline
        for name, function in outline.functions.items():
            entry = Place(path, name), function
            self._functions_by_name[name.rpartition(".")[2]].append(entry[0])
            for mention in function.names | function.attributes:
                self._functions_by_mention[mention].append(entry)
        for statement in outline.statements:
            for mention in statement.names | statement.attributes:
                self._statements_by_mention[mention].append((path, statement))
            for name in statement.binds:
                self._statements_by_binding[name].append((path, statement))
