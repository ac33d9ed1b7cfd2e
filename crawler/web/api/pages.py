"""Stored pages as export records."""

from collections.abc import Iterable, Iterator
from typing import Annotated, cast

from flask import abort
from msgspec import Meta, Struct

from crawler.api.arguments import words
from crawler.operations.exporting import checked_selection
from crawler.results import PageRecord
from crawler.web.api.endpoints import Paged, Question, endpoint, next_address, page_of
from crawler.web.catalogue import disagrees
from crawler.web.context import store
from crawler.web.searches import hits_after
from crawler.web.shared import shared
from pipelines.corpus.export_records import Entry, entries_of
from pipelines.corpus.lookup import page_at
from pipelines.db.tables import Digest, Page
from pipelines.duplicates import Originals
from pipelines.net.urls import resolve
from pipelines.workers.parallel import batched

_BATCH, _QUICKLY_COMPARED = 100, 2000
Values = tuple[str, ...]


class PageFilters(Paged):
    q: Annotated[str, Meta(description="Strings that the page must all hold. Hits come best first")] = ""
    category: Annotated[Values, Meta(description="Labelled in or below this path, such as Arts/Music")] = ()
    predicted: Annotated[Values, Meta(description="Predicted in or below this path")] = ()
    source: Annotated[Values, Meta(description="reviewed, listed, inherited or none")] = ()
    language: Annotated[Values, Meta(description="A code such as ja or en")] = ()
    split: Annotated[Values, Meta(description="train, validation or test")] = ()
    site: Annotated[Values, Meta(description="As in a record")] = ()
    min_score: Annotated[float | None, Meta(description="With a prediction that scores at least this")] = None
    disagrees: Annotated[bool, Meta(description="The prediction disagrees with the label")] = False
    quality: Annotated[bool, Meta(description="Passes the quality preset")] = False
    license: Annotated[bool, Meta(description="Names an open licence")] = False
    all: Annotated[bool, Meta(description="Add empty pages, junk and duplicates")] = False
    after: Annotated[str, Meta(description="Where to go on from; `next` sets it")] = ""


class Pages(Struct):
    pages: list[PageRecord]
    next: str | None


class PageAddress(Question):
    url: Annotated[str, Meta(description="The page's address, or one that redirects to it")]


@endpoint("GET", "/pages")
def pages(asked: PageFilters) -> Pages:
    """Export records, in order of URL or best first. A page must pass every filter, and any of a filter's values."""
    selection = checked_selection(
        store(),
        categories=asked.category,
        predicted=asked.predicted,
        sources=words(asked.source),
        languages=words(asked.language),
        min_score=asked.min_score,
        splits=words(asked.split),
        split_ratio="80,10,10",
        everything=asked.all,
        quality=asked.quality,
        open_license=asked.license,
    )
    keys = hits_after(asked.q, asked.after) if asked.q.strip() else _keys_after(asked.after, asked.site)
    chosen = (
        entry
        for entry in _entries(keys)
        if not selection.reason_against(entry.record)
        and (not asked.site or entry.page.site in asked.site)
        and (not asked.disagrees or _disagrees(entry))
    )
    found, further = page_of(chosen, asked)
    if further:
        # A key stays in place while pages come and go, or leave the filters.
        further = next_address(after=found[-1].key, offset=0)
    return Pages([cast(PageRecord, entry.record) for entry in found], further)


@endpoint("GET", "/page")
def page(asked: PageAddress) -> PageRecord:
    """One page's export record, also if it is junk or a duplicate."""
    return record_at(stored_page(asked.url).key)


def stored_page(url: str) -> Page:
    found = page_at(store(), resolve(url.strip()) or abort(400, "url is not a web address"))
    return found if isinstance(found, Page) else abort(404, f"there is no such page: {found}")


def record_at(key: str) -> PageRecord:
    entry = next(_entries([key]), None) or abort(404, "that page is being removed")
    return cast(PageRecord, entry.record)


def _keys_after(key: str, sites: Values) -> Iterator[str]:
    if sites:
        yield from (row.key for row in store().find(Digest, {"site": sites}, ("key",)) if row.key > key)
        return
    while rows := store().after(Digest, key, 1000):
        yield from (row.key for row in rows)
        key = rows[-1].key


def _entries(keys: Iterable[str]) -> Iterator[Entry]:
    is_small = store().count(Digest, {}) <= _QUICKLY_COMPARED
    if not is_small:
        shared().refresh_duplicates()
    originals = Originals(store(), refresh=is_small)
    for some in batched(keys, _BATCH):
        stored = store().get(Page, some)
        yield from entries_of(store(), [stored[key] for key in some if key in stored], originals)


def _disagrees(entry: Entry) -> bool:
    record = entry.record
    return disagrees(map(tuple, record["labels"]), [tuple(guess["path"]) for guess in record["predicted"]])
