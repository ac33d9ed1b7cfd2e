"""Work too long for a request: done on a thread, and kept until the store changes."""

import logging
import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from classifiers.errors import ShiwakeError
from pipelines.stores.contract import Store
from pipelines.stores.opening import open_store

T = TypeVar("T")
_MOST_KEPT = 32
_PATIENCE = 0.15
# A crawl changes the store all the time, so work rests for this many times as long as it took.
_REST = 4


@dataclass
class Job(Generic[T]):
    stamp: Hashable
    result: T | None = None
    """While the work is done again, the last answer."""
    error: str = ""
    step: str = ""
    rests_until: float = 0.0
    done: threading.Event = field(default_factory=threading.Event)


Work = Callable[[Store, Job[T]], T]


class Lane:
    """Does one job at a time, each with a store of its own."""

    def __init__(self, location: str) -> None:
        self._location = location
        self.jobs: dict[Hashable, Job[Any]] = {}
        self._asking, self._working = threading.Lock(), threading.Lock()

    def ask(self, key: Hashable, stamp: Hashable, work: Work[T]) -> Job[T]:
        """Starts the work unless it has been done for this stamp, and waits a moment in case it is quick."""
        with self._asking:
            job = self.jobs.get(key)
            if job and not (job.done.is_set() and job.stamp != stamp and time.monotonic() >= job.rests_until):
                return job
            if not job:
                self._make_room()
            job = self.jobs[key] = Job(stamp, job.result if job else None)
        threading.Thread(target=self._run, args=(job, work), daemon=True).start()
        job.done.wait(_PATIENCE)
        return job

    def _make_room(self) -> None:
        if len(self.jobs) >= _MOST_KEPT:
            finished = [key for key, job in self.jobs.items() if job.done.is_set()]
            if not finished:
                raise ShiwakeError("too many questions are waiting; try again in a moment")
            del self.jobs[finished[0]]

    def _run(self, job: Job[T], work: Work[T]) -> None:
        with self._working:
            start = time.monotonic()
            try:
                with open_store(self._location) as store:
                    job.result = work(store, job)
            except ShiwakeError as error:
                job.result, job.error = None, str(error)
            except Exception:
                logging.getLogger(__name__).exception("Background work failed")
                job.result, job.error = None, "something went wrong; the server's log says what"
            job.rests_until = time.monotonic() + _REST * (time.monotonic() - start)
            job.done.set()
