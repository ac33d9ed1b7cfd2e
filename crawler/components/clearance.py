"""What happens between taking a URL from the queue and handing its request to Scrapy."""

from typing import Protocol, runtime_checkable

from scrapy import Request
from scrapy.crawler import Crawler

from crawler.components.context import Component
from crawler.components.politeness import PolitenessExtension
from crawler.components.spider_requests import OWN_REACH, SpiderRequests
from crawler.components.store import StoreExtension
from crawler.components.tickets import Ticket
from crawler.fetching.addresses import Reach
from crawler.fetching.failures import Disallowed, FetchError, MiningRefused, NotNow
from crawler.fetching.requests import FetchOptions, set_fetch_options
from crawler.frontier.dispatcher import Dispatcher
from crawler.frontier.priorities import next_sequence
from crawler.politeness.robots import DISALLOWED
from crawler.taxonomy.category_formats import CATEGORY_TYPES
from crawler.taxonomy.tree_language import TreeLanguages
from pipelines.clock import now
from pipelines.db.tables import StoredRequest, UrlRecord
from pipelines.net.rules_paths import ROBOTS
from pipelines.net.urls import split


@runtime_checkable
class TakesListings(Protocol):
    """A spider that fetches the store's category pages, its listed sites, and the pages that those link to."""

    def request_for_record(self, record: UrlRecord) -> Request: ...


class Clearance(Component):
    """Fetches a site's rules in the host's own turn, so that no request waits for them inside Scrapy."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._politeness, self._requests = (
            PolitenessExtension.from_crawler(crawler),
            SpiderRequests.from_crawler(crawler),
        )
        writes = StoreExtension.from_crawler(crawler).writes
        self._directories = self.context.directories
        self._languages = TreeLanguages(self.context.store, writes, self.context.language)

    async def request_for(self, ticket: Ticket, dispatcher: Dispatcher) -> Request | None:
        """None if it must wait for another turn. Raises what keeps it from being sent at all."""
        if isinstance(ticket.queued, UrlRecord):
            return await self._for_record(ticket, ticket.queued, dispatcher)
        return await self._for_spider(ticket, ticket.queued, dispatcher)

    async def _for_record(self, ticket: Ticket, record: UrlRecord, dispatcher: Dispatcher) -> Request | None:
        spider, directory = self.crawler.spider, self._directories.get(record.directory)
        assert isinstance(spider, TakesListings)
        request = spider.request_for_record(record)
        reach = Reach(directory.reach) if directory else Reach[self.context.options.import_reach.upper()]
        if not await self._is_cleared(ticket, request, reach, dispatcher):
            return None
        if ticket.opt_out and not record.category_position:
            raise MiningRefused(ticket.opt_out)
        types = (*self.context.options.content_types, *(CATEGORY_TYPES if record.category_position else ()))
        language = await self._languages.of(record, directory)
        ticket.fetch |= {"content_types": types, "language": language, "is_internal": request.url == record.url}
        if ticket.fetch["is_internal"]:
            set_fetch_options(request, ticket.fetch)
        return request

    async def _for_spider(self, ticket: Ticket, stored: StoredRequest, dispatcher: Dispatcher) -> Request | None:
        """A refusal goes along with the request, to reach its errback and Scrapy's retries."""
        request = self._requests.request_for(stored)
        try:
            reach = await self._politeness.own_reach(stored.url) if stored.reach == OWN_REACH else Reach(stored.reach)
            if not await self._is_cleared(ticket, request, reach, dispatcher):
                return None
            if ticket.opt_out:
                raise MiningRefused(ticket.opt_out)
        except NotNow:
            raise
        except FetchError as error:
            ticket.fetch |= {"refusal": error}
        set_fetch_options(request, ticket.fetch)
        return request

    async def _is_cleared(self, ticket: Ticket, request: Request, reach: Reach, dispatcher: Dispatcher) -> bool:
        queued, permission = ticket.queued, self._politeness.permission
        passed_on: FetchOptions = {
            name: request.meta[name] for name in ("download_timeout", "proxy") if name in request.meta
        }
        ticket.fetch = {"reach": reach, "visit": next_sequence(), **passed_on}
        self._politeness.scope.learn(split(queued.url).host, reach)
        addresses = await self._politeness.network.vet(queued.url, reach)
        if not dispatcher.take_slot(queued, addresses[0]):
            return False
        if split(queued.url).path == ROBOTS and not ticket.record:
            return True
        if not await permission.robots_allow(queued.url, reach, passed_on):
            raise Disallowed(DISALLOWED)
        # Fetching a file of rules uses up the turn.
        if dispatcher.due(queued.origin) > now():
            return False
        ticket.opt_out = await permission.opt_out(queued.url, reach, passed_on)
        return (
            bool(ticket.opt_out and not (ticket.record and ticket.record.category_position))
            or dispatcher.due(queued.origin) <= now()
        )
