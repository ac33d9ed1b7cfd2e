"""Sharing work between this process and workers, where this one is ready at once and they are slow to start."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

from pipelines.workers.pool import WorkerPool
from pipelines.workers.private_loop import PrivateLoop

A = TypeVar("A")
B = TypeVar("B")
# So that a worker has its next item while this process is busy with one.
_ITEMS_AHEAD = 3
_POLL_SECONDS = 0.001


def map_with_helpers(here: Callable[[A], B], there: Callable[[A], B], items: Iterable[A], helpers: int) -> Iterator[B]:
    """The results in any order. `there` is what a worker calls in place of `here`. Raises JobError if it fails."""
    remaining, pool = iter(items), WorkerPool(helpers)
    under_way: set[asyncio.Task[B]] = set()

    async def finished(timeout: float | None) -> list[B]:
        done, _ = await asyncio.wait(under_way, timeout=timeout) if under_way else (set(), None)
        under_way.difference_update(done)
        # This takes every exception, so that asyncio does not log the later ones as lost.
        return await asyncio.gather(*done)

    with PrivateLoop() as loop:
        try:
            for item in remaining:
                ahead = islice(remaining, _ITEMS_AHEAD * helpers - len(under_way))
                under_way.update(loop.create_task(pool.run(there, each)) for each in ahead)
                yield from loop.run(finished(_POLL_SECONDS))
                yield here(item)
            yield from loop.run(finished(None))
        finally:
            for task in under_way:
                task.cancel()
            loop.run(pool.close())
