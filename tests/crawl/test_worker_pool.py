import asyncio
import os
import subprocess
import sys
import time

import numpy as np
import pytest

from classifiers.errors import ShiwakeError
from pipelines.workers.pool import JobError, WorkerPool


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


def test_a_worker_is_out_of_reach_of_ctrl_c_and_stays_where_its_niceness_counts():
    pool = WorkerPool(1, niceness=3)

    async def work():
        pid = await pool.run(os.getpid)
        return os.getpgid(pid) == pid, os.getsid(pid), os.getpriority(os.PRIO_PROCESS, pid)

    assert with_pool(pool, work) == (True, os.getsid(0), min(os.nice(0) + 3, 19))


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


def test_an_error_between_batches_does_not_keep_the_program_from_ending():
    script = """
from operator import getitem
from pipelines.options import Options
from pipelines.workers.parallel import map_batches

def fail():
    results = map_batches(getitem, Options(workers=1), [[1], [2]])
    for _ in results:
        raise KeyError("mine")

fail()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert done.returncode == 1 and done.stderr.endswith("KeyError: 'mine'\n")


def test_any_failure_to_start_a_process_reaches_the_jobs(monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path, "no\0such"])
    pool = WorkerPool(1)
    with pytest.raises(ShiwakeError, match=r"cannot start a worker process.*null byte"):
        with_pool(pool, lambda: asyncio.wait_for(pool.run(os.getpid), 30))


def test_a_result_that_cannot_be_read_costs_only_its_job():
    pool = WorkerPool(1)
    unreadable = "type('Unreadable', (), {'__reduce__': lambda self: (int, ('x',))})()"

    async def work():
        jobs = asyncio.gather(pool.run(eval, unreadable), pool.run(abs, -1), return_exceptions=True)
        return await asyncio.wait_for(jobs, 30)

    failure, result = with_pool(pool, work)
    assert isinstance(failure, JobError) and "ValueError" in str(failure) and result == 1
