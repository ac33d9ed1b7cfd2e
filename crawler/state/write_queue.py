"""The event loop's way to the store: one thread, and visits gathered into batches."""

import asyncio
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

from crawler.frontier.messages import Message
from crawler.state.batch_writer import BatchResult, BatchWriter
from crawler.state.spider_batch import SpiderEvent
from crawler.state.visits import Visit
from pipelines.db.contract import Change, StoreError

T = TypeVar("T")
_GATHER_SECONDS, _IDLE_SECONDS = 0.025, 0.5
_MOST_GATHERINGS, _FULL_BATCH = 5, 64


class WriteQueue:
    def __init__(self, batch_writer: BatchWriter, on_written: Callable[[BatchResult], None]) -> None:
        self._batch_writer, self._on_written = batch_writer, on_written
        self._thread = ThreadPoolExecutor(1, "store")
        self._visits: list[Visit] = []
        self._events: list[SpiderEvent] = []
        self._changes: list[Change] = []
        self._messages: dict[str, Message] = {}
        self._work = asyncio.Event()
        self._next_batch, self._is_urgent = asyncio.Event(), asyncio.Event()
        self._closing = False
        self._failure: StoreError | None = None

    async def call(self, function: Callable[..., T], *arguments: object) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._attempt, function, arguments)

    def _attempt(self, function: Callable[..., T], arguments: tuple[object, ...]) -> T:
        """A store that has failed is not asked again. Each of hundreds of calls in line would wait for its own
        time-out, and the crawl cannot end before the write behind them has."""
        if self._failure:
            raise self._failure
        try:
            return function(*arguments)
        except StoreError as error:
            self._failure = error
            raise

    def submit(self, visit: Visit) -> None:
        self._visits.append(visit)
        self._work.set()

    def submit_event(self, event: SpiderEvent) -> None:
        self._events.append(event)
        self._work.set()

    def save(self, change: Change) -> None:
        self._changes.append(change)
        self._work.set()

    def deliver(self, messages: Mapping[str, Message]) -> None:
        self._messages |= messages
        self._work.set()

    async def written(self) -> None:
        """Wait until all that has been submitted or saved so far is in the store."""
        self._work.set()
        await self._next_batch.wait()

    def flush(self) -> None:
        """Write without waiting for more, since the crawl is waiting for this."""
        self._is_urgent.set()

    def finish(self) -> None:
        """Let `run` return once everything submitted is written."""
        self._closing = True
        self._work.set()

    async def run(self) -> None:
        while not self._closing or self._visits or self._events or self._changes or self._messages:
            if not self._closing:
                # Even an empty batch has the writer look at the block list.
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._work.wait(), _IDLE_SECONDS)
                await self._gather()
            self._work.clear()
            visits, changes, self._visits, self._changes = self._visits, self._changes, [], []
            messages, events, self._messages, self._events = self._messages, self._events, {}, []
            this_batch, self._next_batch = self._next_batch, asyncio.Event()
            self._on_written(await self.call(self._batch_writer.write, visits, changes, messages, events))
            this_batch.set()

    async def _gather(self) -> None:
        """Large batches are cheaper, but a lone visit may be all that the crawl is waiting for."""
        for _ in range(_MOST_GATHERINGS):
            before = len(self._visits) + len(self._events) + len(self._changes)
            with suppress(TimeoutError):
                async with asyncio.timeout(_GATHER_SECONDS):
                    await self._is_urgent.wait()
                    break
            if not before < len(self._visits) + len(self._events) + len(self._changes) < _FULL_BATCH:
                break
        self._is_urgent.clear()

    def close(self) -> None:
        self._thread.shutdown()
