"""The links of each category page at its last accepted reading, to detect a drastic loss in the next."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from crawler.directory.reading import Reading
from pipelines.db.contract import Store
from pipelines.db.tables import CategoryLinks, Directory, Listing, Outcome, UrlRecord
from pipelines.net.urls import url_key


def links_so_far(store: Store, directory: Directory) -> Iterator[CategoryLinks]:
    """Yield each page's links in the current generation. A page that it could not read keeps its older row."""
    records = {record.key: record for record in store.find(UrlRecord, {"listing": directory.key})}
    listings, below = defaultdict(set), defaultdict(set)
    for page, start in store.tally(Listing, {"directory": directory.key}, ("found_on", "start")):
        listings[page].add(start)
    for record in records.values():
        if record.via == "subcategory":
            below[record.found_on].add(record.key)
    for record in records.values():
        if record.outcome == Outcome.READ:
            key = first_address(record, records.get).key
            yield CategoryLinks(key, directory.key, _hashed(listings[record.key]), _hashed(below[record.key]))


def first_address(record: UrlRecord, get: Callable[[str], UrlRecord | None]) -> UrlRecord:
    """Return the record whose redirects led to this one; itself if none did."""
    for _ in range(record.hops):
        source = get(record.found_on) if record.via == "redirect" else None
        if source is None or source.outcome != Outcome.REDIRECTED:
            break
        record = source
    return record


def links_of(reading: Reading) -> tuple[set[int], set[int]]:
    listings, below = (
        _hashed(url_key(each.url) for each in part) for part in (reading.listings, reading.subcategories)
    )
    return set(listings), set(below)


def drastic_loss(before: CategoryLinks, reading: Reading, *, may_shift: bool) -> str:
    """Describe the loss if all or most of its listings or subcategories are gone; else return an empty string."""
    listings, below = links_of(reading)
    size, old_size = len(listings) + len(below), len(before.listings) + len(before.subcategories)
    # Listings move between a category's pages, and an error notice is never much fuller than the real page.
    if size >= (old_size if may_shift else 2 * old_size + 10):
        return ""
    is_otherwise_whole = below and below == set(before.subcategories) and not listings
    if is_otherwise_whole and len(before.listings) == 1:
        return ""
    for name, old in (("listings", before.listings), ("links further in", before.subcategories)):
        lost = len(set(old) - listings - below)
        if lost > len(old) / 2:
            return f"it has lost {lost:,} of its {len(old):,} {name}"
    return ""


def _hashed(keys: Iterable[str]) -> tuple[int, ...]:
    return tuple(sorted({zlib.crc32(key.encode()) for key in keys}))
