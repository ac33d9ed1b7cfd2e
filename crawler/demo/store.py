"""The demo's store, and how to tell it from a user's own of the same name."""

from pathlib import Path

from pipelines.db.contract import Store, StoreError
from pipelines.db.notes import Fact
from pipelines.db.tables import Directory
from pipelines.options import Options
from pipelines.stores.opening import open_store

STORE = "demo.db"
DEMO_URL = Fact("demo", str)


def is_demo(store: Store) -> bool:
    url = DEMO_URL.read(store)
    return bool(url) and all(directory.url == url for directory in store.find(Directory, {}))


def demo_stands_in() -> bool:
    """Whether the working folder has the demo's store, and none of the default name."""
    if Path(Options().store).exists() or not Path(STORE).exists():
        return False
    try:
        with open_store(STORE) as store:
            return is_demo(store)
    except StoreError:  # Another program's file.
        return False
