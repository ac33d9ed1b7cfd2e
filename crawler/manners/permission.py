"""What a site's own rules say of a URL."""

from crawler.frontier.bookkeeper import Bookkeeper
from crawler.frontier.gate import Gate
from crawler.manners.addresses import Reach
from crawler.manners.rules_files import Download
from crawler.manners.site_rules import ReservationFiles, RobotsFiles
from pipelines.stores.contract import Store
from pipelines.urls import split, url_key


class Permission:
    """Each question may fetch a file of rules first, and so raise FetchError."""

    def __init__(self, store: Store, books: Bookkeeper, gate: Gate, download: Download, *, alone: bool) -> None:
        self._gate = gate
        self._robots = RobotsFiles(store, books, download, alone=alone)
        self._reservations = ReservationFiles(store, books, download, self._robots, alone=alone)

    async def robots_allow(self, url: str, reach: Reach) -> bool:
        rules = (await self._robots.of(_origin(url), reach)).rules
        self._gate.slow_to(split(url).host, rules.delay)
        return rules.allows(url)

    async def opt_out(self, url: str, reach: Reach) -> str:
        """The rule by which the site keeps the URL out of mining, if any does."""
        signalled = (await self._robots.of(_origin(url), reach)).signals.opt_out(url)
        return signalled or (await self._reservations.of(_origin(url), reach)).opt_out(url)

    def close(self) -> None:
        self._robots.close()
        self._reservations.close()


def _origin(url: str) -> str:
    return split(url_key(url)).origin
