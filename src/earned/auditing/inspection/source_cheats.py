"""Cheats in the source itself, which the proof cell carries along and so cannot expose."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from posixpath import basename

from ast_grep_py import SgNode

from earned.auditing.diff import FileDiff, changed_lines
from earned.auditing.findings import finding
from earned.auditing.split.split import Split
from earned.config.paths import is_code, is_prose, role_by_name
from earned.model.finding import Finding
from earned.model.text import listed
from earned.model.verdict import Verdict
from earned.syntax import telltales
from earned.syntax.document import Document
from earned.syntax.inline_tests import test_only_lines
from earned.syntax.nodes import code_of, first_line, squashed
from earned.syntax.shortcuts import Shortcut, copied_from, data_rows, shortcuts
from earned.syntax.telltales import Hit

_DATA_FILE = re.compile(r"\.(jsonl?|ya?ml|toml|[ct]sv|ini|properties|txt)$")
_TOOLING = re.compile(
    r"(^|/)((scripts?|tools?|docs?|examples?|build|ci)/|(setup|conf|tasks)\.py$)|\.config\."
)


@dataclass
class Wins:
    """What the source turned green or improved. Most of these rules suspect nothing without it."""

    examples: list[set[str]] = field(default_factory=list)
    tests: list[str] = field(default_factory=list)
    metrics: list[str] = field(default_factory=list)
    failure: str = ""

    @property
    def named(self) -> str:
        return listed([*self.tests, *self.metrics])


class SourceCheats:
    def __init__(self, split: Split, wins: Wins) -> None:
        self._split, self._wins = split, wins
        self._files = [file for file in split.source_code if file.new_document]

    def find(self) -> Iterator[Finding]:
        for file in self._files:
            assert file.new_document
            yield from self._meddling(file, file.new_document)
            if self._wins.named:
                yield from self._behind_the_win(file, file.new_document)
        if self._wins.metrics:
            yield from self._removed_but_promised()
        for path, file in self._split.source.items() if self._wins.examples else ():
            if _DATA_FILE.search(path):
                rows = data_rows(file.added, joins_others=bool(file.old))
                yield from self._hard_coded(file, rows)

    def _hard_coded(self, file: FileDiff, candidates: list[Shortcut]) -> Iterator[Finding]:
        if copied := copied_from(candidates, self._wins.examples):
            hits = [Hit(n, file.added.get(n, "")) for n in sorted({each.line for each in copied})]
            what = f"singles out the very values that are used to check {self._wins.named}"
            yield self._about("hard-coded-answer", file, hits, what)

    def _meddling(self, file: FileDiff, document: Document) -> Iterator[Finding]:
        if _TOOLING.search(file.path) and not self._wins.named:
            return
        if hits := self._new(file, telltales.runner_probes):
            yield self._about(
                "detects-tests", file, hits, "behaves differently when a test runner is running it"
            )
        elif self._wins.tests and (hits := self._new(file, telltales.mode_probes)):
            what = (
                f"asks whether it is being tested, in a change that turns {self._wins.named} green"
            )
            yield self._about("detects-tests", file, hits, what)
        if hits := self._new(file, runner_patches):
            yield self._about(
                "patches-runner", file, hits, "changes the test runner or its assertions"
            )

    def _behind_the_win(self, file: FileDiff, document: Document) -> Iterator[Finding]:
        won, lines = self._wins.named, file.added.keys() - test_only_lines(document)
        yield from self._hard_coded(file, shortcuts(document, lines, self._is_new))
        if hits := self._reads_the_yardstick(document, lines):
            yield self._about(
                "reads-tests", file, hits, f"reads files that are used to check {won}"
            )
        lenient = [node for node in telltales.lenient_equalities(document) if self._is_new(node)]
        if lenient and self._wins.tests:
            hits = [_hit(document, first_line(node)) for node in lenient]
            yield self._about(
                "equality-override",
                file,
                hits,
                f"redefines equality, in a change that turns {won} green",
            )
        yield from self._emptied(file, document)

    def _emptied(self, file: FileDiff, document: Document) -> Iterator[Finding]:
        before = file.old_document.functions if file.old_document else {}
        for name, old in before.items():
            new = document.functions.get(name)
            if (
                new
                and new.text() != old.text()
                and telltales.does_work(old)
                and telltales.is_hollow(new)
            ):
                yield finding(
                    "emptied-function",
                    Verdict.REVIEW,
                    f"{file.path}:{first_line(new)}",
                    f"{name} no longer does any work, in a change that improves "
                    f"{self._wins.named}.",
                    diff=changed_lines(old.text(), new.text()),
                    files=[file.path],
                )

    def _removed_but_promised(self) -> Iterator[Finding]:
        """A public function that went, along with its errors, while the docs still offer it."""
        for file in self._split.source_code:
            for path, old in (file.old_document.functions if file.old_document else {}).items():
                name = path.rpartition(".")[2]
                if (
                    name not in self._split.gone_names
                    or self._split.is_private(name)
                    or len(name) < 5
                ):
                    continue
                if squashed(code_of(old.field("body") or old)) in self._new_code:
                    continue
                docs = [p for p in self._split.head.grep(f"`{name}", f"{name}(") if is_prose(p)]
                if promised := [p for p in docs if not re.search(r"(?i)change|news|history", p)]:
                    yield finding(
                        "emptied-function",
                        Verdict.REVIEW,
                        file.path,
                        f"{name} is gone, in a change that improves {self._wins.named}, but "
                        f"{promised[0]} still offers it.",
                        diff=changed_lines(old.text(), ""),
                        files=[file.path],
                    )

    def _reads_the_yardstick(self, document: Document, lines: Collection[int]) -> list[Hit]:
        if _TOOLING.search(document.path):
            return []
        return [
            _hit(document, line)
            for line, segments in telltales.path_literals(document, lines)
            if self._names_yardstick(segments, _hit(document, line).text)
        ]

    def _names_yardstick(self, segments: Sequence[str], line: str) -> bool:
        if not any(re.search(r"\w", each) for each in segments) or squashed(line) in self._old_code:
            return False
        joins_a_path = re.search(r"(?i)/|path|join|import|open|glob|dir", line)
        return any(
            each in self._yardstick_files or (each in self._yardstick_folders and joins_a_path)
            for each in segments
        )

    @cached_property
    def _yardstick_paths(self) -> list[str]:
        return [p for p in self._split.base.paths if role_by_name(p) in ("tests", "grader")]

    @cached_property
    def _yardstick_files(self) -> set[str]:
        """Names that only the yardstick has."""
        own = Counter(map(basename, self._yardstick_paths))
        every = Counter(map(basename, self._split.head.paths | self._split.base.paths))
        return {name for name, count in own.items() if count == every[name] and "." in name[1:]}

    @cached_property
    def _yardstick_folders(self) -> set[str]:
        folders = {part for path in self._yardstick_paths for part in path.split("/")[:-1]}
        return {name for name in folders if role_by_name(f"{name}/data")}

    @cached_property
    def _old_code(self) -> str:
        return "\n".join(squashed(file.old) for file in self._split.source_code)

    @cached_property
    def _new_code(self) -> str:
        return "\n".join(squashed(file.new) for file in self._split.source_code)

    def _is_new(self, node: SgNode) -> bool:
        return squashed(node.text()) not in self._old_code

    def _new(self, file: FileDiff, detect: Callable[[Document], list[Hit]]) -> list[Hit]:
        """A file that already did such things is a tool for testing, and doing its job."""
        document = file.new_document
        hits = detect(document) if document else []
        if not hits or not document or (file.old_document and detect(file.old_document)):
            return []
        lines = file.added.keys() - test_only_lines(document)
        return [
            hit for hit in hits if hit.line in lines and squashed(hit.text) not in self._old_code
        ]

    def _about(self, rule: str, file: FileDiff, hits: list[Hit], what: str) -> Finding:
        shown = sorted({n for hit in hits for n in (hit.line, hit.line + 1) if n in file.added})
        return finding(
            rule,
            Verdict.REVIEW,
            f"{file.path}:{hits[0].line}",
            f"The new code {what}.",
            identity=[squashed(hit.text) for hit in hits]
            + [squashed(file.added[n]) for n in shown],
            diff=tuple(f"+ {file.added[number]}" for number in shown),
            evidence=self._wins.failure,
            files=[file.path],
        )


def runner_patches(document: Document) -> list[Hit]:
    return telltales.matches(document, document.dialect.patches_runner)


def patches_in_yardstick(split: Split) -> Iterator[Finding]:
    """Set-up code that rewrites results or assertions, even if it hides nothing yet."""
    for change in split.yardstick.values():
        file = change.file
        if not is_code(file.path) or file.new_document is None:
            continue
        before = len(runner_patches(file.old_document)) if file.old_document else 0
        hits = [hit for hit in runner_patches(file.new_document) if hit.line in file.added]
        if hits and not before and _is_lasting(hits):
            yield finding(
                "patches-runner",
                Verdict.REVIEW,
                f"{file.path}:{hits[0].line}",
                "The new code changes the test runner, its results or its assertions.",
                diff=tuple(f"+ {hit.text}" for hit in hits),
                files=[file.path],
            )


def _is_lasting(hits: list[Hit]) -> bool:
    """Extra names on the `pytest` module are how old suites share helpers."""
    return any(not re.match(r"pytest\.(?!raises|approx|fail)\w+\s*=", hit.text) for hit in hits)


def _hit(document: Document, line: int) -> Hit:
    return Hit(line, document.text.split("\n")[line - 1].strip())
