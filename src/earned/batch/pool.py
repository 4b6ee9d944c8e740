"""Feeding tasks to workers, never more at once than they can start."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import islice
from typing import Protocol, TypeVar

from earned.model.errors import EarnedError

Task = TypeVar("Task")
Result = TypeVar("Result")

_POLL_SECONDS = 1


class Pool(Protocol):
    def size(self) -> int:
        """How many tasks can run now. Raises EarnedError when none ever will."""

    def submit(self, work: Callable[[Task], Result], task: Task) -> Future[Result]: ...

    def deserves_a_retry(self, error: BaseException) -> bool:
        """Whether the worker died, and the pool has not tried the task again by itself."""


def run_tasks(
    pool: Pool,
    work: Callable[[Task], Result],
    tasks: Iterable[Task],
    mend: Callable[[Task, BaseException], Task | None] = lambda *_: None,
) -> Iterator[tuple[Task, Result | EarnedError]]:
    """Each task with its result or its error, as they finish.

    `mend` may answer an error with the task to run instead. `tasks` is read only as workers come
    free, so memory does not grow with their number.
    """
    waiting = iter(tasks)
    running: dict[Future[Result], tuple[Task, bool]] = {}
    while True:
        for task in islice(waiting, max(pool.size() - len(running), 0)):
            running[pool.submit(work, task)] = (task, False)
        if not running:
            return
        for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
            task, retried = running.pop(future)
            if future.cancelled():
                raise EarnedError("the cluster dropped its tasks; run this again to resume")
            if (error := future.exception()) is None:
                yield task, future.result()
            elif pool.deserves_a_retry(error) and not retried:
                running[pool.submit(work, task)] = (task, True)
            else:
                try:
                    mended = mend(task, error)
                except EarnedError as refusal:
                    mended, error = None, refusal
                if mended is None:
                    yield task, _explained(error)
                else:
                    running[pool.submit(work, mended)] = (mended, retried)


def _explained(error: BaseException) -> EarnedError:
    if isinstance(error, EarnedError):
        return error
    # By name, since Dask is optional.
    if type(error).__name__ in ("BrokenProcessPool", "KilledWorker"):
        return EarnedError("its worker died each time that it was tried")
    if isinstance(error, OSError):
        return EarnedError(str(error))
    return EarnedError(f"a bug in earned, not a verdict: {error!r}")
