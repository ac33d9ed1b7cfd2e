"""Choose the next origin to fetch from: of those whose delay has passed, the one with the best priority."""

import heapq
from typing import NamedTuple


class _Item(NamedTuple):
    priority: float
    seniority: int
    origin: str
    due: float


class ReadyHeap:
    def __init__(self) -> None:
        self._items: dict[str, _Item] = {}
        self._delayed: list[tuple[float, _Item]] = []
        self._ready: list[_Item] = []
        # Origins that were begun first are finished first, which keeps few of them open at a time.
        self._seniority: dict[str, int] = {}

    def schedule(self, origin: str, priority: float, due: float) -> None:
        """Set the origin's priority and due time, replacing any earlier ones."""
        item = _Item(priority, self._seniority.setdefault(origin, len(self._seniority)), origin, due)
        if self._items.get(origin) != item:
            self._items[origin] = item
            heapq.heappush(self._delayed, (due, item))

    def seniority(self, origin: str) -> int:
        return self._seniority[origin]

    def best_ready_priority(self, now: float) -> float | None:
        while self._delayed and self._delayed[0][0] <= now:
            heapq.heappush(self._ready, heapq.heappop(self._delayed)[1])
        while self._ready and not self._is_current(self._ready[0]):
            heapq.heappop(self._ready)
        return self._ready[0].priority if self._ready else None

    def pop(self) -> str:
        """Remove and return the origin whose priority `best_ready_priority` has just given."""
        return self._items.pop(heapq.heappop(self._ready).origin).origin

    def next_due(self) -> float | None:
        while self._delayed and not self._is_current(self._delayed[0][1]):
            heapq.heappop(self._delayed)
        return self._delayed[0][0] if self._delayed else None

    def has_resting(self, worst_priority: float, before: float) -> bool:
        return any(
            due <= before and each.priority <= worst_priority and self._is_current(each) for due, each in self._delayed
        )

    def _is_current(self, item: _Item) -> bool:
        return self._items.get(item.origin) is item
