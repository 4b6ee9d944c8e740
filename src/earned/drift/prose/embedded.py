"""The parts of an instruction file that are data: front matter and `earned` blocks."""

import re

import msgspec

from earned.config.drift import RuleSettings
from earned.drift.document import Document
from earned.drift.explicit import add_explicit
from earned.drift.rule import Scope

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|$)", re.DOTALL)
# Cursor writes `globs: *.ts`, which is not YAML, so a YAML parser will not do.
_GLOBS = re.compile(r"(?im)^(?:globs?|paths?|applyTo)[ \t]*:(.*(?:\n[ \t\]-].*)*)")
_GLOB = re.compile(r"""(?<!\S)#.*|(?<!\S)-(?!\S)|((?:\{[^{}\n]*\}|\[\w+\]|[^\s,"'\[\]])+)""")


class _RuleBlock(msgspec.Struct, forbid_unknown_fields=True):
    rules: list[dict[str, object]]


def split_front_matter(document: Document, text: str) -> str:
    """Set the document's scope, and return its body with every line where it was."""
    found = _FRONT_MATTER.match(text)
    if not found:
        return text
    fields = found[1] or ""
    listed = _GLOBS.search(fields)
    globs = (
        [glob for glob in _GLOB.findall(listed[1]) if glob not in ("", "null")] if listed else []
    )
    if globs:
        wanted = tuple(glob.removeprefix("./") for glob in globs if not glob.startswith("!"))
        unwanted = tuple(glob[1:] for glob in globs if glob.startswith("!"))
        everywhere = not wanted or {"*", "**", "**/*"} & set(wanted)
        document.scope = Scope(globs=() if everywhere else (wanted,), exclude=unwanted)
    elif re.search(r"(?im)^trigger\s*:\s*manual", fields):
        return ""
    return "\n" * found[0].count("\n") + text[found.end() :]


def is_rule_fence(info: str) -> bool:
    return bool({"earned", "earned-rules"} & set(info.lower().split()))


def add_fenced_rules(document: Document, toml: str, source: str) -> None:
    known = {field.encode_name for field in msgspec.structs.fields(RuleSettings)}
    try:
        rows = msgspec.toml.decode(toml, type=_RuleBlock).rules
        if unknown := sorted({key for row in rows for key in row} - known):
            raise msgspec.ValidationError(f"unknown key {unknown[0]!r}")
        add_explicit(document, msgspec.convert(rows, list[RuleSettings]), source)
    except msgspec.DecodeError as error:
        document.warnings.append(f"the earned block at {source} is skipped: {error}")
