"""How private an address a spider's own requests may reach: as private as its start requests are."""

from crawler.fetching.addresses import Reach


class Scope:
    """With one public start request, the only private hosts in reach are those that other start requests named."""

    def __init__(self, at_least: Reach) -> None:
        self._at_least = at_least
        self._narrowest: Reach | None = None
        self._private_hosts: dict[str, Reach] = {}

    def reach_for(self, host: str) -> Reach | None:
        """None while nothing has been fetched, when a URL cannot have come from a page."""
        if self._narrowest is None:
            return None
        return max(self._private_hosts.get(host, self._narrowest), self._at_least)

    def learn(self, host: str, reach: Reach) -> None:
        """A request with this reach is about to be sent to the host."""
        self._narrowest = reach if self._narrowest is None else min(self._narrowest, reach)
        if reach > self._at_least:
            self._private_hosts[host] = reach
