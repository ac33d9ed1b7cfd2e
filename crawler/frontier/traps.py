"""Endless address spaces: repeating paths, calendars and pagination that never runs out."""

import hashlib
from collections import Counter

from crawler.directory.reading import Onward, Reading
from crawler.frontier.refusals import Refusal
from pipelines.db.tables import Code, UrlRecord
from pipelines.net.urls import split, url_key
from pipelines.options import Options

MOST_URL_LENGTH = 2000
FAR_FROM_LISTINGS, _BARREN_LEVELS, _BARREN_PAGES = 4, 8, 3
BARREN_RUNS = tuple(range(FAR_FROM_LISTINGS, _BARREN_LEVELS + 2))
_MOST_LEVELS, _MOST_REPEATS = 20, 3


def refuse_shape(url: str) -> str:
    if len(url) > MOST_URL_LENGTH:
        return f"longer than {MOST_URL_LENGTH} characters"
    if url.count("/") > _MOST_REPEATS + 3:
        names = Counter(name for name in split(url).path.split("/") if name and not name.isdigit())
        if max(names.values(), default=0) > _MOST_REPEATS:
            return _trap("its path repeats itself")
    return ""


def listings_fingerprint(reading: Reading) -> str:
    keys = sorted(url_key(listing.url) for listing in reading.listings)
    return hashlib.blake2b("\n".join(keys).encode(), digest_size=8).hexdigest() if keys else ""


def barren_run(record: UrlRecord, reading: Reading, new_listings: int) -> int:
    """Count the category pages in a row, ending with this one, that showed no new listing."""
    return 0 if new_listings and listings_fingerprint(reading) != record.listings_above else record.barren + 1


def refuse_subcategory(onward: Onward, barren: int, wasted: int, options: Options) -> str:
    """`wasted` counts the directory's pages that were far from any listing."""
    if len(onward.place.path) > _MOST_LEVELS:
        return _trap(f"more than {_MOST_LEVELS} levels of categories")
    if barren > _BARREN_LEVELS:
        return _trap(f"{barren} levels of categories with no new listing")
    if barren >= FAR_FROM_LISTINGS and wasted >= options.max_barren_pages:
        return _trap("too many category pages far from any listing (SHIWAKE_MAX_BARREN_PAGES)", Code.TRAP_LIMIT)
    return refuse_shape(onward.url)


def refuse_next_page(onward: Onward, barren_pages: int, pages: int, options: Options) -> str:
    """`pages` counts those of the category so far, and `barren_pages` those in a row with nothing new."""
    if pages >= options.max_category_pages:
        return _trap(
            f"more than {options.max_category_pages} pages in one category (SHIWAKE_MAX_CATEGORY_PAGES)",
            Code.TRAP_LIMIT,
        )
    if barren_pages >= _BARREN_PAGES:
        return _trap(f"{barren_pages} pages in a row with nothing new")
    return refuse_shape(onward.url)


def _trap(sign: str, code: Code = Code.TRAP) -> Refusal:
    return Refusal(f"looks endless: {sign}", code)
