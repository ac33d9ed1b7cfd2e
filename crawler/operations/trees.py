"""Giving a store a tree, or taking it away."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from crawler.reporting import counted, say
from pipelines.db.contract import Store
from pipelines.db.models import CURRENT_MODEL, delete_trained_model
from pipelines.db.tables import Category, Prediction
from pipelines.labels.categories import replace_categories, stored_categories


@contextmanager
def tree_in_use(store: Store, tree: Sequence[Category] | None) -> Iterator[None]:
    """Store the tree for a training. If that fails, the old model stays, and so does the old tree."""
    if tree is None:
        yield
        return
    before = stored_categories(store)
    if tree:
        # A file that was misread shows here.
        size, tops = counted(len(tree), "category", "categories"), sum(len(each.path) == 1 for each in tree)
        deepest = max((each.path for each in tree), key=len)
        say(f"The tree has {size}, {tops:,} at the top. One of the deepest is {' > '.join(deepest)}.")
    try:
        replace_categories(store, tree)
        yield
    except BaseException:
        replace_categories(store, before)
        raise


def forget_names(store: Store) -> None:
    """After the tree has been dropped from a store with no examples, which leaves nothing to predict."""
    if (card := CURRENT_MODEL.read(store)) and card.loaded:
        say("Dropped the tree. There is nothing to train on, so the loaded model stays.")
        return
    delete_trained_model(store)
    for rows in store.batches(Prediction, 2000):
        store.write([Prediction(row.key, (), "", True) for row in rows])
    say("Dropped the tree. There is nothing else to train on, so the store has no model now.")
