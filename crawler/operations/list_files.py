"""The records of a list of sites, from its file and from the sitemaps that it names, which are fetched politely."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace
from scrapy.settings import Settings

from classifiers.errors import ShiwakeError
from crawler.components.context import CrawlContext
from crawler.engine import SpiderCall
from crawler.fetching.addresses import Reach
from crawler.operations.single_pages import fetched
from crawler.spiders.downloads import DownloadSpider, saved_at
from pipelines.corpus.lookup import page_at, way_from
from pipelines.db.site_lists import without_queries
from pipelines.db.tables import Outcome, SiteList
from pipelines.formats.incoming import Problem
from pipelines.formats.site_lists.reading import read_list
from pipelines.formats.site_lists.records import Entry, Heading, SheetChoices, Sitemap
from pipelines.net.urls import split
from pipelines.workers.parallel import batched

_MOST_LEVELS, _MOST_FILES = 5, 50_000
_FILES_AT_ONCE = 100


class ListFiles:
    def __init__(self, settings: Settings, context: CrawlContext, source: SiteList) -> None:
        self._settings, self._context, self._source = settings.copy(), context, source
        # The user's feeds are for the crawl of the sites.
        self._settings.frozen = False
        self._settings.attributes.pop("FEEDS", None)
        self._settings.set("FEEDS", {})
        self._seen, self._waiting = {source.location}, list[str]()
        self._home = {split(source.location).origin} if source.is_remote else set()

    def records(self) -> Iterator[Heading | Entry | Problem]:
        """Raises if the list's own file cannot be read. One that it names is then only a Problem."""
        location = self._source.location
        if not self._source.is_remote:
            yield from self._read(location, Path(location).name, None)
        for found in self._download([location] if self._source.is_remote else []):
            if isinstance(found, Problem):
                raise ShiwakeError(f"cannot read {found}")
            self._home.add(split(found[1]).origin)
            yield from self._read(found[0], location, found[1])
        for _ in range(_MOST_LEVELS):
            level, self._waiting = self._waiting, []
            for found in self._download(level):
                try:
                    yield from [found] if isinstance(found, Problem) else self._read(found[0], found[1], found[1])
                except ShiwakeError as error:
                    yield Problem("a sitemap was not read", str(error))
        if self._waiting:
            yield _problem(self._waiting[0], f"sitemap indexes are followed only {_MOST_LEVELS} levels deep")

    def _read(self, path: str, name: str, url: str | None) -> Iterator[Heading | Entry | Problem]:
        name = without_queries(name) if url else name
        for record in read_list(path, name, SheetChoices(*self._source.choices), url):
            if not isinstance(record, Sitemap):
                yield record
            elif len(self._seen) > _MOST_FILES:
                raise ShiwakeError(f"{name} leads to over {_MOST_FILES:,} sitemaps; name a smaller index")
            elif record.url not in self._seen:
                self._seen.add(record.url)
                self._waiting.append(record.url)

    def _download(self, urls: Sequence[str]) -> Iterator[tuple[str, str] | Problem]:
        """For each URL in turn, its file and its address after redirects."""
        context = self._context
        options = replace(
            context.options, content_types=(), binary_extensions=(), render="never", max_pages=0, link_policy=""
        )
        for some in batched(urls, _FILES_AT_ONCE):
            reaches = {url: self._reach(url) for url in some}
            with tempfile.TemporaryDirectory(prefix="shiwake-") as folder:
                spider = SpiderCall(DownloadSpider, {"name": "downloads", "folder": Path(folder)})
                with fetched(self._settings, context.store, options, reaches, 0, spider, context.lease) as scratch:
                    ends = [(url, way_from(scratch, url)[-1], page_at(scratch, url)) for url in some]
                for url, end, why in ends:
                    is_saved = end.outcome == Outcome.PARSED
                    yield (str(saved_at(Path(folder), end)), end.url) if is_saved else _problem(url, str(why))

    def _reach(self, url: str) -> Reach:
        """Only the server that the user named may be more private than SHIWAKE_IMPORT_REACH."""
        allowed = Reach[self._context.options.import_reach.upper()]
        return max(allowed, Reach(self._source.reach)) if split(url).origin in self._home else allowed


def _problem(url: str, why: str) -> Problem:
    return Problem(without_queries(url), without_queries(why))
