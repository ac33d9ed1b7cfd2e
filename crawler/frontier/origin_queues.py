"""The bounded window of the queue that is in memory: a short lane of URLs for each origin."""

from collections import Counter
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field

from crawler.frontier.pending import Queued

_QUEUE_LENGTH, _WINDOW = 32, 20_000

Loader = Callable[[str, int], Awaitable[list[Queued]]]
"""Gives an origin's first so many queued entries."""


@dataclass(slots=True)
class _Queue:
    records: dict[str, Queued] = field(default_factory=dict)
    beyond: float | None = None
    """No entry that is only in the store has a better rank; None where there is no such entry."""


class OriginQueues:
    """Loads and settlements must be applied in the order in which the store ran them."""

    def __init__(self, best_priorities: Mapping[str, float], load: Loader) -> None:
        self._queues = {origin: _Queue(beyond=priority) for origin, priority in best_priorities.items()}
        self._load = load
        self._held = 0
        self.taken: dict[str, Queued] = {}
        self._taken_from: Counter[str] = Counter()

    def origins(self) -> list[str]:
        return list(self._queues)

    def admit(self, origin: str, priority: float) -> None:
        """Take account of an origin that has entries in the store."""
        queue = self._queues.setdefault(origin, _Queue())
        queue.beyond = _least(queue.beyond, priority)

    def best_priority(self, origin: str) -> float | None:
        queue = self._queues.get(origin)
        if queue is None:
            return None
        priorities = [record.priority for record in queue.records.values()]
        return min(priorities if queue.beyond is None else [*priorities, queue.beyond])

    def note(self, record: Queued) -> None:
        """Take account of an entry as it now is in the store."""
        if record.key in self.taken:
            return
        queue = self._queues.setdefault(record.origin, _Queue())
        self._held -= queue.records.pop(record.key, None) is not None
        if record.is_pending:
            if (
                len(queue.records) < _QUEUE_LENGTH
                and self._held < _WINDOW
                and (queue.beyond is None or record.priority < queue.beyond)
            ):
                self._hold(queue, record)
            else:
                queue.beyond = _least(queue.beyond, record.priority)
        self._drop_if_empty(record.origin)

    async def take(self, origin: str) -> Queued | None:
        queue = self._queues.get(origin)
        if (
            queue
            and queue.beyond is not None
            and all(queue.beyond < record.priority for record in queue.records.values())
        ):
            await self._refill(origin)
            queue = self._queues.get(origin)
        if not queue or not queue.records:
            return None
        record = min(queue.records.values(), key=lambda record: (record.priority, record.sequence))
        self.taken[record.key] = queue.records.pop(record.key)
        self._taken_from[origin] += 1
        self._held -= 1
        self._drop_if_empty(origin)
        return record

    def give_back(self, record: Queued) -> None:
        """The entry is no longer being visited. `note` it again if it is still queued."""
        del self.taken[record.key]
        self._taken_from[record.origin] -= 1
        if not self._taken_from[record.origin]:
            del self._taken_from[record.origin]

    def unload(self, origin: str) -> None:
        """Free the window of an origin that will not be asked for a while."""
        if queue := self._queues.get(origin):
            self._held -= len(queue.records)
            self._queues[origin] = _Queue(beyond=self.best_priority(origin))

    async def _refill(self, origin: str) -> None:
        wanted = (_QUEUE_LENGTH if self._held < _WINDOW else 1) + self._taken_from[origin]
        found = await self._load(origin, wanted + 1)
        self._held -= len(self._queues.get(origin, _Queue()).records)
        queue = self._queues[origin] = _Queue(beyond=found[wanted].priority if len(found) > wanted else None)
        for record in found[:wanted]:
            if record.key not in self.taken:
                self._hold(queue, record)
        self._drop_if_empty(origin)

    def _hold(self, queue: _Queue, record: Queued) -> None:
        queue.records[record.key] = record
        self._held += 1

    def _drop_if_empty(self, origin: str) -> None:
        if not self._queues[origin].records and self._queues[origin].beyond is None:
            del self._queues[origin]


def _least(priority: float | None, other: float) -> float:
    return other if priority is None else min(priority, other)
