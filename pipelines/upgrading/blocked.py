"""Format 1 took `one.example,two.example` for one host, and so blocked neither."""

from contextlib import suppress

from classifiers.errors import ShiwakeError
from pipelines.db.block_list import block, erase_blocked
from pipelines.db.contract import Delete, Store
from pipelines.db.tables import Blocked
from pipelines.net.host_names import host_names


def part_hosts(store: Store) -> None:
    for row in store.find(Blocked, {}):
        names = []
        with suppress(ShiwakeError):
            names = host_names([row.key])
        if row.key not in names:
            block(store, names)
            store.write([Delete(Blocked, {"key": row.key})])
    erase_blocked(store)
