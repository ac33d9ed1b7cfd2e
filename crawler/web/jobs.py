"""Work too long for a request: done on a thread, with its result kept until the store changes."""

import logging
import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar

from classifiers.errors import ShiwakeError
from pipelines.db.contract import Store, StoreError
from pipelines.stores.opening import open_store

T = TypeVar("T")
_MOST_KEPT = 32
_QUICK_SECONDS, _FIRST_SECONDS = 0.15, 0.75
# A crawl changes the store all the time, so a result is kept for this many times as long as it took.
_COOLDOWN = 4


@dataclass
class Job(Generic[T]):
    """One run of background work, and its result or error."""

    version: Hashable
    """The state of the store that the work is for."""
    result: T | None = None
    """While the work is done again, the last answer."""
    error: str = ""
    is_outage: bool = False
    """The error is the store's, and says nothing of the question."""
    step: str = ""
    fresh_until: float = 0.0
    done: threading.Event = field(default_factory=threading.Event)
    has_answer: threading.Event = field(default_factory=threading.Event)
    """Set once it is done, or has offered a result to be going on with."""

    def is_stale(self, version: Hashable) -> bool:
        """Whether it is time to do the work again."""
        return self.is_outage or (self.version != version and time.monotonic() >= self.fresh_until)

    def offer(self, result: T) -> None:
        self.result = result
        self.has_answer.set()

    @property
    def state(self) -> Literal["running", "done", "failed"]:
        return "running" if not self.done.is_set() else "failed" if self.error else "done"


Work = Callable[[Store, Job[T]], T]


class JobRunner:
    """Runs one job at a time in the background, each with a connection to the store of its own."""

    def __init__(self, location: str) -> None:
        self._location = location
        self._jobs: dict[Hashable, Job[Any]] = {}
        self._asking, self._working = threading.Lock(), threading.Lock()

    @property
    def last_started(self) -> Job[Any] | None:
        """The latest job of `start`."""
        return self._jobs.get(None)

    def get(self, key: Hashable) -> Job[Any] | None:
        return self._jobs.get(key)

    def forget(self, key: Hashable) -> None:
        with self._asking:
            self._jobs.pop(key, None)

    def start(self, work: Work[T]) -> Job[T]:
        """Start work that a person asked for, unless the last such job is still running."""
        return self._submit(None, None, work, lambda _: True)

    def cached(self, key: Hashable, version: Hashable, work: Work[T]) -> Job[T]:
        """The job for this key, started anew if it was done for another version of the store."""
        return self._submit(key, version, work, lambda job: job.is_stale(version))

    def offered(self, key: Hashable, version: Hashable, first: T, work: Work[T]) -> Job[T]:
        """Start work that improves on a first result, without waiting for it."""
        return self._submit(key, version, work, lambda _: True, first)

    def _submit(
        self,
        key: Hashable,
        version: Hashable,
        work: Work[T],
        is_stale: Callable[[Job[T]], bool],
        first: T | None = None,
    ) -> Job[T]:
        with self._asking:
            job = self._jobs.get(key)
            if job and not (job.done.is_set() and is_stale(job)):
                return job
            if not job:
                self._make_room()
            job = self._jobs[key] = Job(version, first or (job.result if job else None))
        threading.Thread(target=self._run, args=(job, work), daemon=True).start()
        # Quick work then needs no screen that says to wait.
        if not first:
            job.has_answer.wait(_FIRST_SECONDS if job.result is None else _QUICK_SECONDS)
        return job

    def _make_room(self) -> None:
        if len(self._jobs) >= _MOST_KEPT:
            finished = [key for key, job in self._jobs.items() if job.done.is_set()]
            if not finished:
                raise ShiwakeError("too many questions are waiting; try again in a moment")
            del self._jobs[finished[0]]

    def _run(self, job: Job[T], work: Work[T]) -> None:
        with self._working:
            start = time.monotonic()
            try:
                with open_store(self._location) as store:
                    job.result = work(store, job)
            except ShiwakeError as error:
                job.result, job.error = None, str(error)
                job.is_outage = isinstance(error, StoreError)
            except Exception:
                logging.getLogger(__name__).exception("Background work failed")
                job.result, job.error = None, "something went wrong; the server's log says what"
            job.fresh_until = time.monotonic() + _COOLDOWN * (time.monotonic() - start)
            job.done.set()
            job.has_answer.set()
