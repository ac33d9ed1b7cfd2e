"""The bounded window of the queue that is in memory: a short lane of URLs for each origin."""

from collections import Counter
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field

from pipelines.stores.tables import Entry

_LANE, _WINDOW = 32, 20_000

Loader = Callable[[str, int], Awaitable[list[Entry]]]
"""Gives an origin's first so many queued entries."""


@dataclass(slots=True)
class _Lane:
    entries: dict[str, Entry] = field(default_factory=dict)
    beyond: int | None = None
    """No entry that is only in the store has a better rank; None where there is no such entry."""


class Backlog:
    """Loads and settlements must be applied in the order in which the store ran them."""

    def __init__(self, best_ranks: Mapping[str, int], load: Loader) -> None:
        self._lanes = {origin: _Lane(beyond=rank) for origin, rank in best_ranks.items()}
        self._load = load
        self._held = 0
        self.taken: dict[str, Entry] = {}
        self._taken_from: Counter[str] = Counter()

    def origins(self) -> list[str]:
        return list(self._lanes)

    def best_rank(self, origin: str) -> int | None:
        lane = self._lanes.get(origin)
        if lane is None:
            return None
        ranks = [entry.rank for entry in lane.entries.values()]
        return min(ranks if lane.beyond is None else [*ranks, lane.beyond])

    def note(self, entry: Entry) -> None:
        """Take account of an entry as it now is in the store."""
        if entry.key in self.taken:
            return
        lane = self._lanes.setdefault(entry.origin, _Lane())
        self._held -= lane.entries.pop(entry.key, None) is not None
        if entry.is_pending:
            if len(lane.entries) < _LANE and self._held < _WINDOW and (lane.beyond is None or entry.rank < lane.beyond):
                self._hold(lane, entry)
            else:
                lane.beyond = _least(lane.beyond, entry.rank)
        self._drop_if_empty(entry.origin)

    async def take(self, origin: str) -> Entry | None:
        lane = self._lanes.get(origin)
        if lane and lane.beyond is not None and all(lane.beyond < entry.rank for entry in lane.entries.values()):
            await self._refill(origin)
            lane = self._lanes.get(origin)
        if not lane or not lane.entries:
            return None
        entry = min(lane.entries.values(), key=lambda entry: (entry.rank, entry.turn))
        self.taken[entry.key] = lane.entries.pop(entry.key)
        self._taken_from[origin] += 1
        self._held -= 1
        self._drop_if_empty(origin)
        return entry

    def give_back(self, entry: Entry) -> None:
        """The entry is no longer being visited. `note` it again if it is still queued."""
        del self.taken[entry.key]
        self._taken_from[entry.origin] -= 1
        if not self._taken_from[entry.origin]:
            del self._taken_from[entry.origin]

    def unload(self, origin: str) -> None:
        """Free the window of an origin that will not be asked for a while."""
        if lane := self._lanes.get(origin):
            self._held -= len(lane.entries)
            self._lanes[origin] = _Lane(beyond=self.best_rank(origin))

    async def _refill(self, origin: str) -> None:
        wanted = (_LANE if self._held < _WINDOW else 1) + self._taken_from[origin]
        found = await self._load(origin, wanted + 1)
        self._held -= len(self._lanes.get(origin, _Lane()).entries)
        lane = self._lanes[origin] = _Lane(beyond=found[wanted].rank if len(found) > wanted else None)
        for entry in found[:wanted]:
            if entry.key not in self.taken:
                self._hold(lane, entry)
        self._drop_if_empty(origin)

    def _hold(self, lane: _Lane, entry: Entry) -> None:
        lane.entries[entry.key] = entry
        self._held += 1

    def _drop_if_empty(self, origin: str) -> None:
        if not self._lanes[origin].entries and self._lanes[origin].beyond is None:
            del self._lanes[origin]


def _least(rank: int | None, other: int) -> int:
    return other if rank is None else min(rank, other)
