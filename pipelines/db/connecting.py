"""From a store's location to a connection to the right back end."""

import warnings
from pathlib import Path

from pipelines.db.contract import MissingStore, Store, StoreError

IN_MEMORY = ":memory:"


def connect(location: str, *, create: bool = False) -> Store:
    """Connect without checking or upgrading the format: for a worker, whose parent has called `open_store`."""
    store = _back_end(location, create)
    store.location = location
    return store


def is_mongodb(location: str) -> bool:
    return location.lower().startswith(("mongodb://", "mongodb+srv://"))


def _back_end(location: str, create: bool) -> Store:
    scheme, separator, rest = location.partition("://")
    if is_mongodb(location):
        # The driver warns of its own dependencies' deprecations, which a user can do nothing about.
        with warnings.catch_warnings(action="ignore"):
            from pipelines.db.mongo import MongoStore

        return MongoStore(f"{scheme.lower()}://{rest}", create=create)
    # A mistyped address must not become the name of a file, password and all.
    if separator or scheme.lower().startswith("mongodb:") or ":" in location.rpartition("@")[0]:
        raise StoreError("SHIWAKE_STORE must be the name of a file, or mongodb://host/database")

    from pipelines.db.sqlite import SqliteStore

    path = Path(location).expanduser()
    if not create and not path.exists():
        raise MissingStore(str(path))
    return SqliteStore(str(path))
