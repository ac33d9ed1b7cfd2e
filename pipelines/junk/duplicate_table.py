"""Keeping the table of duplicates in step with the pages and labels."""

import secrets

from pipelines.db.contract import Delete, Store
from pipelines.db.notes import REVISION
from pipelines.db.tables import Digest, Duplicate, Listing, Note, Review
from pipelines.workers.parallel import batched

COMPUTED_FOR = "duplicates_of"
_BATCH = 2000


def refresh_duplicates(store: Store) -> None:
    """Writes only what differs, in short batches, so that a crawl and other readers can go on."""
    # MongoDB shows a batch's revision before its rows; the counts tell when those have arrived.
    state = ":".join([REVISION.read(store) or "", *(str(store.count(each, {})) for each in (Digest, Listing, Review))])
    if (note := store.one(Note, COMPUTED_FOR)) and note.value == state:
        return
    from pipelines.junk.matching import find_duplicates

    claim = secrets.token_hex(8)
    store.write([Note(COMPUTED_FOR, claim)])
    found: set[str] = set()
    for rows in batched(find_duplicates(store), _BATCH):
        known = store.get(Duplicate, (row.key for row in rows))
        store.write([row for row in rows if known.get(row.key) != row])
        found.update(row.key for row in rows)
    for stored in store.batches(Duplicate, _BATCH):
        if lapsed := [row.key for row in stored if row.key not in found]:
            store.write([Delete(Duplicate, {"key": lapsed})])
    if not store.swap(COMPUTED_FOR, claim, state):
        # Another process was at it too, so the table may hold some of each one's findings.
        store.write([Note(COMPUTED_FOR, "")])
