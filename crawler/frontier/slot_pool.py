"""Limit how many origins use one resource at a time, such as a host or an IP address."""

import heapq
from collections import Counter


class SlotPool:
    """Never blocks: an origin that gets no slot is recorded as waiting, and is woken when one is free."""

    def __init__(self, each: int) -> None:
        self._each = each
        self._used: Counter[str] = Counter()
        self._holding: dict[str, str] = {}
        self._queues: dict[str, list[tuple[float, int, str]]] = {}
        self._woken: dict[str, dict[str, tuple[float, int]]] = {}
        self.waiting: dict[str, float] = {}
        """The origins that wait for a slot, with their priorities."""

    def take(self, resource: str, origin: str, priority: float, seniority: int) -> bool:
        """Try to take a slot. Slots go by priority, then seniority, so that hosts begun first are finished first."""
        woken = self._woken.get(resource, {})
        woken.pop(origin, None)
        # A woken origin has a slot reserved against newcomers of lower priority.
        reserved = sum(order < (priority, seniority) for order in woken.values())
        if self._used[resource] + reserved >= self._each:
            if self.waiting.get(origin) != priority:
                heapq.heappush(self._queues.setdefault(resource, []), (priority, seniority, origin))
            self.waiting[origin] = priority
            return False
        self.waiting.pop(origin, None)
        self._used[resource] += 1
        self._holding[origin] = resource
        return True

    def leave(self, origin: str) -> list[str]:
        """Release the origin's slot, if it has one. Returns the origins that should now try again."""
        resource = self._holding.pop(origin, None)
        if resource is None:
            return []
        self._used[resource] -= 1
        queue, woken = self._queues.get(resource, []), dict[str, tuple[float, int]]()
        while queue and len(woken) < self._each - self._used[resource]:
            priority, seniority, next_up = heapq.heappop(queue)
            if self.waiting.pop(next_up, None) is not None:
                woken[next_up] = priority, seniority
        # This cancels earlier reservations, so one that is never used does not keep a slot empty for long.
        self._woken[resource] = woken
        if not woken:
            del self._woken[resource]
        if not queue:
            self._queues.pop(resource, None)
        if not self._used[resource]:
            del self._used[resource]
        return list(woken)

    def call_stranded(self) -> list[str]:
        """Wake the origins that wait for an unused resource, because those woken before them never took it."""
        self._woken.clear()
        empty = [resource for resource in self._queues if resource not in self._used]
        queued = [origin for resource in empty for _, _, origin in self._queues.pop(resource)]
        return [origin for origin in queued if self.waiting.pop(origin, None) is not None]
