"""The `[hooks]` table."""

from typing import Literal

import msgspec


class HookSettings(msgspec.Struct, frozen=True, kw_only=True):
    block: tuple[Literal["review", "inconclusive"], ...] = ()
    capture: bool = True
    """Keep the failed tool calls of subagents, redacted, to learn from."""
