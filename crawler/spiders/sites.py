"""The base of spiders that crawl listed sites by the link rules, as `directory` does."""

from collections.abc import Iterable
from typing import Any

from scrapy import Request, Spider
from scrapy.http import Response

from classifiers.errors import ShiwakeError
from crawler.components.tickets import Ticket, Tickets
from crawler.fetching.requests import exact_request
from crawler.state.visits import Visit
from crawler.taxonomy.imported_listings import ListingImport
from pipelines.category_paths import standard_path
from pipelines.db.contract import Store
from pipelines.db.tables import Directory, ListingSource, UrlRecord
from pipelines.formats.incoming import IncomingListing
from pipelines.net.urls import resolve
from pipelines.options import Options
from pipelines.records import FetchedPage
from pipelines.stores.opening import open_store


class SiteSpider(Spider):
    """The frontier chooses the URLs: each listed page, and those within SHIWAKE_DEPTH links of it.

    It also does the redirects, retries and re-crawls. Override `listings` to name the sites, and `parse` to do more
    with each page than store it.
    """

    chooses_links = False
    """It queues links itself, as `focus` does. Nothing else is fetched, and it is not the spider for re-crawls."""

    def listings(self) -> Iterable[tuple[str, Iterable[str]]]:
        """Pairs of a site's URL and its category, such as `("https://example.org/", ["Arts", "Music"])`."""
        return ()

    def parse(self, response: Response, **kwargs: Any) -> Any:
        yield FetchedPage.from_response(response)

    def given_options(self) -> dict[str, Any]:
        """SHIWAKE_ settings that the spider's arguments stand for, by their names in `Options`."""
        return {}

    def open_corpus(self, location: str) -> Store:
        """Open the store for a crawl. The default makes it if it is missing."""
        return open_store(location, create=True)

    def seed(self, store: Store, options: Options) -> Directory | None:
        """Put the starting points in the store. Called once before a crawl, on an instance that has no crawler.

        Returns:
            The directory that the crawl was asked for, if any. The run fails unless that gives listings.
        """
        source = ListingSource(f"spider:{self.name}", self.name, "spider")
        ListingImport(store, options).add(source, (_listing(url, path) for url, path in self.listings()))
        return None

    def request_for_record(self, record: UrlRecord) -> Request:
        """The request for a URL that the frontier has chosen. Override it to add headers, meta or an errback."""
        return exact_request(record.url, {"depth": record.depth}, callback=self.parse)

    def ticket_for(self, response: Response) -> Ticket:
        """What the frontier knows of a response to `request_for_record`. Its `record` is the URL's."""
        if not (ticket := Tickets.from_crawler(self.crawler).of(response.request)):
            raise ValueError(f"{response} did not come from the scheduler")
        return ticket

    def report(self, visit: Visit) -> None:
        """Say what came of a URL, in place of yielding its page."""
        Tickets.from_crawler(self.crawler).report(visit)


def _listing(url: str, path: Iterable[str]) -> IncomingListing:
    if not (resolved := resolve(url)):
        raise ShiwakeError(f"the spider lists {url!r}, which is not a web address")
    if isinstance(path, str):
        raise ShiwakeError(f'the category of {url} must be a list of names, such as ["Arts", "Music"]')
    return IncomingListing(resolved, standard_path(path))
