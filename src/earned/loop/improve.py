"""Attempt after attempt, until a limit is reached."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

from earned.loop.journal import Journal, sole_loop
from earned.loop.outcome import Result, Run, Stop, Turn
from earned.loop.recovery import settle_killed_run
from earned.loop.start import uncommitted
from earned.loop.turn import Attempt, Task
from earned.repo.repository import Repository


@dataclass(frozen=True)
class Limits:
    """With none of them, there is one attempt."""

    turns: int | None = None
    patience: int | None = None
    """Attempts in a row that are not kept."""
    budget: float | None = None
    """Seconds. When they are up, a running attempt is stopped and a running audit finishes."""

    def reached(self, turns: list[Turn], seconds_left: float) -> Stop | None:
        if len(turns) == self.turns or self == Limits():
            return "turns"
        if self.patience and len(turns) >= self.patience:
            recent = turns[-self.patience :]
            if all(turn.result is not Result.KEPT for turn in recent):
                return "patience"
        return "budget" if seconds_left <= 0 else None


def improve(
    task: Task,
    limits: Limits,
    *,
    recover: bool,
    on_turn: Callable[[Turn], None],
    on_note: Callable[[str], None],
) -> Run:
    repository = Repository.find(task.cwd)
    with sole_loop(repository):
        journal = Journal.read(repository)
        for note in settle_killed_run(repository, journal, recover):
            on_note(note)
        left = limits.budget or math.inf
        deadline = time.monotonic() + left
        turns: list[Turn] = []
        while True:
            turns.append(Attempt(repository, task, journal).make(min(task.timeout, left)))
            on_turn(turns[-1])
            left = deadline - time.monotonic()
            if stop := limits.reached(turns, left):
                return Run(turns, stop)
            if uncommitted(repository):
                return Run(turns, "dirty")
