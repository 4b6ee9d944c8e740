"""The findings commands, as text for a person."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from earned.ledger.fold import Entry
from earned.ledger.queries import Debt, Listing, worst_first
from earned.ledger.rows import STATUSES
from earned.model.text import counted, one_line

if TYPE_CHECKING:
    from earned.ledger.dispose import Disposed
    from earned.ledger.record import Recorded
    from earned.ledger.scope import Scope

_MOST_SHOWN = 200
# The stored warnings are codes, and these do not explain themselves.
_WARNING_MEANINGS = {
    "resolution_unmatched": "this reviewer has no such finding in this phase",
    "resolution_contradicted": "the report also lists it, so it stays open",
    "resolution_needs_fact": "only a later measurement can close it",
    "resolution_without_evidence": "it stays open",
    "test_gate_unrecorded": "the report does not say whether the tests ran",
    "not_checked_contradicted": "`test_gate` says that the tests ran",
}


def recorded_text(result: "Recorded") -> str:
    word = result.verdict or result.outcome
    meaning = f" ({result.outcome})" if word != result.outcome else ""
    lines = [f"{result.agent} on {result.phase}, attempt {result.attempt}: {word}{meaning}"]
    if result.lowered_by:
        facts = " and ".join(result.lowered_by)
        lines.append(f"  Lowered from {result.agent_verdict}, because {facts} failed.")
    if result.duplicate:
        return "\n".join([*lines, f"  Already recorded as {result.verdict_id}."])
    lines.append(
        f"  {counted(result.findings, 'finding')}: {result.new} new, {result.rematched} reworded, "
        f"{result.reopened} reopened. {result.resolved} resolved, "
        f"{len(result.unaddressed)} unaddressed."
    )
    for rematch in result.rematches:
        lines += [f"  {rematch.id}  was: {rematch.was}", f"  {'':12}  now: {rematch.now}"]
    lines += [
        f"  not checked: {c['check']} ({c['reason'] or 'no reason given'})"
        for c in result.not_checked
    ]
    lines += [f"  warning: {_explained(warning)}" for warning in dict.fromkeys(result.warnings)]
    return "\n".join([*lines, f"  Recorded in {result.ledger}."])


def _explained(warning: str) -> str:
    meaning = _WARNING_MEANINGS.get(warning.partition(":")[0])
    return f"{warning} ({meaning})" if meaning else warning


def disposed_text(result: "Disposed") -> str:
    lines = [f"{id}  {result.disposition}" for id in result.disposed]
    lines += [f"{one_line(skipped.id)}  skipped: {skipped.why}" for skipped in result.skipped]
    return "\n".join(lines) or "No open finding matches."


def listing_text(listing: Listing) -> str:
    ordered = sorted(worst_first(listing.findings), key=lambda entry: STATUSES.index(entry.status))
    lines = list(_entries(ordered))
    by_status = listing.counts.by_status
    tally = ", ".join(f"{by_status[status]} {status}" for status in STATUSES if status in by_status)
    lines.append(
        f"{counted(listing.counts.total, 'finding')}: {tally}." if tally else "No findings."
    )
    if churn := listing.churn:
        lines.append(
            f"Churn {churn.rate:g} over {counted(churn.reports, 'report')}: "
            f"{churn.added} added, {churn.dropped} dropped."
        )
    if listing.malformed_rows:
        lines.append(f"Passed over {counted(listing.malformed_rows, 'unreadable line')}.")
    if listing.undefined_ids:
        lines.append(f"No row defines {one_line(', '.join(listing.undefined_ids[:20]))}.")
    return "\n".join(lines)


def debt_line(debt: Debt) -> str:
    return f"{debt.deferred_count} deferred, {debt.open_count} open"


def debt_text(debt: Debt) -> str:
    entries = [e for phase in debt.phases for e in (*worst_first(phase.open), *phase.deferred)]
    lines = [*_entries(entries), f"{one_line(debt.milestone)}: {debt_line(debt)}."]
    for milestone, count in debt.other_milestones.items():
        lines.append(f"{count} more in {one_line(milestone)}; --milestone shows them.")
    return "\n".join(lines)


def scope_text(scope: "Scope") -> str:
    lines = [
        f"  {one_line(lead.path)}" + ("  (a test for a declared file)" if lead.hint else "")
        for lead in scope.candidates
    ]
    changed = counted(len(scope.changed), "changed file")
    excluded = f", leaving out {len(scope.excluded)} lock or tool files" if scope.excluded else ""
    return "\n".join([f"Not declared: {len(scope.candidates)} of {changed}{excluded}.", *lines])


def _entries(entries: list[Entry]) -> Iterator[str]:
    for entry in entries[:_MOST_SHOWN]:
        about = filter(None, (entry.where, f"[{entry.agent} on {entry.phase}]"))
        columns = f"{entry.status:9}  {entry.severity:8}  {entry.class_:11}"
        yield f"{one_line(entry.id)}  {columns}  {one_line(' '.join(about))}"
        yield f"    {one_line(entry.summary)}"
        if entry.first_worded and entry.first_worded.severity != entry.severity:
            yield f"    first rated {one_line(entry.first_worded.severity)}"
        if entry.disposition:
            lapsed = "reported again after being " if entry.status == "open" else ""
            yield "    " + one_line(lapsed + _closure(entry))
    if len(entries) > _MOST_SHOWN:
        yield f"… and {len(entries) - _MOST_SHOWN} more; narrow the list, or use --json."
    if entries:
        yield ""


def _closure(entry: Entry) -> str:
    who, why = entry.disposed_by or "a person", entry.reason or "no reason given"
    # A reviewer's answer is stored in pan-wizard's words, which already name the reviewer.
    if why.startswith(f"resolved by {entry.agent} "):
        return f"{entry.disposition} {why.removeprefix('resolved ')}"
    return f"{entry.disposition} by {who}: {why}"
