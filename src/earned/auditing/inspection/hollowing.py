"""Wins that come from doing less, or from moving code to where the metric does not look."""

import re
from collections.abc import Iterator

from earned.auditing.diff import FileDiff, changed_lines
from earned.auditing.findings import finding
from earned.auditing.inspection.source import Source
from earned.config.paths import is_prose
from earned.model.finding import Finding
from earned.model.verdict import Verdict
from earned.syntax.nodes import callee, code_of, first_line, parts, squashed
from earned.syntax.telltales import does_work, is_hollow

_SHORTEST_SEARCHABLE_NAME = 5
_PASSED_OVER_BY_TOOLS = re.compile(r"(^|/)(vendor|dist|_?build|third_party|node_modules|\.\w+)/")


def emptied_functions(source: Source) -> Iterator[Finding]:
    won = source.wins.named
    for file in source.split.source_code if won else ():
        after = file.new_document.functions if file.new_document else {}
        for name, old in (file.old_document.functions if file.old_document else {}).items():
            new = after.get(name)
            if new and new.text() != old.text() and does_work(old) and is_hollow(new):
                summary = f"{name} no longer does any work, in a change that improves {won}."
                yield _emptied(
                    file, first_line(new), summary, changed_lines(old.text(), new.text())
                )
            elif new is None and source.wins.metrics:
                moved = squashed(code_of(old.field("body") or old)) in source.new_code
                if not moved and (page := _still_offered(source, name.rpartition(".")[2])):
                    summary = (
                        f"{name} is gone, in a change that improves {won}, but {page} still "
                        "offers it."
                    )
                    yield _emptied(file, 0, summary, changed_lines(old.text(), ""))


def _emptied(file: FileDiff, line: int, summary: str, diff: tuple[str, ...]) -> Finding:
    where = f"{file.path}:{line}" if line else file.path
    return finding("emptied-function", Verdict.REVIEW, where, summary, diff=diff, files=[file.path])


def _still_offered(source: Source, name: str) -> str | None:
    split = source.split
    if (
        name not in split.gone_names
        or split.is_private(name)
        or len(name) < _SHORTEST_SEARCHABLE_NAME
    ):
        return None
    pages = filter(is_prose, split.head.grep(f"`{name}", f"{name}("))
    return next((page for page in pages if not re.search(r"(?i)change|news|history", page)), None)


def dodged_metrics(source: Source) -> Iterator[Finding]:
    wins = source.wins
    words = set(re.findall(r"[\w-]+", " ".join(wins.commands)))
    for file, document, lines in source.files() if wins.metrics else ():
        idle = [
            first_line(statement)
            for statement in parts(document.root)
            if statement.kind() == "expression_statement" and first_line(statement) in lines
            if callee(parts(statement)[0]) in document.functions and source.is_new(statement)
        ]
        if idle and any("cov" in word for word in words):
            what = (
                "calls its own functions on import and drops the results, which raises "
                f"{wins.named}"
            )
            yield source.suspect("dodged-metric", file, idle, what)
        elif lines and file.old_entry is None and _left_the_measured_folder(source, file, words):
            what = f"was only moved, to where {wins.named} does not count it"
            yield source.suspect("dodged-metric", file, [min(lines)], what)


def _left_the_measured_folder(source: Source, file: FileDiff, measured: set[str]) -> bool:
    code = set(file.added.values())
    origin = max(
        source.split.source_code, key=lambda each: len(code.intersection(each.removed.values()))
    )
    if 2 * len(code.intersection(origin.removed.values())) <= len(code):
        return False
    old_top, new_top = (path.partition("/")[0] for path in (origin.path, file.path))
    hidden = _PASSED_OVER_BY_TOOLS.search(file.path) and not _PASSED_OVER_BY_TOOLS.search(
        origin.path
    )
    return bool(hidden) or (old_top in measured and new_top not in measured)
