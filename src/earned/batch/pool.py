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
    amend: Callable[[Task, BaseException], Task | None] = lambda *_: None,
) -> Iterator[tuple[Task, Result | EarnedError]]:
    """Each task with its result or its error, as they finish.

    `amend` may answer an error with the task to run instead. `tasks` is read only as workers come
    free, so memory does not grow with their number.
    """
    waiting = iter(tasks)
    running: dict[Future[Result], Task] = {}
    retries: set[Future[Result]] = set()

    def start(task: Task) -> Future[Result]:
        running[future := pool.submit(work, task)] = task
        return future

    while True:
        for task in islice(waiting, max(pool.size() - len(running), 0)):
            start(task)
        if not running:
            return
        for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
            task, was_a_retry = running.pop(future), future in retries
            retries.discard(future)
            if future.cancelled():
                raise EarnedError("the cluster dropped its tasks; run this again to resume")
            if (error := future.exception()) is None:
                yield task, future.result()
            elif pool.deserves_a_retry(error) and not was_a_retry:
                retries.add(start(task))
            elif isinstance(instead := _amended(amend, task, error), EarnedError):
                yield task, instead
            else:
                start(instead)


def _amended(
    amend: Callable[[Task, BaseException], Task | None], task: Task, error: BaseException
) -> Task | EarnedError:
    try:
        instead = amend(task, error)
    except EarnedError as refusal:
        return refusal
    return _explained(error) if instead is None else instead


def _explained(error: BaseException) -> EarnedError:
    if isinstance(error, EarnedError):
        return error
    # By name, since Dask is optional.
    if type(error).__name__ in ("BrokenProcessPool", "KilledWorker"):
        return EarnedError("its worker died each time that it was tried")
    if isinstance(error, OSError):
        return EarnedError(str(error))
    return EarnedError(f"a bug in earned, not a verdict: {error!r}")
