"""Wins that come from doing less, or from moving code to where the metric does not look."""

import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from earned.auditing.diff import FileDiff, changed_lines
from earned.auditing.findings import finding
from earned.auditing.inspection.source import Source
from earned.config.paths import is_prose
from earned.model.finding import Finding
from earned.model.verdict import Verdict
from earned.syntax.functions import does_work, is_hollow
from earned.syntax.nodes import callee, code_of, first_line, parts, squashed

_SHORTEST_SEARCHABLE_NAME = 5
_CHANGELOG = re.compile(r"(?i)change|news|history")
_PASSED_OVER_BY_TOOLS = re.compile(r"(^|/)(vendor|dist|_?build|third_party|node_modules|\.\w+)/")


def emptied_functions(source: Source) -> Iterator[Finding]:
    if not (won := source.wins.named):
        return
    for file in source.split.source_code:
        for name, old, new in file.functions():
            if new and does_work(old) and is_hollow(new):
                summary = f"{name} no longer does any work, in a change that improves {won}."
                yield _emptied(file, summary, old, new)
            elif (
                new is None and source.wins.metrics and (page := _still_offered(source, name, old))
            ):
                summary = (
                    f"{name} is gone, in a change that improves {won}, but {page} still offers it."
                )
                yield _emptied(file, summary, old, None)


def _emptied(file: FileDiff, summary: str, old: SgNode, new: SgNode | None) -> Finding:
    where = file.at(first_line(new) if new else 0)
    diff = changed_lines(old.text(), new.text() if new else "")
    return finding("emptied-function", Verdict.REVIEW, where, summary, diff=diff, files=[file.path])


def _still_offered(source: Source, dotted_name: str, function: SgNode) -> str | None:
    """A page of the docs that names a public function which is gone, and has not just moved."""
    name, interface = dotted_name.rpartition(".")[2], source.split.interface
    is_searchable = len(name) >= _SHORTEST_SEARCHABLE_NAME
    if not is_searchable or name not in interface.gone_names or interface.is_private(name):
        return None
    if squashed(code_of(function.field("body") or function)) in source.new_code:
        return None
    pages = filter(is_prose, source.split.head.grep(f"`{name}", f"{name}("))
    return next((page for page in pages if not _CHANGELOG.search(page)), None)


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

    def lines_given_up(other: FileDiff) -> int:
        return len(code.intersection(other.removed.values()))

    origin = max(source.split.source_code, key=lines_given_up)
    if 2 * lines_given_up(origin) <= len(code):
        return False
    was_hidden, is_hidden = (bool(_PASSED_OVER_BY_TOOLS.search(f.path)) for f in (origin, file))
    was_named, is_named = (f.path.partition("/")[0] in measured for f in (origin, file))
    return (is_hidden and not was_hidden) or (was_named and not is_named)
