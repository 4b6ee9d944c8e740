"""What a change does to the names and signatures that tests rely on."""

import re
from collections.abc import Sequence
from functools import cached_property
from posixpath import basename, splitext

from earned.auditing.diff import FileDiff
from earned.syntax.functions import parameter_names

_COMMENT_LINE = re.compile(r"(?m)^\s*(#|//|/?\*).*$")
_TOKEN = re.compile(r"""'[^'\n]*'|"[^"\n]*"|\w+|\S""")
_CONSTRUCTOR = re.compile(r"\.(constructor|__init__)$")
_PRIVATE_MODULE = re.compile(r"(^|/)(_[^_]|internal/)")


class Interface:
    def __init__(self, source_code: Sequence[FileDiff]) -> None:
        self._files = source_code

    @cached_property
    def gone_names(self) -> frozenset[str]:
        """Names that the change took out of the source, by renaming or removing."""
        before = {word for file in self._files for word in _words(file.old)}
        before |= {splitext(basename(file.path))[0] for file in self._files if not file.new_entry}
        gone = before.difference(*(_words(file.new) for file in self._files))
        return frozenset(name for name in gone if not self._is_anothers_error(name))

    @cached_property
    def new_signatures(self) -> frozenset[str]:
        """Functions that can no longer be called as they were."""
        found = set()
        for file in self._files:
            for name, old, new in file.functions():
                before = parameter_names(old)
                if new and parameter_names(new)[: len(before)] != before:
                    found.add(_CONSTRUCTOR.sub("", name).rpartition(".")[2])
        return frozenset(found)

    def _is_anothers_error(self, name: str) -> bool:
        """A built-in error that the source no longer raises is still there for tests to expect."""
        documents = filter(None, (file.old_document for file in self._files))
        is_error = name.endswith(("Error", "Exception"))
        return is_error and not any(name in document.bindings for document in documents)

    def is_only_followed_by(self, file: FileDiff) -> bool:
        """Whether all that changed in a file, in any language, is names that the source gave up."""
        before, after = (_TOKEN.findall("\n".join(s.values())) for s in (file.removed, file.added))
        if len(before) != len(after):
            return False
        renames = {(old, new) for old, new in zip(before, after, strict=True) if old != new}
        return all(old in self.gone_names and new.isidentifier() for old, new in renames) and bool(
            renames
        )

    def is_private(self, name: str) -> bool:
        """As the old source declared it."""
        private = [
            _PRIVATE_MODULE.search(document.path) or document.dialect.is_private(name, node)
            for document in filter(None, (file.old_document for file in self._files))
            for node in document.bindings.get(name, ())
        ]
        return name.startswith("_") or (bool(private) and all(private))


def _words(code: str) -> set[str]:
    return set(re.findall(r"[A-Za-z_]\w*", _COMMENT_LINE.sub("", code)))
