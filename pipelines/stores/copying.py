"""Copying a whole store, whatever the two back ends are."""

import secrets
from collections.abc import Iterator

from pipelines.db.contract import Delete, Row, Store, StoreError
from pipelines.db.notes import FORMAT, REVISION
from pipelines.db.tables import PAGE_TABLES, TABLES, Chunk, Note, PageTerms, RulesFile, StandingsPart
from pipelines.stores.opening import UNFINISHED_COPY, open_store

_NOT_COPIED = ("lease", UNFINISHED_COPY.key)
_BATCH: dict[type[Row], int] = {
    Chunk: 4,
    StandingsPart: 4,
    PageTerms: 100,
    RulesFile: 100,
    **dict.fromkeys(PAGE_TABLES, 100),
}


def open_destination(location: str) -> Store:
    if not location.strip() or location == "-":
        raise StoreError("the destination must be the name of a file, or mongodb://host/database")
    try:
        return open_store(location, create=True, for_copy=True)
    except StoreError as error:
        raise StoreError(
            str(error).replace("in SHIWAKE_STORE", "as the destination").replace("SHIWAKE_STORE", "the destination")
        ) from None


def copy_store(source: Store, destination: Store) -> Iterator[tuple[str, int]]:
    """Yields each batch's table and size. Until the end, nothing but another copy can open the destination."""
    run, revision = secrets.token_hex(8), REVISION.read(source)
    _claim(destination, run)
    for table in TABLES:
        for rows in source.batches(table, _BATCH.get(table, 2000)):
            wanted = [row for row in rows if table is not Note or not row.key.startswith(_NOT_COPIED)]
            _check_claim(destination, run)
            destination.write(wanted)
            yield table.TABLE, len(wanted)
    # The lease keeps crawls away, but not every writer takes it.
    if REVISION.read(source) != revision:
        raise StoreError(f"{source.name} changed while it was being copied; run the same `shiwake copy` again")
    _check_claim(destination, run)
    destination.write([Delete(Note, {"key": UNFINISHED_COPY.key})])


def _claim(destination: Store, run: str) -> None:
    notes = [note.key for note in destination.find(Note, {}) if note.value and note.key != FORMAT.key]
    others = [table for table in TABLES if table is not Note]
    if UNFINISHED_COPY.key not in notes and (notes or any(destination.has(table, {}) for table in others)):
        raise StoreError(f"{destination.name} already holds data; name a new file or database")
    destination.write([UNFINISHED_COPY.row(run)])
    # The source may have lost rows since an earlier attempt.
    stale = Delete(Note, {"key": [key for key in notes if key != UNFINISHED_COPY.key]})
    destination.write([stale, *(Delete(table, {}) for table in others)])


def _check_claim(destination: Store, run: str) -> None:
    if UNFINISHED_COPY.read(destination) != run:
        raise StoreError(f"another copy has taken over {destination.name}")
