"""Maps a function over batches in worker processes, for commands that are not a crawl."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Protocol, TypeVar

from pipelines.options import Options
from pipelines.workers.batching import run_batch
from pipelines.workers.pool import JobError, WorkerPool, usable_cores
from pipelines.workers.private_loop import PrivateLoop

A = TypeVar("A")
B = TypeVar("B")
# One process cannot feed more.
_MOST_WORKERS = 8


class Spread(Protocol):
    """Other machines that can reach the store."""

    def map(
        self, job: Callable[[Options, list[str]], B], options: Options, keys: Iterable[str], total: int
    ) -> Iterator[B]:
        """The job's result for each share of the keys, in any order. A job may be run twice."""


def worker_count(options: Options, cores: int = 0) -> int:
    """`cores` is a share of the machine, where others use it too."""
    return options.workers or min(cores or usable_cores(), _MOST_WORKERS)


def batched(items: Iterable[A], size: int) -> Iterator[list[A]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def map_batches(
    job: Callable[[Options, Sequence[A]], list[B]], options: Options, batches: Iterable[list[A]], *, timed: bool = True
) -> Iterator[list[tuple[A, B | JobError]]]:
    """Each item with its result, in order, a few batches in memory at a time. An item that fails fails alone."""
    size = worker_count(options)
    pool = WorkerPool(size, cpu_seconds=options.max_analysis_seconds if timed else 0)

    async def attempt(batch: list[A]) -> list[tuple[A, B | JobError]]:
        futures: list[asyncio.Future[B]] = [asyncio.Future() for _ in batch]
        outcomes = asyncio.gather(*futures, return_exceptions=True)
        await run_batch(lambda items: pool.run(job, options, items), list(zip(batch, futures, strict=True)))
        return list(zip(batch, [_unless_fatal(each) for each in await outcomes], strict=True))

    async def result(task: "asyncio.Task[list[tuple[A, B | JobError]]]") -> list[tuple[A, B | JobError]]:
        return await task

    with PrivateLoop() as runner:
        under_way = deque[asyncio.Task[list[tuple[A, B | JobError]]]]()
        try:
            for batch in batches:
                under_way.append(runner.create_task(attempt(batch)))
                if len(under_way) > 2 * size:
                    yield runner.run(result(under_way.popleft()))
            while under_way:
                yield runner.run(result(under_way.popleft()))
        finally:
            for task in under_way:
                task.cancel()
            runner.run(pool.close())


def _unless_fatal(outcome: B | BaseException) -> B | JobError:
    if isinstance(outcome, BaseException) and not isinstance(outcome, JobError):
        raise outcome
    return outcome
