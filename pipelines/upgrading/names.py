"""Format 1 kept a category's name as it was spelt, so `ｽﾎﾟｰﾂ` and `スポーツ` were two categories."""

from collections.abc import Iterable

from msgspec.structs import replace

from classifiers.documents import CategoryPath
from pipelines.category_paths import standard_path
from pipelines.db.contract import Change, Delete, Store, Update
from pipelines.db.notes import corpus_changed
from pipelines.db.tables import Directory, Inheritance, Listing, Review, UrlRecord
from pipelines.labels.page_labels import listing_key


def standardise_names(store: Store) -> None:
    store.write(replace(each, under=standard_path(each.under)) for each in store.find(Directory, {}))
    for listings in store.batches(Listing, 2000):
        _write(store, [change for listing in listings for change in _refiled(listing)])
    for table in (Review, Inheritance):
        for rows in store.batches(table, 2000):
            _write(store, [new for row in rows if (new := _respelt(row))])


def is_standard(paths: Iterable[CategoryPath]) -> bool:
    return all(standard_path(path) == path for path in paths)


def _refiled(old: Listing) -> list[Change]:
    """A listing's key is a hash that takes in its path."""
    if (path := standard_path(old.path)) == old.path:
        return []
    if not old.directory:
        return [replace(old, key=listing_key(old.page, path), path=path), Delete(Listing, {"key": old.key})]
    category = listing_key(old.directory, old.generation, path)
    return [
        replace(old, key=listing_key(category, old.start), path=path, category=category),
        Update(UrlRecord, {"category": old.category}, {"category": category}),
        Delete(Listing, {"key": old.key}),
    ]


def _respelt(row: object) -> Change | None:
    if not isinstance(row, Review | Inheritance) or is_standard(row.paths):
        return None
    return replace(row, paths=tuple(sorted(set(map(standard_path, row.paths)))))


def _write(store: Store, changes: list[Change]) -> None:
    if changes:
        store.write([*corpus_changed(), *changes])
