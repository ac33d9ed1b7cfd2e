"""The one way out to the network, and the download handler that gives it to Scrapy."""

import resource
from collections.abc import Awaitable, Callable
from contextlib import suppress

from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, NotSupported
from scrapy.http import Response

from classifiers.errors import ShiwakeError
from crawler.components.context import Component
from crawler.components.control import RunControl
from crawler.components.store import StoreExtension
from crawler.fetching.addresses import Reach, reach_of
from crawler.fetching.client import proxy_of
from crawler.fetching.failures import FetchError, NotNow
from crawler.fetching.issuers import Issuers
from crawler.fetching.requests import FetchOptions, fetch_options, set_fetch_options
from crawler.politeness.circuit_breaker import CircuitBreaker
from crawler.politeness.delays import Delays
from crawler.politeness.network import PER_ADDRESS, Network
from crawler.politeness.permission import Permission
from crawler.politeness.scope import Scope
from crawler.politeness.throttle import ADDRESS, HostThrottle
from crawler.signals import crawl_stopping
from pipelines.db.connecting import IN_MEMORY
from pipelines.db.tables import Backoff, Outage
from pipelines.net.urls import resolve, split

_OPEN_FILES = 10_000


class PolitenessExtension(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._control, self._store = RunControl.from_crawler(crawler), StoreExtension.from_crawler(crawler)
        store, lease, options, writes = self.context.store, self.context.lease, self.context.options, self._store.writes
        self.delays, self.per_address = Delays(crawler.settings), self.context.shard.share_of(PER_ADDRESS)
        after_crash = bool(lease and lease.after_crash)
        self.throttle = HostThrottle(
            self.delays,
            options.max_wait,
            store.find(Backoff, {}),
            self._save_backoff,
            after_crash=after_crash,
            # A crawl in this same process may follow at once on a fetch into a throw-away store.
            saves_every_rest=options.store == IN_MEMORY,
        )
        holds_lease = lease.is_held if lease else lambda: True
        self.network = Network(
            self.throttle, self._store.writer.blocked, options.contact, holds_lease, self.per_address
        )
        self.breaker = CircuitBreaker(store.find(Outage, {}), writes.save, patient=self.context.patient)
        self.scope = Scope(Reach[options.import_reach.upper()])
        self.transport: Callable[[Request], Awaitable[Response]] = self.network.send
        """A shard puts its own here, which hands some requests to other shards."""
        alone = not self.context.shard.count
        self.permission = Permission(store, writes, self.throttle, self._download_rules, alone=alone)
        # A middleware may make a request while it holds up the fetch of the very rules that this one needs.
        self._direct_permission = Permission(store, writes, self.throttle, self.send, alone=False)
        crawler.signals.connect(self.network.stop, crawl_stopping)

    def open(self) -> None:
        _allow_open_files()
        self.network.open(self.crawler.settings, Issuers(self._control.download, self.permission.robots_allow))

    async def close(self) -> None:
        self.permission.close()
        self._direct_permission.close()
        await self.network.close()

    async def own_reach(self, url: str) -> Reach:
        """That of the URL's own address, for a URL that is the user's and came from no page."""
        return min(map(reach_of, await self.network.vet(url, Reach.LOOPBACK)))

    async def send(self, request: Request) -> Response:
        """A request that did not come through the scheduler is checked against its site's rules here."""
        options = fetch_options(request)
        if options.get("is_internal"):
            return await self.transport(request)
        if not (url := resolve(request.url)):
            raise NotSupported(f"{request.url} is not a web address")
        if request.meta.get("body_file"):
            raise NotSupported("shiwake's download handler does not write bodies to files")
        if refusal := options.get("refusal"):
            raise refusal
        try:
            set_fetch_options(request, options := options or await self._checked(url, request))
            if url == request.url:
                return await self.transport(request)
            set_fetch_options(plain := request.replace(url=url), options)
            return (await self.transport(plain)).replace(url=request.url.partition("#")[0])
        except ShiwakeError as error:
            self._control.fail(error)
            raise
        except NotNow:
            self._control.has_refused_download |= self._control.is_stopping and "visit" not in options
            raise

    async def _download_rules(self, request: Request) -> Response:
        """Through the middlewares, which may hold a proxy or a password, unless one of them drops unknown URLs."""
        try:
            return await self._control.download(request)
        except IgnoreRequest as error:
            if isinstance(error, FetchError):
                raise
        return await self.send(request)

    async def _checked(self, url: str, request: Request) -> FetchOptions:
        host = split(url).host
        if (reach := self.scope.reach_for(host)) is None:
            self.scope.learn(host, reach := await self.own_reach(url))
        await self.network.vet(url, reach)
        options: FetchOptions = {"proxy": str(proxy)} if (proxy := proxy_of(request)) else {}
        await self._direct_permission.check(url, reach, options | {"is_patient": True})
        return options | {"reach": reach, "is_patient": True}

    def _save_backoff(self, backoff: Backoff) -> None:
        if backoff.key.startswith(ADDRESS) or self.context.shard.owns_host(backoff.key):
            self._store.writes.save(backoff)


class PoliteHandler(BaseDownloadHandler):
    """Scrapy's download handler for http and https. It comes after every middleware, so none can go round it."""

    lazy = True

    async def download_request(self, request: Request) -> Response:
        return await PolitenessExtension.from_crawler(self.crawler).send(request)


def _allow_open_files() -> None:
    """Hundreds of hosts at once need more sockets than the usual soft limit."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
    if 0 <= soft < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
