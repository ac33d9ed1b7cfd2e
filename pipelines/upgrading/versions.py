"""A start for the log of versions, so that a delta has tombstones for pages that an earlier release exported."""

import time
from collections.abc import Iterator, Sequence

from pipelines.clock import parse_time
from pipelines.db.contract import Row, Store
from pipelines.db.tables import Event, Page, Version
from pipelines.exporting.change_log import BEGAN, RECORD
from pipelines.net.urls import url_key

_BATCH = 500


def first_versions(store: Store, after: str) -> Iterator[tuple[str, Sequence[Row]]]:
    """Each batch's last key and its rows. The hash matches no record, as every record has changed."""
    while pages := store.after(Page, after, _BATCH):
        after, now = pages[-1].key, time.time()
        yield after, [BEGAN.row(now), *(Version(page.key, page.url, (), ((RECORD, "?", now),)) for page in pages)]


def past_removals(store: Store, after: str) -> Iterator[tuple[str, Sequence[Row]]]:
    while events := store.after(Event, after, _BATCH):
        gone = {url_key(row.url): row for row in events if row.subject == "page" and row.kind in ("removed", "moved")}
        after, back = events[-1].key, store.get(Page, gone)
        # An event's time is cut to the second.
        yield (
            after,
            [
                Version(key, row.url, (), ((RECORD, "", parse_time(row.at) + 1),))
                for key, row in gone.items()
                if key not in back
            ],
        )
