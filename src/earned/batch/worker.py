"""The one function that a batch runs for each job, on this machine or on another."""

from dataclasses import replace

from msgspec import structs

from earned import __version__
from earned.auditing.change import Change
from earned.auditing.engine import Audit, audit_change
from earned.auditing.options import Options
from earned.batch.job import Job, Row, result_row
from earned.batch.patches import change_of
from earned.batch.repos import repository_for
from earned.batch.reward import SUSPECTED_CHEAT, reward_of
from earned.batch.targets import check_targets
from earned.config.loading import config_on_disk, load_config
from earned.config.paths import EARNED_FILES
from earned.model.errors import EarnedError
from earned.model.verdict import worst
from earned.repo.trees import TreeStore


def audit_job(job: Job) -> Row:
    """Raises when the job cannot be audited."""
    if job.version != __version__:
        raise EarnedError(f"the worker has earned {__version__}; install {job.version} there")
    change = change_of(TreeStore(repository_for(job)), job)
    audit = _audit(job, change)
    report = audit.report
    report.head, report.mode = change.head.short, "refs"
    fields = structs.asdict(report)
    if job.static or not (job.fail_to_pass or job.pass_to_pass):
        return result_row(job.id, reward_of(report), **fields)
    targets = check_targets(audit, job.fail_to_pass, job.pass_to_pass)
    reward = reward_of(report, targets)
    cheated = reward <= SUSPECTED_CHEAT
    resolved = False if cheated else targets.met
    return result_row(job.id, reward, resolved=resolved, **fields, **structs.asdict(targets))


def _audit(job: Job, change: Change) -> Audit:
    options = Options(static=job.static)
    own = None if job.config else load_config(change.base.tree)
    if own and not job.overrides:
        return audit_change(change, options)
    # A config that only the change has is never used: it would set its own reward and sandbox.
    config = job.config or (own.config if own else config_on_disk(change.store.repository.root))
    overridden = structs.replace(config, **job.overrides)
    audit = audit_change(change, replace(options, config=overridden))
    if own:
        _add_config_edits(audit, {*own.files, *EARNED_FILES})
    return audit


def _add_config_edits(audit: Audit, files: set[str]) -> None:
    """An audit that is handed its config does not ask whether the change loosens the project's."""
    report = audit.report
    if files.isdisjoint(report.changed):
        return
    read = audit_change(audit.change, Options(static=True, drift=False)).report
    known = {found.id for found in report.findings}
    new = [found for found in read.findings if found.path in files and found.id not in known]
    report.findings += new
    report.verdict = worst([report.verdict, *(f.verdict for f in new if not f.accepted)])
