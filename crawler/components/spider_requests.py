"""A spider's own requests, on their way into the store and out again."""

import logging
import secrets
from collections import Counter

from cachetools import LRUCache
from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler

from crawler.components.acknowledgement import AckMiddleware
from crawler.components.context import Component
from crawler.components.politeness import PolitenessExtension
from crawler.components.request_codec import decode_request, encode_request
from crawler.components.store import StoreExtension
from crawler.components.tickets import Tickets
from crawler.fetching.requests import FETCH
from crawler.frontier.priorities import LISTED, next_sequence
from crawler.signals import batch_written
from crawler.state.batch_writer import BatchResult
from crawler.state.spider_batch import RequestScheduled
from pipelines.db.tables import StoredRequest
from pipelines.net.urls import resolve, split, url_key
from pipelines.records import AS_FETCHED

logger = logging.getLogger(__name__)
OWN_REACH = -1
_RECENT_KEYS, _LIVE_REQUESTS = 200_000, 20_000


class SpiderRequests(Component):
    """The store is the duplicate filter. The latest keys and requests are in memory too, which is only quicker."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._writes, self._scope = (
            StoreExtension.from_crawler(crawler).writes,
            PolitenessExtension.from_crawler(crawler).scope,
        )
        self._tickets = Tickets.from_crawler(crawler)
        self._start_requests = AckMiddleware.from_crawler(crawler).start_requests
        self._recent: LRUCache[str, bool] = LRUCache(_RECENT_KEYS)
        self._live: LRUCache[str, Request] = LRUCache(_LIVE_REQUESTS)
        self._only_in_memory: dict[str, Request] = {}
        self._starts: Counter[bytes] = Counter()
        self.unwritten: dict[int, Request] = {}
        """Those that are on their way to the store, by sequence."""
        crawler.signals.connect(self._written, batch_written)

    def add(self, request: Request, url: str) -> bool:
        """False for a request that is known at once to be a duplicate. `url` is its resolved address."""
        is_start = request in self._start_requests
        if (key := f"{self.context.job} {self._identity(request, is_start)}") in self._recent:
            self._note_duplicate(request)
            return False
        self._recent[key] = True
        for name in (FETCH, AS_FETCHED):  # From `meta=response.meta`.
            request.meta.pop(name, None)
        origin, host, _, _ = split(url_key(url))
        reach, data = None if is_start else self._scope.reach_for(host), self._encoded(request)
        referrer = resolve((request.headers.get("Referer") or b"").decode("latin-1"))
        stored = StoredRequest(
            key, self.context.job, url, origin, LISTED - request.priority, next_sequence(),
            reach=OWN_REACH if reach is None else reach, depth=int(request.meta.get("depth") or 0),
            found_on=url_key(referrer) if referrer else "", data=data, is_durable=bool(data),
        )  # fmt: skip
        self.unwritten[stored.sequence] = request
        self._writes.submit_event(RequestScheduled(stored))
        self.crawler.stats.inc_value("scheduler/enqueued")
        return True

    def request_for(self, stored: StoredRequest) -> Request:
        """Raises ValueError where the spider has changed too much since it was stored."""
        self.crawler.stats.inc_value("scheduler/dequeued")
        known = self._only_in_memory.get(stored.key) or self._live.get(stored.key)
        if known is None:
            return decode_request(stored.data, self._spider)
        # One object may have been yielded twice.
        return known.copy() if self._tickets.of(known) else known

    @property
    def _spider(self) -> Spider:
        assert self.crawler.spider
        return self.crawler.spider

    def _identity(self, request: Request, is_start: bool) -> str:
        fingerprint = self.crawler.request_fingerprinter.fingerprint(request)
        # A page that sets a cookie and redirects to itself. REDIRECT_MAX_TIMES ends a true loop.
        is_detour = request.url in request.meta.get("redirect_urls", ())
        if not (request.meta.pop("skip_dupefilter_once", False) or request.dont_filter or is_detour):
            return fingerprint.hex()
        if not is_start:
            return secrets.token_hex(16)
        # Every run yields its start requests again, and must know those that an earlier run has sent.
        self._starts[fingerprint] += 1
        return f"{fingerprint.hex()} {self._starts[fingerprint]}"

    def _encoded(self, request: Request) -> bytes:
        try:
            return encode_request(request, self._spider)
        except ValueError as error:
            if not self.crawler.stats.get_value("scheduler/unserializable") or self.crawler.settings.getbool(
                "SCHEDULER_DEBUG"
            ):
                logger.warning("%s cannot be stored, so a crawl that is stopped will start again: %s", request, error)
            self.crawler.stats.inc_value("scheduler/unserializable")
            return b""

    def _note_duplicate(self, request: Request) -> None:
        if not self.crawler.stats.get_value("dupefilter/filtered") or self.crawler.settings.getbool("DUPEFILTER_DEBUG"):
            logger.debug("Filtered duplicate request: %s", request)
        self.crawler.stats.inc_value("dupefilter/filtered")

    def _written(self, result: BatchResult) -> None:
        for stored in result.requests.queued:
            (self._live if stored.is_durable else self._only_in_memory)[stored.key] = self.unwritten.pop(
                stored.sequence
            )
        for stored in result.requests.duplicates:
            self._note_duplicate(request := self.unwritten.pop(stored.sequence))
            self.crawler.stats.inc_value("scheduler/enqueued", -1)
            self.crawler.signals.send_catch_log(signals.request_dropped, request=request, spider=self._spider)
        for stored in result.requests.ended:
            self._live.pop(stored.key, None)
            self._only_in_memory.pop(stored.key, None)
