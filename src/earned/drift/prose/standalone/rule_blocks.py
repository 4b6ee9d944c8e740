"""Rules that are spelled out as TOML, in a code block whose language is `earned`."""

import msgspec

from earned.config.drift import RuleSettings
from earned.drift.document import Document
from earned.drift.explicit import add_explicit


class _RuleBlock(msgspec.Struct, forbid_unknown_fields=True):
    rules: list[dict[str, object]]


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
