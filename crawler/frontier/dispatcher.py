"""Serves each origin when its host is ready, so that a slow host holds nobody up."""

import asyncio
import math
from collections.abc import Coroutine, Iterable
from dataclasses import dataclass
from typing import Any, Protocol

from crawler.frontier.origin_queues import OriginQueues
from crawler.frontier.pending import Queued
from crawler.frontier.priorities import LISTED
from crawler.frontier.ready_heap import ReadyHeap
from crawler.frontier.slot_pool import SlotPool
from crawler.politeness.circuit_breaker import CircuitBreaker
from crawler.politeness.throttle import HostThrottle
from pipelines.clock import now
from pipelines.net.urls import split

_LONG_REST, _SEARCH_SECONDS = 30.0, 1.0


@dataclass(frozen=True)
class Limits:
    places: int
    """How many URLs may be between the queue and the store."""
    per_address: int
    max_wait: float
    worst_priority: float = math.inf


class Crawl(Protocol):
    @property
    def pages_done(self) -> int: ...

    async def visit(self, record: Queued) -> None:
        """Must lead to `release` and `settled`, or to `put_back`."""

    def spawn(self, work: Coroutine[Any, Any, None]) -> None: ...

    def nothing_due(self) -> None: ...


class Dispatcher:
    def __init__(
        self, crawl: Crawl, queues: OriginQueues, throttle: HostThrottle, breaker: CircuitBreaker, limits: Limits
    ) -> None:
        self._crawl, self._queues, self._throttle, self._breaker, self._limits = (
            crawl,
            queues,
            throttle,
            breaker,
            limits,
        )
        self._heap, self._hosts = ReadyHeap(), SlotPool(1)
        self._addresses = SlotPool(limits.per_address)
        self._serving: dict[str, float] = {}
        self._loading = 0
        self._timer: asyncio.TimerHandle | None = None
        self._dispatch_pending = False
        self._running = False
        self._next_search = 0.0
        self.is_idle = False
        """Nothing is under way, and nothing will be due within the longest wait."""
        self.is_full = False
        """Nothing is under way, and only the cap on pages keeps it so."""
        self.max_pages: int | None = None

    def start(self) -> None:
        self._running = True
        self.reschedule()

    def reschedule(self) -> None:
        """Origins may be due sooner than they were scheduled for."""
        self._schedule(self._queues.origins())

    def stop(self) -> None:
        self._running = False

    def cap(self, max_pages: int | None) -> None:
        if max_pages != self.max_pages:
            self.max_pages, self.is_full = max_pages, False
            self._schedule(())

    def due(self, origin: str) -> float:
        return max(self._throttle.ready_at(host_of(origin)), self._breaker.due(origin))

    def release(self, origin: str) -> None:
        """The origin's request has had its answer."""
        del self._serving[origin]
        self._schedule([origin, *self._hosts.leave(origin), *self._addresses.leave(origin)])

    def take_slot(self, record: Queued, address: str) -> bool:
        """Whether the IP address has room for this request. If not, the record must be put back."""
        self._throttle.locate(host_of(record.origin), address)
        if self.due(record.origin) > now():
            return False
        return self._addresses.take(address, record.origin, record.priority, self._heap.seniority(record.origin))

    def put_back(self, record: Queued) -> None:
        self.settled([record], [record])
        self.release(record.origin)

    def settled(self, visited: Iterable[Queued], changed: list[Queued]) -> None:
        for record in visited:
            self._queues.give_back(record)
        for record in changed:
            self._queues.note(record)
        self._schedule({record.origin for record in changed})

    def _schedule(self, origins: Iterable[str]) -> None:
        for origin in origins:
            self.is_idle = False
            priority = self._queues.best_priority(origin)
            is_idle = origin not in self._serving and origin not in self._addresses.waiting
            if priority is not None and priority <= self._limits.worst_priority and is_idle:
                due = self.due(origin)
                self._heap.schedule(origin, priority, due)
                if due > now() + _LONG_REST:
                    self._queues.unload(origin)
        if not self._dispatch_pending:
            self._dispatch_pending = True
            asyncio.get_running_loop().call_soon(self._dispatch)

    def _dispatch(self) -> None:
        self._dispatch_pending = self.is_idle = self.is_full = False
        if self._timer:
            self._timer.cancel()
        if not self._running:
            return
        while (priority := self._heap.best_ready_priority(now())) is not None and self._has_room(priority):
            origin = self._heap.pop()
            if self.due(origin) > now():
                self._heap.schedule(origin, priority, self.due(origin))
            elif self._hosts.take(host_of(origin), origin, priority, self._heap.seniority(origin)):
                self._serving[origin] = priority
                self._loading += 1
                self._crawl.spawn(self._serve(origin))
        if not self._serving or now() > self._next_search:
            self._next_search = now() + _SEARCH_SECONDS
            if stranded := self._hosts.call_stranded() + self._addresses.call_stranded():
                self._schedule(stranded)
                return
        wait = None if (due := self._heap.next_due()) is None else due - now()
        self.is_full = priority is not None and not self._busy() and not self._has_room(LISTED)
        if priority is None and not self._busy() and (wait is None or wait > self._limits.max_wait):
            self.is_idle = True
            self._crawl.nothing_due()
        if wait is not None and self._running:
            self._timer = asyncio.get_running_loop().call_later(wait, self._dispatch)

    async def _serve(self, origin: str) -> None:
        record = await self._queues.take(origin)
        self._loading -= 1
        if record is None:
            self.release(origin)
        elif record.priority > self._limits.worst_priority:
            self.put_back(record)
        else:
            await self._crawl.visit(record)

    def _busy(self) -> int:
        return self._loading + len(self._queues.taken)

    def _has_room(self, priority: float) -> bool:
        if self._busy() >= self._limits.places:
            return False
        if self.max_pages is None:
            return True
        # Under a cap, deep pages must not use up what listed pages still to come would need.
        return self._crawl.pages_done + self._busy() < self.max_pages and (
            priority <= LISTED or not self._listed_pages_to_come()
        )

    def _listed_pages_to_come(self) -> bool:
        priorities = [
            *self._serving.values(),
            *self._addresses.waiting.values(),
            *(record.priority for record in self._queues.taken.values()),
        ]
        soon = now() + self._limits.max_wait
        return any(priority <= LISTED for priority in priorities) or self._heap.has_resting(LISTED, soon)


def host_of(origin: str) -> str:
    return split(origin).host
