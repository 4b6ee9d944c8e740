"""The `[drift]` table."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

Severity = Literal["error", "warning", "info"]
Grade = Literal["error", "warning", "info", "off"]
Pack = Literal["pan"]
Within = Literal["code", "comments", "anywhere"]
Text = Annotated[str, Meta(min_length=1)]

_CHECK_KEYS = ("pattern", "regex", "import", "file_name", "protect", "max_lines")


class RuleSettings(msgspec.Struct, frozen=True, kw_only=True):
    """A rule that is spelled out, in the config or in an `earned` block."""

    id: Text
    pattern: Text | None = None
    regex: Text | None = None
    import_: Text | None = msgspec.field(default=None, name="import")
    file_name: Text | None = None
    protect: Text | None = None
    max_lines: Annotated[int, Meta(ge=1)] | None = None
    within: Within = "code"
    """Where `regex` may match."""
    language: str | None = None
    globs: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    severity: Severity = "warning"
    message: str = ""

    def __post_init__(self) -> None:
        checks = self.pattern, self.regex, self.import_, self.file_name, self.protect
        if sum(check is not None for check in (*checks, self.max_lines)) != 1:
            raise ValueError(f"rule {self.id!r} needs exactly one of {', '.join(_CHECK_KEYS)}")


class Profile(msgspec.Struct, frozen=True, kw_only=True):
    """Rules to add and to re-grade. One for an agent host applies on top of the table's own."""

    packs: tuple[Pack, ...] = ()
    rules: tuple[RuleSettings, ...] = ()
    severity: dict[str, Grade] = {}
    """By rule id, in which `*` stands for anything."""


class DriftSettings(Profile, frozen=True, kw_only=True):
    guard: bool = False
    threshold: Annotated[float, Meta(ge=0, le=1)] | None = None
    sources: tuple[str, ...] = ()
    """More instruction files, as paths from the repository's root."""
    exclude: tuple[str, ...] = ()
    profiles: dict[str, Profile] = {}
