"""A limit on how many origins use one thing at a time, such as a host or an IP address."""

import heapq
from collections import Counter


class SlotPool:
    """An origin that finds no seat is noted and sent away, so that it holds nothing while it waits."""

    def __init__(self, each: int) -> None:
        self._each = each
        self._used: Counter[str] = Counter()
        self._holding: dict[str, str] = {}
        self._queues: dict[str, list[tuple[float, int, str]]] = {}
        self._called: dict[str, dict[str, tuple[float, int]]] = {}
        self.waiting: dict[str, float] = {}
        """The origins that were sent away, with their ranks."""

    def take(self, thing: str, origin: str, priority: float, seniority: int) -> bool:
        """Seats go by rank, then seniority, so that the hosts which were begun first are finished."""
        called = self._called.get(thing, {})
        called.pop(origin, None)
        # One that has been called is on its way, and must not lose its seat to a newcomer.
        promised = sum(place < (priority, seniority) for place in called.values())
        if self._used[thing] + promised >= self._each:
            if self.waiting.get(origin) != priority:
                heapq.heappush(self._queues.setdefault(thing, []), (priority, seniority, origin))
            self.waiting[origin] = priority
            return False
        self.waiting.pop(origin, None)
        self._used[thing] += 1
        self._holding[origin] = thing
        return True

    def leave(self, origin: str) -> list[str]:
        """Give up the origin's seat, if it has one. The result is those who should now try again."""
        thing = self._holding.pop(origin, None)
        if thing is None:
            return []
        self._used[thing] -= 1
        queue, called = self._queues.get(thing, []), dict[str, tuple[float, int]]()
        while queue and len(called) < self._each - self._used[thing]:
            priority, seniority, next_up = heapq.heappop(queue)
            if self.waiting.pop(next_up, None) is not None:
                called[next_up] = priority, seniority
        # Earlier calls lapse here, so one that is never answered does not keep a seat empty for long.
        self._called[thing] = called
        if not called:
            del self._called[thing]
        if not queue:
            self._queues.pop(thing, None)
        if not self._used[thing]:
            del self._used[thing]
        return list(called)

    def call_stranded(self) -> list[str]:
        """Those left waiting at an empty table, because the ones called before them no longer needed it."""
        self._called.clear()
        empty = [thing for thing in self._queues if thing not in self._used]
        queued = [origin for thing in empty for _, _, origin in self._queues.pop(thing)]
        return [origin for origin in queued if self.waiting.pop(origin, None) is not None]
