"""Reading a directory into a throw-away store, to see what a crawl of it would fetch."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from scrapy.settings import Settings

from classifiers.documents import CategoryPath
from crawler.engine import SpiderCall
from crawler.frontier.candidates import position_of
from crawler.operations.crawl import fetcher
from crawler.operations.fetching import fetch_listed_sites
from crawler.operations.scratch import scratch_context
from crawler.reporting import counted
from crawler.spiders.directory import DirectorySpider
from crawler.state.tally import Tally
from crawler.taxonomy import directories
from pipelines.db.tables import Listing, Outcome, UrlRecord


@dataclass(frozen=True)
class Preview:
    listings: Sequence[Listing]
    unread: Sequence[UrlRecord]
    """Category pages that were found and not read."""
    tally: Tally


def preview(settings: Settings, given: Mapping[str, Any], url: str, profile: str, pages: int) -> Preview:
    spider = SpiderCall(DirectorySpider)
    with scratch_context(settings, {**given, "max_pages": pages}, spider.kind) as context:
        store, options, context.categories_only = context.store, context.options, True
        directory = directories.enrol(store, url, None, profile, options.contact)
        context.rules.directory_origins |= directories.origins(store)
        fetch_listed_sites(context, fetcher(settings, spider, None), directory)
        listings = [each for each in store.find(Listing, {}) if not 0 < options.max_listings <= each.position]
        unread = directories.unreadable(store, directory) + directories.cut_off(store, directory)
        unread += store.find(UrlRecord, {"listing": directory.key, "outcome": (Outcome.QUEUED, Outcome.ERROR)})
    return Preview(sorted(listings, key=lambda listing: (listing.path, listing.position)), unread, context.tally)


def tree_lines(found: Preview) -> Iterator[str]:
    by_path: dict[CategoryPath, list[Listing]] = {}
    for listing in found.listings:
        by_path.setdefault(listing.path, []).append(listing)
    unread = {position_of(record).path: record.reason for record in found.unread}
    for path in sorted({leaf[:end] for leaf in (*by_path, *unread) for end in range(1, len(leaf) + 1)}):
        indent, listings = "  " * (len(path) - 1), by_path.get(path, [])
        notes = [counted(len(listings), "listing")] if listings else []
        if path in unread:
            notes.append(
                ("more pages " if listings else "") + "not read" + (f": {unread[path]}" if unread[path] else "")
            )
        yield f"{indent}{path[-1]}/" + (f"  ({'; '.join(notes)})" if notes else "")
        for listing in listings:
            yield f"{indent}  - {listing.title}  {listing.url}"
