"""Reading a few fields of many rows, where decoding the whole rows would be most of the work."""

from collections.abc import Iterable
from typing import Any

from pipelines.db.contract import Row, Store

_BATCH = 2000


def fields_of(store: Store, table: type[Row], keys: Iterable[str], *fields: str) -> list[tuple[Any, ...]]:
    """The key and these fields, of text or integers, of each row that exists."""
    wanted = list(set(keys))
    batches = (wanted[start : start + _BATCH] for start in range(0, len(wanted), _BATCH))
    return [row for some in batches for row in store.values(table, {"key": some}, ("key", *fields))]
