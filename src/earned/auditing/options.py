from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from earned.config.settings import Config


@dataclass(frozen=True, kw_only=True)
class Options:
    """How to audit, as against what."""

    config: Path | Config | None = None
    """Overrides the repository's own."""
    repeat: int | None = None
    accept: Collection[str] = ()
    cache: bool = True
    static: bool = False
    detect_gaming: bool = True
    drift: bool = True
    runtime: str | None = None
    """The agent host whose profile of drift rules applies."""
    progress: Callable[[str], None] | None = None
