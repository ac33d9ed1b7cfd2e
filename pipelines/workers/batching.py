"""Gathers single jobs into batches for the workers: a model labels twenty pages for the price of three."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

from pipelines.workers.pool import Abandoned, JobError

A = TypeVar("A")
B = TypeVar("B")
_GATHER_SECONDS, _MOST_ITEMS, _MOST_BYTES = 0.04, 32, 2_000_000


class Batcher(Generic[A, B]):
    """Sends single items to `run` in batches, limited by count, size and waiting time."""

    def __init__(self, run: Callable[[list[A]], Awaitable[list[B]]]) -> None:
        self._run = run
        self._gathered: list[tuple[A, asyncio.Future[B]]] = []
        self._bytes = 0
        self._timer: asyncio.TimerHandle | None = None
        self._tasks: set[asyncio.Task[None]] = set()

    async def result_of(self, item: A, size: int) -> B:
        loop = asyncio.get_running_loop()
        result: asyncio.Future[B] = loop.create_future()
        self._gathered.append((item, result))
        self._bytes += size
        if len(self._gathered) >= _MOST_ITEMS or self._bytes >= _MOST_BYTES:
            self._send()
        elif not self._timer:
            self._timer = loop.call_later(_GATHER_SECONDS, self._send)
        return await result

    def _send(self) -> None:
        if self._timer:
            self._timer.cancel()
        task = asyncio.create_task(run_batch(self._run, self._gathered))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        self._gathered, self._bytes, self._timer = [], 0, None


async def run_batch(run: Callable[[list[A]], Awaitable[list[B]]], batch: list[tuple[A, asyncio.Future[B]]]) -> None:
    """Give each item's future its result. A failed batch is tried item by item, so that a bad item fails alone."""
    try:
        values = await run([item for item, _ in batch])
    except Exception as error:
        if len(batch) > 1 and isinstance(error, JobError) and not isinstance(error, Abandoned):
            await asyncio.gather(*(run_batch(run, [each]) for each in batch))
        for _, result in batch:
            if not result.done():
                result.set_exception(error)
    else:
        for (_, result), value in zip(batch, values, strict=True):
            if not result.done():
                result.set_result(value)
