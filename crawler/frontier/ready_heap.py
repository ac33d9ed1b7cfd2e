"""Which origin to serve next: of those that have rested, the one with the best-ranked URL."""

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
        self._resting: list[tuple[float, _Item]] = []
        self._ready: list[_Item] = []
        # Origins that were begun first are finished first, which keeps few of them open at a time.
        self._seniority: dict[str, int] = {}

    def schedule(self, origin: str, priority: float, due: float) -> None:
        """Replaces any booking that the origin had."""
        item = _Item(priority, self._seniority.setdefault(origin, len(self._seniority)), origin, due)
        if self._items.get(origin) != item:
            self._items[origin] = item
            heapq.heappush(self._resting, (due, item))

    def seniority(self, origin: str) -> int:
        return self._seniority[origin]

    def best_ready_priority(self, now: float) -> float | None:
        while self._resting and self._resting[0][0] <= now:
            heapq.heappush(self._ready, heapq.heappop(self._resting)[1])
        while self._ready and not self._stands(self._ready[0]):
            heapq.heappop(self._ready)
        return self._ready[0].priority if self._ready else None

    def pop(self) -> str:
        """The origin whose rank `best_ready_rank` has just given."""
        return self._items.pop(heapq.heappop(self._ready).origin).origin

    def next_due(self) -> float | None:
        while self._resting and not self._stands(self._resting[0][1]):
            heapq.heappop(self._resting)
        return self._resting[0][0] if self._resting else None

    def has_resting(self, worst_priority: float, before: float) -> bool:
        return any(
            due <= before and each.priority <= worst_priority and self._stands(each) for due, each in self._resting
        )

    def _stands(self, item: _Item) -> bool:
        return self._items.get(item.origin) is item
