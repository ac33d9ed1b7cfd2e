"""The tree that the user gave, which stays with the store."""

from pipelines.db.contract import Store
from pipelines.db.tables import Category


def stored_categories(store: Store) -> list[Category]:
    """Every category, inner ones included, in the order given. Empty where the user gave no tree."""
    return sorted((row for rows in store.batches(Category, 5000) for row in rows), key=lambda row: row.position)
