"""Keeping a subagent's failed tool calls, grouped and redacted, when it ends."""

import re
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from earned.config.loading import config_on_disk
from earned.learn.transcripts import ToolCall, read_tool_parts, read_transcript
from earned.ledger.blocks import fields_of, text_of
from earned.ledger.folder import PLANNING, locked, state_folder
from earned.ledger.redact import redact, storable
from earned.ledger.store import encode_row, read_object
from earned.ledger.traces import KEEP_SECONDS, SAFE_ID, Event, log_events
from earned.model.finding import digest
from earned.model.text import uncoloured
from earned.repo.files import write_file

_MOST_EVENTS = 10
_MESSAGE_LIMIT = 160
_READ_CHARACTERS = 100_000
_CLASSES = {
    "user_rejected": r"^.{0,40}user (doesn't want|does not want|rejected|declined|denied)",
    "exit_code": r"^Exit code",
    "permission_denied": r"permission|not allowed|EACCES|EPERM|access (is )?denied",
    "edit_precondition": r"not been read|read it first|modified since|string to replace"
    r"|old_str|no changes to make|no match found|patch verification failed",
    "not_found": r"not found|does not exist|no such|ENOENT",
    "tool_input": r"validation|invalid (input|argument|param)|required param",
    "network_or_timeout": r"timed? ?out|network|ECONN|ENOTFOUND|EAI_AGAIN|socket|fetch failed",
}
_TELLING_LINE = re.compile(r"(?i)error|exception|fatal|failed|not found|no such|denied|cannot")


class Captured(msgspec.Struct):
    enabled: bool = True
    tool_calls: int = 0
    tool_errors: int = 0
    events: int = 0


class _Cursor(msgspec.Struct):
    """How much of one subagent's transcript is already in the trace."""

    v: int = 1
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


class _Failure(NamedTuple):
    tool: str
    error_class: str
    message_sig: str
    exit_code: int | None
    message: str
    command: str | None


def capture_enabled(root: Path) -> bool:
    pan_config = read_object(root / PLANNING / "config.json", dict[str, Any]) or {}
    turned_off = fields_of(pan_config.get("execution")).get("error_pattern_learning") is False
    return not turned_off and config_on_disk(root).hooks.capture


def capture_subagent(root: Path, payload: Mapping[str, Any]) -> Captured:
    """Take a host's SubagentStop payload. A repeated hook or a resumed agent adds nothing twice.

    A payload that names no subagent is ignored. Raises EarnedError for a broken config or a
    record that cannot be written.
    """
    if not capture_enabled(root):
        return Captured(enabled=False)
    agent_id = _safe_id(payload, "agent_id", "agentId")
    path, shared = _locate(payload, agent_id)
    if not (agent_id or path):
        return Captured()
    parts = payload.get("tool_parts")
    measured = bool(path) or parts is not None
    transcript = (
        read_transcript(path, agent_id if shared else None) if path else read_tool_parts(parts)
    )
    about = read_object(path.with_suffix(".meta.json"), dict[str, Any]) if path else None
    name = _field(payload, "agent_type", "agentType") or _field(about or {}, "agentType")
    agent = storable(name, 64) or "subagent"
    identity = digest(str(path), "" if path and not shared else agent_id)[:16]
    with locked(root, "capture"):
        cursor_path = state_folder(root) / "cursors" / f"{identity}.json"
        stored = read_object(cursor_path, _Cursor)
        seen = stored or _Cursor()
        calls = transcript.calls[seen.calls :]
        if stored and not calls:
            return Captured()
        reached = _Cursor(
            calls=len(transcript.calls),
            input_tokens=transcript.tokens("input_tokens"),
            output_tokens=transcript.tokens("output_tokens"),
        )
        failures = [_failure(call, call.error) for call in calls if call.error is not None]
        events = _failure_events(failures, agent, agent_id or identity)
        totals = {
            "agent_id": agent_id or identity,
            "input_tokens": reached.input_tokens - seen.input_tokens,
            "output_tokens": reached.output_tokens - seen.output_tokens,
            "tool_calls": len(calls) if measured else None,
            "tool_errors": len(failures) if measured else None,
        }
        ended = Event(agent=agent, type="decision", category="agent_completion", context=totals)
        log_events(root, [*events, ended])
        write_file(cursor_path, encode_row(reached))
        _prune(cursor_path.parent)
    return Captured(True, len(calls), len(failures), len(events))


def _field(payload: Mapping[str, Any], *names: str) -> str:
    return next(filter(None, (text_of(payload.get(name)) for name in names)), "")


def _safe_id(payload: Mapping[str, Any], *names: str) -> str:
    id = _field(payload, *names)
    return id if re.fullmatch(SAFE_ID, id, re.ASCII) else ""


def _locate(payload: Mapping[str, Any], agent_id: str) -> tuple[Path | None, bool]:
    """The subagent's transcript, and whether other agents share it. Never the parent's own."""
    own = Path(_field(payload, "agent_transcript_path")).expanduser()
    parent = Path(_field(payload, "transcript_path", "transcriptPath")).expanduser()
    candidates = [own] if own != parent else []
    if agent_id and parent.name == "events.jsonl" and parent.is_file():
        return parent, True
    if agent_id and parent.name and (session := _safe_id(payload, "session_id")):
        subagents, name = parent.parent / session / "subagents", f"agent-{agent_id}.jsonl"
        candidates += [subagents / name, *sorted(subagents.glob(f"workflows/*/{name}"))]
    return next((path for path in candidates if path.is_file()), None), False


def _failure(call: ToolCall, error: str) -> _Failure:
    text = re.sub(r"</?tool_use_error>", "", uncoloured(error[:_READ_CHARACTERS])).strip()
    text = redact(text)
    found = (name for name, rule in _CLASSES.items() if re.search(rule, text[:500], re.IGNORECASE))
    exited = re.match(r"Exit code:? (-?\d{1,9})\b", text)
    message = storable(_telling_line(text[exited.end() :]) if exited else text, _MESSAGE_LIMIT)
    message = message or storable(text, _MESSAGE_LIMIT)
    return _Failure(
        tool=storable(call.tool, 100),
        error_class=next(found, "other"),
        message_sig=digest(re.sub(r"[0-9]+", "#", message.lower()))[:12],
        exit_code=int(exited[1]) if exited else None,
        message=message,
        command=storable(call.command[:_READ_CHARACTERS], _MESSAGE_LIMIT) or None,
    )


def _telling_line(output: str) -> str:
    """A command's first line is often a banner, and a traceback's are only its frames."""
    lines = [line for line in output.splitlines() if line.strip()]
    telling = (line for line in lines if line[0] not in " \t=_" and _TELLING_LINE.search(line))
    return next(telling, lines[0] if lines else "")


def _failure_events(failures: Sequence[_Failure], agent: str, agent_id: str) -> list[Event]:
    first = {failure[:3]: failure for failure in reversed(failures)}
    return [
        Event(
            v=5,
            agent=agent,
            type="error",
            category="tool_error",
            description=f"{first[group].tool} failed: {first[group].message}",
            context={**first[group]._asdict(), "count": count, "agent_id": agent_id},
        )
        for group, count in Counter(failure[:3] for failure in failures).most_common(_MOST_EVENTS)
    ]


def _prune(cursors: Path) -> None:
    for cursor in cursors.iterdir():
        if time.time() - cursor.stat().st_mtime > KEEP_SECONDS:
            cursor.unlink()
