"""Origins that fail. One is closed after a few failures, so that it costs little and its URLs are kept."""

from collections.abc import Callable, Iterable
from enum import IntEnum

from pipelines.clock import now
from pipelines.db.contract import Change, Delete
from pipelines.db.tables import Outage

_STRIKES_TO_CLOSE = 6
_RETRY_SECONDS = 2.0
_CLOSED_SECONDS = 3600.0
_STRIKES_TO_GIVE_UP, _SECONDS_TO_GIVE_UP = 15, 7 * 86400.0


class Trouble(IntEnum):
    """The value is the number of strikes: the less a failure can be blamed on one URL, the more."""

    SAME_URL_AGAIN = 0
    SERVER_ERROR = 1
    BROKEN_REPLY = 2
    NO_ANSWER = 3


class CircuitBreaker:
    """Closing lasts an hour at first. A crawl tries each closed origin once anyway; a `patient` run does not."""

    def __init__(self, known: Iterable[Outage], save: Callable[[Change], None], *, patient: bool) -> None:
        self._outages = {outage.key: outage for outage in known}
        self._due = {key: outage.until for key, outage in self._outages.items() if patient}
        self._save = save

    def due(self, origin: str) -> float:
        return self._due.get(origin, 0.0)

    def reason(self, origin: str) -> str:
        return self._outages[origin].reason if origin in self._outages else ""

    def hold(self, origin: str, until: float) -> None:
        self._due[origin] = until

    def answered(self, origin: str) -> None:
        self._due.pop(origin, None)
        if self._outages.pop(origin, None):
            self._save(Delete(Outage, {"key": origin}))

    def failed(self, origin: str, trouble: Trouble, reason: str) -> None:
        before = self._outages.get(origin) or Outage(origin, now(), 0, "")
        strikes = before.strikes + trouble
        closings = (strikes - _STRIKES_TO_CLOSE) // Trouble.NO_ANSWER
        self._due[origin] = now() + (_CLOSED_SECONDS * 2 ** min(closings, 7) if closings >= 0 else _RETRY_SECONDS)
        outage = self._outages[origin] = Outage(origin, before.since, strikes, reason, self._due[origin])
        self._save(outage)


def is_hopeless(outage: Outage) -> bool:
    return outage.strikes >= _STRIKES_TO_GIVE_UP and now() - outage.since > _SECONDS_TO_GIVE_UP
