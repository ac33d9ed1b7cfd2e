"""From the SHIWAKE_STORE setting to an open store in this release's format."""

from pipelines.db.connecting import connect
from pipelines.db.contract import Store, StoreError
from pipelines.db.notes import FORMAT, UPGRADE, Fact
from pipelines.db.tables import FORMAT_VERSION, Note

UNFINISHED_COPY = Fact("unfinished_copy", str)
"""Present from before a copy's first row until after its last. The value tells one run from another."""


def open_store(location: str, *, create: bool = False, for_copy: bool = False) -> Store:
    """Open a store, and upgrade it if an earlier release made it.

    Args:
        location: A SQLite file or a `mongodb://host/database` URL.
        create: Create the store if it is missing.
        for_copy: Accept the unfinished destination of `shiwake copy`.

    Raises:
        StoreError: The store is missing, cannot be read, or is of a later release.
    """
    store = connect(location, create=create)
    try:
        _prepare(store, for_copy)
    except BaseException:
        store.close()
        raise
    return store


def _prepare(store: Store, for_copy: bool) -> None:
    notes = store.get(Note, (FORMAT.key, UNFINISHED_COPY.key, UPGRADE))
    version = FORMAT.among(notes)
    if version is None:
        store.write([FORMAT.row(version := FORMAT_VERSION)])
    elif version > FORMAT_VERSION:
        raise StoreError(
            f"{store.name} has format {version} and this shiwake reads up to {FORMAT_VERSION}; upgrade shiwake"
        )
    if not for_copy and UNFINISHED_COPY.among(notes):
        raise StoreError(f"{store.name} is an unfinished copy; run the same `shiwake copy` again")
    if version < FORMAT_VERSION or (UPGRADE in notes and notes[UPGRADE].value):
        # Seldom needed, and it loads all of analysis and training.
        from pipelines.upgrading.steps import upgrade

        upgrade(store)
