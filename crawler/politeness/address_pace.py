"""Backing off from an IP address whose hosts all refuse, as one overloaded server's do."""

from zlib import crc32

from pipelines.clock import now

_HOSTS_TO_PAUSE, _REFUSALS_TO_PAUSE_AGAIN = 8, 3
_FIRST_PAUSE, _LONGEST_PAUSE, _SPREAD = 0.5, 3600.0, 0.4
_PAUSES_TO_BE_SURE = 2


class AddressPace:
    """A CDN's address has some hosts that refuse and many that do not, so any page that is served ends the back-off."""

    def __init__(self, name: str, paused_until: float = 0.0) -> None:
        self.name, self.paused_until = name, paused_until
        self._refusing: set[str] = set()
        self._excused: set[str] = set()
        self._pauses = self._refusals_since_pause = 0

    @property
    def reason(self) -> str:
        return f"many hosts at its {self.name} answered 429 or 503"

    def open_at(self, host: str) -> float:
        """Hosts come back in a new order after each pause, so a run of refusing ones does not speak for the rest."""
        if not self.paused_until or host in self._excused:
            return 0.0
        return self.paused_until + _SPREAD * crc32(f"{self.paused_until} {host}".encode()) / 2**32

    def refused(self, host: str, host_paused_until: float) -> None:
        if host in self._excused:
            self._excused.clear()
        self._refusing.add(host)
        # Requests that were already under way when the pause began do not lengthen it.
        self._refusals_since_pause += now() >= self.paused_until
        if len(self._refusing) >= _HOSTS_TO_PAUSE and self._refusals_since_pause >= _REFUSALS_TO_PAUSE_AGAIN:
            until = now() + _FIRST_PAUSE * 4.0 ** min(self._pauses, 10)
            asked = host_paused_until if self._pauses >= _PAUSES_TO_BE_SURE else 0.0
            self.paused_until = min(max(until, asked), now() + _LONGEST_PAUSE)
            self._pauses, self._refusals_since_pause = self._pauses + 1, 0

    def answered(self, host: str, *, is_page: bool) -> None:
        """A server may give out robots.txt and still refuse every page, so that only earns the host a try at one."""
        if not is_page:
            if self._pauses:
                self._excused.add(host)
            return
        self._refusing.clear()
        self._excused.clear()
        self._pauses = 0
        self.paused_until = min(self.paused_until, now() + _FIRST_PAUSE)
