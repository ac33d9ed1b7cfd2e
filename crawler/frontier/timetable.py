"""Which origin to serve next: of those that have rested, the one with the best-ranked URL."""

import heapq
from typing import NamedTuple


class _Booking(NamedTuple):
    rank: int
    seniority: int
    origin: str
    due: float


class Timetable:
    def __init__(self) -> None:
        self._bookings: dict[str, _Booking] = {}
        self._resting: list[tuple[float, _Booking]] = []
        self._ready: list[_Booking] = []
        # Origins that were begun first are finished first, which keeps few of them open at a time.
        self._seniority: dict[str, int] = {}

    def book(self, origin: str, rank: int, due: float) -> None:
        """Replaces any booking that the origin had."""
        booking = _Booking(rank, self._seniority.setdefault(origin, len(self._seniority)), origin, due)
        if self._bookings.get(origin) != booking:
            self._bookings[origin] = booking
            heapq.heappush(self._resting, (due, booking))

    def seniority(self, origin: str) -> int:
        return self._seniority[origin]

    def best_ready_rank(self, now: float) -> int | None:
        while self._resting and self._resting[0][0] <= now:
            heapq.heappush(self._ready, heapq.heappop(self._resting)[1])
        while self._ready and not self._stands(self._ready[0]):
            heapq.heappop(self._ready)
        return self._ready[0].rank if self._ready else None

    def pop(self) -> str:
        """The origin whose rank `best_ready_rank` has just given."""
        return self._bookings.pop(heapq.heappop(self._ready).origin).origin

    def next_due(self) -> float | None:
        while self._resting and not self._stands(self._resting[0][1]):
            heapq.heappop(self._resting)
        return self._resting[0][0] if self._resting else None

    def has_resting(self, worst_rank: int, before: float) -> bool:
        return any(due <= before and each.rank <= worst_rank and self._stands(each) for due, each in self._resting)

    def _stands(self, booking: _Booking) -> bool:
        return self._bookings.get(booking.origin) is booking
