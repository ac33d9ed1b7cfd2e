"""The spider of `crawl directory`."""

from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import SETTINGS_PRIORITIES

from classifiers.errors import ShiwakeError
from crawler.components.analysis import AnalysisExtension
from crawler.components.control import RunControl
from crawler.components.store import StoreExtension
from crawler.freshness.validators import conditions
from crawler.frontier.candidates import is_start_page, position_of
from crawler.signals import visit_ended
from crawler.spiders import sites
from crawler.spiders.arguments import check_names, profile_text
from crawler.state.visits import CategoryRead, Ended, Postponed, Redirected, Visit
from crawler.taxonomy import directories
from crawler.taxonomy.category_job import Found, read_response
from pipelines.category_paths import parse_path
from pipelines.db import bodies
from pipelines.db.contract import Delete, MissingStore, Store
from pipelines.db.tables import CategoryResponse, Code, Directory, ListingSource, Outcome, UrlRecord
from pipelines.options import Options, parse_option
from pipelines.records import FetchedPage
from pipelines.stores.opening import open_store

_START_SECONDS = 15


class DirectorySpider(sites.SiteSpider):
    """Reads a directory's category pages into listings, and crawls the listed sites.

    Arguments: `url`, `depth`, `profile` and `under`. With none, it goes on with what the store holds.
    """

    name = "directory"
    url: str | None = None
    depth: str | int | None = None
    profile: str | None = None
    under: str | None = None

    def __init__(self, name: str | None = None, **arguments: Any) -> None:
        if type(self) is DirectorySpider:
            check_names(arguments, ("url", "depth", "profile", "under"))
        super().__init__(name, **arguments)
        self._start_url = None if self.url is None else directories.start_url(self.url)
        self._under = None if self.under is None else parse_path(self.under)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        crawler.signals.connect(spider._confirm_start_page, visit_ended)
        return spider

    def given_options(self) -> dict[str, Any]:
        return {} if self.depth is None else {"depth": parse_option("depth", self.depth, "-a depth")}

    def open_corpus(self, location: str) -> Store:
        # Not in __init__: a shard on another machine may not have the file.
        self._profile = profile_text(self.profile)
        try:
            return open_store(location, create=self.url is not None)
        except MissingStore:
            raise ShiwakeError(f"there is no crawl to continue; {directories.HOW_TO_START}") from None

    def seed(self, store: Store, options: Options) -> Directory | None:
        if self._start_url:
            return directories.enrol(store, self._start_url, self._under, self._profile, options.contact)
        known, is_bare = store.find(Directory, {}), self._under is None and self._profile is None
        if not known and not (is_bare and store.has(ListingSource, {})):
            raise ShiwakeError(f"{store.name} holds no directory to continue; {directories.HOW_TO_START}")
        if is_bare:
            return None
        if len(known) > 1:
            raise ShiwakeError(f"{store.name} holds {len(known)} directories; say which one with -a url=URL")
        return directories.amend(store, known[0], self._under, self._profile)

    def request_for_record(self, record: UrlRecord) -> Request:
        request = super().request_for_record(record)
        if record.category_position:
            request.callback = self.parse_category
            # A person is waiting to hear whether a new start URL can be read, unless they have chosen a time-out.
            is_default = (self.settings.getpriority("DOWNLOAD_TIMEOUT") or 0) <= SETTINGS_PRIORITIES["project"]
            if is_default and self._would_confirm(record):
                request.meta["download_timeout"] = min(_START_SECONDS, self.settings.getfloat("DOWNLOAD_TIMEOUT"))
        return request

    async def parse_category(self, response: Response) -> None:
        ticket, page = self.ticket_for(response), FetchedPage.from_response(response)
        record, analysis = ticket.record, AnalysisExtension.from_crawler(self.crawler)
        assert record
        profile = analysis.context.directories[record.directory].profile
        # Category pages lead one to the next, and all other work comes from them, so they wait for nothing.
        arguments = page, position_of(record), profile, bool(ticket.opt_out)
        found = await analysis.workers.run(read_response, *arguments, first=True)
        # A copy lets a later 304 be read, so that every generation of the directory is whole.
        writes = StoreExtension.from_crawler(self.crawler).writes
        if found.may_keep and not page.rendering and conditions(page.header("etag"), page.header("last-modified")):
            writes.save(CategoryResponse(page.key, page.headers, bodies.pack(page.body)))
        elif ticket.cached:
            writes.save(Delete(CategoryResponse, {"key": page.key}))
        self.report(_visit(record, page, found))
        if found.reading.next_pages:
            writes.flush()

    def _would_confirm(self, record: UrlRecord) -> bool:
        unconfirmed = RunControl.from_crawler(self.crawler).context.unconfirmed
        return bool(unconfirmed) and record.directory == unconfirmed and is_start_page(record)

    def _confirm_start_page(self, visit: Visit) -> None:
        control = RunControl.from_crawler(self.crawler)
        if self._would_confirm(visit.record) and not control.is_stopping:
            if isinstance(visit, CategoryRead):
                control.context.unconfirmed = ""
            elif isinstance(visit, Ended | Postponed):
                control.fail(ShiwakeError(f"cannot read {visit.record.url}: {visit.reason}"))


def _visit(record: UrlRecord, page: FetchedPage, found: Found) -> Visit:
    if found.forwards_to:
        return Redirected(record, found.forwards_to, "meta refresh", page.status, Code.META_REFRESH)
    if found.fault:
        return Ended(record, Outcome.FAILED, found.fault)
    if found.reading.outside:
        code = Code.DOUBTFUL if found.reading.lacks_site_link else Code.NONE
        return Ended(record, Outcome.DROPPED, found.reading.outside, status=page.status, code=code)
    return CategoryRead(record, found.reading, page.rendering, page.status)
