"""The tree that the user gave, which stays with the store."""

from collections.abc import Sequence

from pipelines.db.contract import Delete, Store
from pipelines.db.notes import corpus_changed
from pipelines.db.tables import Category
from pipelines.workers.parallel import batched


def stored_categories(store: Store) -> list[Category]:
    """Every category, inner ones included, in the order given. Empty where the user gave no tree."""
    return sorted((row for rows in store.batches(Category, 5000) for row in rows), key=lambda row: row.position)


def replace_categories(store: Store, tree: Sequence[Category]) -> None:
    """An empty tree drops the stored one."""
    before = stored_categories(store)
    if before != list(tree):
        left_over = sorted({row.key for row in before} - {row.key for row in tree})
        store.write([*corpus_changed(), *tree, *(Delete(Category, {"key": keys}) for keys in batched(left_over, 2000))])
