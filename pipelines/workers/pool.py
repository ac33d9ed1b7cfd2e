"""Worker processes, so that the event loop only moves bytes. One that dies or overruns costs at most its page."""

import asyncio
import os
import pickle
import signal
import sys
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any, TypeVar

from classifiers.errors import ShiwakeError
from pipelines.workers.process import HEADER, Message

T = TypeVar("T")
_JOBS_AHEAD = 2
_TRIES = 3
BELOW_THE_CRAWL = 5
"""A niceness that keeps the crawl's own process, on which every page waits, from waiting for a core."""
# A group of its own, so that Ctrl-C reaches only the crawl, which then finishes the pages in hand. Not a session, since
# Linux may weigh niceness only within one; and made here, since uvloop lacks the option.
_BOOT = (
    "import os, sys; os.setpgid(0, 0); sys.path[:] = sys.argv[1:]; from pipelines.workers.process import serve; serve()"
)


def usable_cores() -> int:
    """Those that this process may run on, which `taskset` or a container's cpuset can make fewer."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class JobError(Exception):
    """One job could not be done; others can go on."""


class Abandoned(JobError):
    """The job was not done because the crawl is stopping."""


@dataclass(slots=True)
class _Job:
    message: Message
    result: asyncio.Future[Any]
    deaths: int = 0


class WorkerPool:
    """Runs module-level functions in processes that start on first need and never outlive this one."""

    def __init__(self, size: int, *, cpu_seconds: float = 0, niceness: int = 0, backlog: int = 1) -> None:
        """A further process starts when each has more than `backlog` jobs to do."""
        self._size, self._cpu_seconds, self._niceness = size, cpu_seconds, niceness
        self._backlog = backlog
        self._waiting: deque[_Job] = deque()
        self._workers: dict[asyncio.subprocess.Process, deque[_Job]] = {}
        self._keepers: list[asyncio.Task[None]] = []
        self._broken: Exception | None = None

    async def run(self, function: Callable[..., T], *arguments: object, first: bool = False) -> T:
        """`first` puts the job before those that are waiting."""
        if self._broken:
            raise self._broken
        self.start()
        job = _Job(Message((function, arguments, self._cpu_seconds)), asyncio.get_running_loop().create_future())
        (self._waiting.appendleft if first else self._waiting.append)(job)
        self._hand_out()
        unfinished = len(self._waiting) + sum(map(len, self._workers.values()))
        if len(self._keepers) < self._size and unfinished > self._backlog * len(self._keepers):
            self._grow()
        result: T = await job.result
        return result

    def start(self) -> None:
        if not self._keepers:
            self._grow()

    def abandon(self) -> None:
        self._broken = Abandoned("the crawl is stopping")
        for job in chain(self._waiting, *self._workers.values()):
            _settle(job, False, self._broken)

    async def close(self) -> None:
        for keeper in self._keepers:
            keeper.cancel()
        await asyncio.gather(*self._keepers, return_exceptions=True)

    def _grow(self) -> None:
        self._keepers.append(asyncio.create_task(self._keep_one_running()))

    def _hand_out(self) -> None:
        while self._waiting and self._workers:
            process, jobs = min(self._workers.items(), key=lambda worker: len(worker[1]))
            if len(jobs) >= _JOBS_AHEAD:
                return
            jobs.append(self._waiting.popleft())
            assert process.stdin
            if not process.stdin.is_closing():
                process.stdin.writelines(jobs[-1].message)

    async def _keep_one_running(self) -> None:
        failed_starts, cause = 0, "it ended at once; is the machine out of memory?"
        while failed_starts < _TRIES:
            try:
                failed_starts = 0 if await self._run_process() else failed_starts + 1
            except Exception as error:
                failed_starts, cause = failed_starts + 1, str(error)
        self._broken = ShiwakeError(f"cannot start a worker process: {cause}")
        while self._waiting:
            _settle(self._waiting.popleft(), False, self._broken)

    async def _run_process(self) -> bool:
        """Serve jobs until the process dies, and say whether it had started properly."""
        pipe = asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec(
            sys.executable, "-c", _BOOT, *sys.path, stdin=pipe, stdout=pipe, limit=2**22
        )
        assert process.stdin and process.stdout
        jobs: deque[_Job] = deque()
        try:
            process.stdin.writelines(Message(self._niceness))
            await _receive(process.stdout)
            self._workers[process] = jobs
            while True:
                self._hand_out()
                outcome = _outcome(await _receive(process.stdout))
                _settle(jobs.popleft(), *outcome)
        except asyncio.IncompleteReadError:
            started = self._workers.pop(process, None) is not None
            self._recover(jobs, await process.wait())
            return started
        finally:
            self._workers.pop(process, None)
            with suppress(ProcessLookupError):
                process.kill()
            # The thread that would see it end has stopped by then.
            if not sys.is_finalizing():
                await process.wait()

    def _recover(self, jobs: deque[_Job], status: int) -> None:
        if jobs:
            jobs[0].deaths += 1
            if status == -signal.SIGPROF:
                _settle(jobs.popleft(), False, JobError(f"analysis took over {self._cpu_seconds:g} s"))
            elif jobs[0].deaths >= _TRIES:
                _settle(jobs.popleft(), False, JobError(f"the worker died on it {_TRIES} times (status {status})"))
        self._waiting.extendleft(reversed(jobs))
        self._hand_out()


async def _receive(stream: asyncio.StreamReader) -> bytes:
    (size,) = HEADER.unpack(await stream.readexactly(HEADER.size))
    return await stream.readexactly(size)


def _outcome(message: bytes) -> tuple[bool, Any]:
    try:
        succeeded, value = pickle.loads(message)
    except Exception as error:
        return False, JobError(f"its result cannot be read: {type(error).__name__}: {error}")
    return succeeded, value if succeeded or isinstance(value, ShiwakeError) else JobError(value)


def _settle(job: _Job, succeeded: bool, value: Any) -> None:
    if not job.result.done():
        (job.result.set_result if succeeded else job.result.set_exception)(value)
