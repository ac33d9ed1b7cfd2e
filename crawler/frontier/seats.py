"""A limit on how many origins use one thing at a time, such as a host."""

from collections import Counter


class Seats:
    """An origin that finds no seat is noted and sent away, so that it holds nothing while it waits."""

    def __init__(self, each: int) -> None:
        self._each = each
        self._used: Counter[str] = Counter()
        self._seated: dict[str, str] = {}
        self._turned_away: dict[str, dict[str, None]] = {}
        self._waiting_for: dict[str, str] = {}

    def take(self, thing: str, origin: str) -> bool:
        self._stop_waiting(origin)
        if self._used[thing] >= self._each:
            self._turned_away.setdefault(thing, {})[origin] = None
            self._waiting_for[origin] = thing
            return False
        self._used[thing] += 1
        self._seated[origin] = thing
        return True

    def leave(self, origin: str) -> list[str]:
        """Give up the origin's seat, if it has one. The result is those who should now try again."""
        thing = self._seated.pop(origin, None)
        if thing is None:
            return []
        self._used[thing] -= 1
        if not self._used[thing]:
            del self._used[thing]
        waiting = list(self._turned_away.get(thing, ()))
        for each in waiting:
            self._stop_waiting(each)
        return waiting

    def _stop_waiting(self, origin: str) -> None:
        if thing := self._waiting_for.pop(origin, None):
            del self._turned_away[thing][origin]
            if not self._turned_away[thing]:
                del self._turned_away[thing]
