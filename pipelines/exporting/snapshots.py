"""A view of a store's corpus that stays as it is while a crawl goes on."""

from collections.abc import Sequence

from pipelines.db.contract import Delete, Row, Store
from pipelines.db.notes import REVISION, Fact
from pipelines.db.page_rows import deletions, text_digest
from pipelines.db.sqlite import SqliteStore
from pipelines.db.tables import (
    Digest,
    Directory,
    Duplicate,
    Inheritance,
    Listing,
    ListingSource,
    Note,
    Outcome,
    Page,
    Prediction,
    Review,
    UrlRecord,
)
from pipelines.junk.duplicate_table import COMPUTED_FOR
from pipelines.workers.parallel import batched

_BY_PAGE: tuple[type[Row], ...] = (Digest, Prediction, UrlRecord)
_WHOLE: tuple[type[Row], ...] = (Listing, Review, Inheritance, Directory, ListingSource, Duplicate, Note)
_OUTCOMES = Fact("url_outcomes", dict[str, int])
"""Only in a copy, which lacks the URLs that have no page."""
_BATCH, _ROUNDS = 200, 3


def snapshot_of(store: Store, also: Sequence[type[Row]] = ()) -> Store:
    """It has the pages, their labels, and their rows in the tables `also`. Its duplicates and notes are its own."""
    if isinstance(store, SqliteStore):
        return store.snapshot(private=(Duplicate, Note))
    # MongoDB has snapshots only in a replica set, and there for five minutes. With no name, SQLite makes a temporary
    # file that goes with the process.
    copy = SqliteStore("")
    copy.name = "in the temporary folder"
    try:
        _fill(copy, store, (*_BY_PAGE, *also))
    except BaseException:
        copy.close()
        raise
    return copy


def url_outcomes(store: Store) -> dict[str, int]:
    """How many URLs have each outcome, in a store or in its snapshot."""
    counts = {str(name): count for (name,), count in store.tally(UrlRecord, {}, ("outcome",)).items()}
    return dict(sorted((counts | (_OUTCOMES.read(store) or {})).items()))


def _fill(copy: Store, source: Store, tables: Sequence[type[Row]]) -> None:
    def add(pages: list[Page]) -> None:
        keys = [page.key for page in pages]
        copy.write([*pages, *(row for table in tables for row in source.find(table, {"key": keys}))])

    revision = REVISION.read(source)
    for pages in source.batches(Page, _BATCH):
        add(pages)
    # A page that was being written may have been read as half of each version.
    for _ in range(_ROUNDS):
        if REVISION.read(source) == revision or not (outdated := _outdated(copy, source)):
            break
        for keys in batched(outdated, _BATCH):
            copy.write(deletions(keys))
            add(source.find(Page, {"key": keys}))
    # After the pages, so that none lacks the listing that led to it.
    for table in _WHOLE:
        for rows in source.batches(table, 2000):
            copy.write(rows)
    # A new page's URL is marked as stored last.
    copy.write(source.get(UrlRecord, (row.key for row in copy.find(UrlRecord, {"outcome": Outcome.QUEUED}))).values())
    copy.write([_OUTCOMES.row({name: n for name, n in url_outcomes(source).items() if name != Outcome.STORED})])
    if REVISION.read(source) != revision:
        copy.write([Delete(Note, {"key": COMPUTED_FOR})])


def _outdated(copy: Store, source: Store) -> list[str]:
    keys = []
    for pages in copy.batches(Page, _BATCH):
        now = {key: row.digest for key, row in source.get(Digest, (page.key for page in pages)).items()}
        keys += [page.key for page in pages if now.get(page.key) != text_digest(page.title, page.main_text)]
    return keys
