import asyncio
import os
import time

import numpy as np

from pipelines.workers.pool import WorkerPool


def with_pool(pool, work):
    async def run():
        try:
            return await work()
        finally:
            await pool.close()

    return asyncio.run(run())


def test_large_values_cross_whole_in_both_directions():
    pool, values = WorkerPool(1), [os.urandom(3_000_000), b"", "茶" * 100_000, bytearray(100_000), np.arange(50_000)]
    *plain, array = with_pool(pool, lambda: pool.run(list, values))
    assert plain == values[:-1] and np.array_equal(array, values[-1])


def test_a_second_process_starts_only_when_the_first_falls_behind():
    pool = WorkerPool(2, backlog=2)

    async def processes(at_once):
        return set(await asyncio.gather(*(pool.run(os.getpid) for _ in range(at_once))))

    async def work():
        seen = await processes(2) | await processes(2)
        before, deadline = len(seen), time.monotonic() + 60
        while len(seen) < 2 and time.monotonic() < deadline:
            seen |= await processes(8)
        return before, len(seen)

    assert with_pool(pool, work) == (1, 2)
