"""What a site's own rules say of a URL."""

from collections.abc import Iterable

from crawler.fetching.addresses import Reach
from crawler.fetching.failures import Disallowed, MiningRefused
from crawler.politeness.mining_rules import licence_urls
from crawler.politeness.robots import DISALLOWED
from crawler.politeness.rules_files import Download, Meta
from crawler.politeness.site_rules import LicenceFiles, ReservationFiles, RobotsFiles
from crawler.politeness.throttle import LONGEST_QUEUEING, HostThrottle
from pipelines.clock import now
from pipelines.db.contract import QueuedWrites, Store
from pipelines.net.opt_outs import UNLICENSED
from pipelines.net.rules_paths import ROBOTS, TDMREP
from pipelines.net.urls import split, url_key


class Permission:
    """Each question may fetch a file of rules first, and so raise FetchError. `meta` is added to that request's."""

    def __init__(
        self, store: Store, writes: QueuedWrites, throttle: HostThrottle, download: Download, *, alone: bool
    ) -> None:
        self._throttle = throttle
        self._robots = RobotsFiles(store, writes, download, alone=alone)
        self._reservations = ReservationFiles(store, writes, download, alone=alone)
        self._licences = LicenceFiles(store, writes, download, alone=alone)
        self._robots.on_renewed = throttle.owe_a_page
        self._reservations.robots_allow = self._licences.robots_allow = self._robots_allow

    async def robots_allow(self, url: str, reach: Reach, meta: Meta | None = None) -> bool:
        return await self._robots_allow(url, {**(meta or {}), "reach": reach})

    async def check(self, url: str, reach: Reach, meta: Meta | None = None) -> None:
        """Raises Disallowed or MiningRefused unless a spider may have the URL. The rules themselves are open to all."""
        if split(url).path == ROBOTS:
            return
        if not await self.robots_allow(url, reach, meta):
            raise Disallowed(DISALLOWED)
        if rule := await self.opt_out(url, reach, meta):
            raise MiningRefused(rule)

    async def opt_out(self, url: str, reach: Reach, meta: Meta | None = None) -> str:
        """The rule by which the site keeps the URL out of mining, if any does."""
        origin, meta = _origin(url), {**(meta or {}), "reach": reach}
        signals = (await self._robots.of(origin + ROBOTS, meta)).signals
        return (
            signals.opt_out(url)
            or await self.licence_opt_out(url, signals.licences, meta)
            or (await self._reservations.of(origin + TDMREP, meta)).opt_out(url)
        )

    async def licence_opt_out(self, url: str, licences: Iterable[str], meta: Meta) -> str:
        """The same for the RSL licences at these addresses. `meta` gives the reach and, after a page, its visit."""
        for licence in licence_urls(licences, url):
            asking = {name: meta[name] for name in ("reach", "proxy") if name in meta} | {"site": url}
            # A page cannot wait out a long rest in memory, and would only name the licence again next time.
            if "visit" in meta and self._throttle.ready_at(split(licence).host) - now() > LONGEST_QUEUEING:
                asking |= {"visit": meta["visit"], "is_part": True}
            if (await self._licences.of(licence, asking)).refuses(url):
                return UNLICENSED
        return ""

    def close(self) -> None:
        for files in (self._robots, self._reservations, self._licences):
            files.close()

    async def _robots_allow(self, url: str, meta: Meta) -> bool:
        rules = (await self._robots.of(_origin(url) + ROBOTS, meta)).rules
        self._throttle.slow_to(split(url).host, rules.delay)
        return rules.allows(url)


def _origin(url: str) -> str:
    return split(url_key(url)).origin
