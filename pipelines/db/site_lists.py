"""The store's lists of sites, and their entries."""

import re
from collections.abc import Iterator
from pathlib import Path

from classifiers.documents import CategoryPath
from pipelines.db.contract import Delete, Store
from pipelines.db.notes import Fact, corpus_changed
from pipelines.db.tables import Held, ListEntry, Listing, ListingSource, Note, SiteList

_BATCH = 2000
_QUERY = re.compile(r"(://[^\s?]*)\?\S*?(?=[:,;'\")]*(?:\s|$))")


def without_queries(message: str) -> str:
    """A source's query may hold a token, and messages are printed and kept."""
    return _QUERY.sub(r"\1", message)


def name_of(source: SiteList) -> str:
    """Without a folder or a query, so that no local path or token reaches an export."""
    if source.is_remote:
        return source.location.partition("?")[0]
    return "standard input" if source.location == "-" else Path(source.location).name


def asked_of(source: SiteList) -> Fact[tuple[tuple[str, str | None, str], CategoryPath]]:
    """The `choices` and `under` that it was last named with. They become its own once they have given a reading."""
    return Fact(f"asked of {source.key}", tuple[tuple[str, str | None, str], CategoryPath])


def entries_of(store: Store, prefix: str) -> Iterator[list[ListEntry]]:
    """Batches of the entries whose keys start so, in their order."""
    key = prefix
    while batch := [each for each in store.after(ListEntry, key, _BATCH) if each.key.startswith(prefix)]:
        yield batch
        key = batch[-1].key


def delete_entries(store: Store, prefix: str) -> None:
    for batch in entries_of(store, prefix):
        store.write([Delete(ListEntry, {"key": [each.key for each in batch]})])


def forget_list(store: Store, source: SiteList) -> None:
    delete_entries(store, f"{source.key}:")
    if store.has(Listing, {"directory": source.key}):
        store.write([*corpus_changed(), Delete(Listing, {"directory": source.key})])
    store.write(
        [
            Delete(Held, {"key": source.location}),
            Delete(Note, {"key": asked_of(source).key}),
            *(Delete(each, {"key": source.key}) for each in (ListingSource, SiteList)),
        ]
    )
