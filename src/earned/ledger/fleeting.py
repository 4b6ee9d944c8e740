"""Keeping findings that came and went between two commits out of the committed ledger."""

from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path

from msgspec import structs

from earned.files import remove, write_file
from earned.git.repository import Repository
from earned.git.trees import TreeStore
from earned.ledger.fold import Ledger, ledger_path, row_reader
from earned.ledger.rows import (
    MEASURED_SOURCE,
    DispositionRow,
    FindingRow,
    LedgerRow,
    VerdictRow,
    as_stored,
)
from earned.records import folder
from earned.records.store import append_rows, encode_row, read_file


def move_out_fleeting(repository: Repository, closed: Collection[str]) -> None:
    """Move to the local file each of these findings that git has not seen and no person judged.

    Hold the ledger's lock. Rows are written before they are removed, so a kill loses none.
    """
    root, path = repository.root, ledger_path(repository.root)
    lines = (read_file(path) or b"").splitlines(keepends=True)
    in_git = _lines_in_git(repository, path)
    reader = row_reader()
    rows = [next(reader.parse([line]), None) for line in lines]
    movable = [
        row is not None and _is_measured(row) and line.strip() not in in_git
        for line, row in zip(lines, rows, strict=True)
    ]
    gone = set(closed) & {row.id for row in rows if isinstance(row, FindingRow)}
    gone -= {id for row, can in zip(rows, movable, strict=True) if not can for id in _ids(row)}
    if not gone:
        return

    splitter = _Splitter(Ledger.read(root), [row for row in rows if row], gone)
    staying, moved = [], []
    for line, row in zip(lines, rows, strict=True):
        if row is None or gone.isdisjoint(_ids(row)):
            staying.append(line)
        elif isinstance(row, VerdictRow) and splitter.is_needed(row):
            staying.append(encode_row(as_stored(splitter.only(row, _ids(row) - gone))))
        else:
            moved.append(splitter.only(row, gone) if isinstance(row, VerdictRow) else row)
    append_rows(folder.state_folder(root) / folder.FLEETING, map(as_stored, moved))
    if staying or in_git:
        write_file(path, b"".join(staying), alone=True)
        return
    remove(path)
    if not _lines_in_git(repository, path.with_name(".gitattributes")):
        folder.stop_merging_by_union(path)


class _Splitter:
    """Divides a verdict that speaks both of findings that go and of findings that stay."""

    def __init__(self, ledger: Ledger, rows: Iterable[LedgerRow], gone: set[str]) -> None:
        self._findings = ledger.findings
        self._gone = gone
        self._cited = {
            row.verdict_id for row in rows if not isinstance(row, VerdictRow) and row.id not in gone
        }

    def is_needed(self, verdict: VerdictRow) -> bool:
        """Whether it introduces, closes, rewords or may reopen a finding that stays."""
        staying = [self._findings.get(id) for id in _ids(verdict) - self._gone]
        return verdict.verdict_id in self._cited or any(
            entry is None or entry.disposition or entry.id in verdict.current for entry in staying
        )

    def only(self, verdict: VerdictRow, ids: set[str]) -> VerdictRow:
        reported = tuple(id for id in verdict.finding_ids if id in ids)
        entries = [self._findings[id] for id in reported if id in self._findings]
        return structs.replace(
            verdict,
            finding_ids=reported,
            closes=tuple(id for id in verdict.closes if id in ids),
            current={id: wording for id, wording in verdict.current.items() if id in ids},
            by_severity=dict(Counter(entry.severity for entry in entries)),
            by_class=dict(Counter(entry.class_ for entry in entries)),
        )


def _is_measured(row: LedgerRow) -> bool:
    if isinstance(row, VerdictRow):
        return row.source == MEASURED_SOURCE
    return row.auto if isinstance(row, DispositionRow) else bool(row.fact)


def _ids(row: LedgerRow | None) -> set[str]:
    if isinstance(row, VerdictRow):
        return {*row.finding_ids, *row.returned_ids, *row.closes, *row.current}
    return {row.id} if row else set()


def _lines_in_git(repository: Repository, path: Path) -> set[bytes]:
    """Return the file's lines as committed or staged."""
    name = path.relative_to(repository.root).as_posix()
    versions = TreeStore(repository).read_objects([f"HEAD:{name}", f":{name}"])
    return {line.strip() for content in versions.values() for line in content.splitlines()}
