"""A batch from end to end: read the jobs, keep the workers fed, and write each result at once."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import structs

from earned.batch.intake import Defaults, Intake, id_of
from earned.batch.job import Job, Row, error_row
from earned.batch.pool import Pool, run_tasks
from earned.batch.records import read_records
from earned.batch.repos import NotOnThisWorker, pack_of
from earned.batch.results import claimed, resume
from earned.batch.worker import audit_job
from earned.ledger.store import append_rows
from earned.model.errors import EarnedError
from earned.model.verdict import Verdict

_MOST_PROBLEMS = 10


@dataclass
class Summary:
    """Of the whole results file, with the rows of earlier runs."""

    verdicts: Counter[str] = field(default_factory=Counter)
    errors: int = 0
    resumed: int = 0
    """Jobs that an earlier run had finished."""
    duplicates: int = 0
    """Rows that were left out because an earlier one has their id."""
    resolved: int | None = None
    total_reward: float = 0.0
    problems: list[str] = field(default_factory=list)
    """The first few errors and duplicates."""

    def add(self, row: Row) -> None:
        if row.get("error"):
            self.errors += 1
            self.complain(f"{row['id']}: {row['error']}")
            return
        self.verdicts[str(row.get("verdict"))] += 1
        self.total_reward += row["reward"] or 0
        if "resolved" in row:
            self.resolved = (self.resolved or 0) + bool(row["resolved"])

    def complain(self, problem: str) -> None:
        if len(self.problems) < _MOST_PROBLEMS:
            self.problems.append(problem)

    @property
    def mean_reward(self) -> float | None:
        audited = self.verdicts.total()
        return round(self.total_reward / audited, 4) if audited else None

    @property
    def rows(self) -> int:
        return self.verdicts.total() + self.errors

    def as_json(self) -> dict[str, object]:
        names = ("rows", "errors", "resumed", "duplicates", "resolved", "mean_reward")
        verdicts = {verdict.value: self.verdicts[verdict] for verdict in Verdict}
        return {"verdicts": verdicts, **{name: getattr(self, name) for name in names}}


def run_batch(
    jobs_file: Path, out: Path, pool: Pool, defaults: Defaults, advance: Callable[[str], None]
) -> Summary:
    """`advance` is called once for each row of `jobs_file`, with what became of it."""
    out, summary = out.resolve(), Summary()
    if out in (path.resolve() for path in (jobs_file, defaults.instances) if path):
        raise EarnedError(f"{out} is an input; give --out a file of its own")
    finished: set[str] = set()

    def write(row: Row) -> None:
        append_rows(out, [row])
        summary.add(row)
        advance(f"{row['id']}: {row.get('verdict', 'error')}")

    def unfinished(intake: Intake) -> Iterator[Job]:
        seen: set[str] = set()
        for record in read_records(jobs_file):
            id = record.place if (own := id_of(record)) is None else own
            # As it will be read back: the file holds only valid Unicode.
            key = str(id).encode(errors="replace").decode()
            if key in seen:
                summary.duplicates += 1
                summary.complain(f"{record.place} is left out: an earlier job has the id {id}")
                advance(f"{id}: duplicate")
                continue
            seen.add(key)
            if key in finished:
                summary.resumed += 1
                advance(f"{id}: already done")
                continue
            try:
                yield intake.job(record)
            except (EarnedError, OSError, ValueError) as error:
                write(error_row(id, f"{jobs_file.name}, {record.place}: {error}"))
        if not seen:
            summary.complain(f"{jobs_file} has no jobs")

    with closing(Intake(jobs_file, defaults)) as intake, claimed(out):
        for row in resume(out):
            finished.add(str(row["id"]))
            summary.add(row)
        for job, result in run_tasks(pool, audit_job, unfinished(intake), _with_its_pack):
            write(error_row(job.id, str(result)) if isinstance(result, EarnedError) else result)
    return summary


def _with_its_pack(job: Job, error: BaseException) -> Job | None:
    if isinstance(error, NotOnThisWorker) and job.pack is None:
        return structs.replace(job, pack=pack_of(job.repo, job.refs))
    return None
