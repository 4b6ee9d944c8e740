"""The `[drift]` table."""

import msgspec


class DriftSettings(msgspec.Struct, frozen=True, kw_only=True):
    guard: bool = False
