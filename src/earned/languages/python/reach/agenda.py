"""The order in which a change is followed: imports before tests, and facts before guesses."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from earned.languages.effects import Everything

_MOST_SECONDS = 1.5

Step = Callable[[], None]


class Stage(NamedTuple):
    is_after_imports: bool = False
    """What tests do cannot alter what ran before them."""
    is_a_guess: bool = False
    """Such as that a function keeps a result. Guesses upon guesses would soon reach everything."""


class Agenda:
    """A step belongs to the stage in which it was queued, and so do those that it queues."""

    def __init__(self) -> None:
        self.stage = Stage()
        stages = (Stage(late, guess) for guess in (False, True) for late in (False, True))
        self._waiting: dict[Stage, deque[Step]] = {stage: deque() for stage in stages}
        self._done: dict[object, list[Stage]] = {}

    def once(self, key: object, step: Step) -> None:
        """Queue a step, unless one with this key is followed at least as far."""
        stages, now = self._done.setdefault(key, []), self.stage
        if not any(
            late <= now.is_after_imports and guess <= now.is_a_guess for late, guess in stages
        ):
            stages.append(now)
            self._waiting[now].append(step)

    def after_imports(self, step: Step) -> None:
        self._waiting[self.stage._replace(is_after_imports=True)].append(step)

    def guess(self, step: Step) -> None:
        """Queue a step that may not apply. One that rests on another guess is dropped."""
        if not self.stage.is_a_guess:
            self.as_a_guess(step)

    def as_a_guess(self, step: Step) -> None:
        """Queue a step that is always taken, but from which nothing more is guessed."""
        self._waiting[self.stage._replace(is_a_guess=True)].append(step)

    def work_through(self, clock: Callable[[], float]) -> None:
        deadline = clock() + _MOST_SECONDS
        for stage, steps in self._waiting.items():
            self.stage = stage
            while steps:
                if clock() > deadline:
                    raise Everything("the change spreads too widely to be followed")
                steps.popleft()()
