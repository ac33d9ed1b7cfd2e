"""Reading a directory into a throw-away store, to see what a crawl of it would fetch."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from scrapy.settings import Settings

from classifiers.documents import CategoryPath
from crawler.components.settings_checks import check_scrapy_settings
from crawler.frontier.candidates import position_of
from crawler.operations.crawl import read_and_fetch
from crawler.reporting import counted
from crawler.state.tally import Tally
from crawler.taxonomy import directories
from pipelines.options import Options
from pipelines.remembered import options_for
from pipelines.stores.connecting import IN_MEMORY
from pipelines.stores.contract import MissingStore
from pipelines.stores.opening import open_store
from pipelines.stores.tables import Blocked, Listing, Outcome, UrlRecord


@dataclass(frozen=True)
class Preview:
    listings: Sequence[Listing]
    unread: Sequence[UrlRecord]
    """Category pages that were found and not read."""
    tally: Tally


def preview(settings: Settings, given: Mapping[str, Any], url: str, profile: str, pages: int) -> Preview:
    check_scrapy_settings(settings)
    contact, blocked = _manners_of_store(given)
    options = Options(**{**given, "store": IN_MEMORY, "max_pages": pages, "contact": contact})
    with open_store(IN_MEMORY, create=True) as store:
        store.write(blocked)
        directory = directories.enrol(store, url, None, profile, options.contact)
        tally = read_and_fetch(settings, store, options, directory, None, categories_only=True)
        listings = [each for each in store.find(Listing, {}) if not 0 < options.max_listings <= each.position]
        unread = directories.unreadable(store, directory) + directories.cut_off(store, directory)
        unread += store.find(UrlRecord, {"listing": directory.key, "outcome": (Outcome.QUEUED, Outcome.ERROR)})
    return Preview(sorted(listings, key=lambda listing: (listing.path, listing.position)), unread, tally)


def _manners_of_store(given: Mapping[str, Any]) -> tuple[str, list[Blocked]]:
    """The contact and block list hold for a preview too, where there is a store to take them from."""
    try:
        with open_store(Options(**given).store) as store:
            return options_for(store, given).contact, store.find(Blocked, {})
    except MissingStore:
        return Options(**given).contact, []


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
