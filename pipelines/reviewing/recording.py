"""Recording a review, unless it would overwrite one that its author has not seen or invent a category."""

import secrets
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from enum import Enum

from classifiers.documents import CategoryPath
from classifiers.errors import ShiwakeError
from pipelines.category_paths import standard_path
from pipelines.db.contract import Delete, Store
from pipelines.db.notes import REVISION, corpus_changed
from pipelines.db.tables import Digest, Note, Prediction, Review
from pipelines.reviewing.categories import TypedPath, typed_path
from pipelines.reviewing.known_categories import known_categories
from pipelines.reviewing.progress import net_change

_MOST_LABELS = 100
_LOCK, _ABANDONED_SECONDS = "review_lock", 10.0


class Unchecked(Enum):
    UNCHECKED = 0


UNCHECKED = Unchecked.UNCHECKED
Seen = Sequence[Sequence[str]] | None | Unchecked
"""The paths of the review that the caller saw: none for a junk mark, and None for a page with no review."""


class UnknownPage(ShiwakeError):
    def __init__(self) -> None:
        super().__init__("That page is not in the store. It may have moved or been removed.")


class StaleReview(ShiwakeError):
    """The page's review is no longer the one that the caller saw."""

    def __init__(self, current: Review | None) -> None:
        super().__init__(f"This page's review has changed since it was shown: it is now {described(current)}.")
        self.current = current


class UnknownCategory(ShiwakeError):
    """The store has no such category, and the caller did not ask for it to be made."""

    def __init__(self, path: CategoryPath, nearest: CategoryPath | None) -> None:
        hint = f" Did you mean {' › '.join(nearest)}?" if nearest else ""
        super().__init__(f"There is no category {' › '.join(path)}.{hint}")
        self.path, self.nearest = path, nearest


def record_review(
    store: Store, key: str, paths: Sequence[TypedPath], *, create: bool = False, seen: Seen = UNCHECKED
) -> Review:
    """File the page under the paths, or with none mark it as junk. Returns the review, spelt as the tree is.

    Raises UnknownPage, UnknownCategory (unless `create`), StaleReview, or for a malformed path a ShiwakeError.
    """
    review = review_of(key, categories_meant(store, key, paths, create=create))
    replace_review(store, key, review, seen)
    return review


def review_of(key: str, paths: Iterable[Sequence[str]]) -> Review:
    return Review(key, tuple(sorted(set(map(standard_path, paths)))))


def described(review: Review | None) -> str:
    if not review:
        return "unreviewed"
    return f"filed under {', '.join(map(' › '.join, review.paths))}" if review.paths else "marked as junk"


def categories_meant(store: Store, key: str, paths: Sequence[TypedPath], *, create: bool) -> list[CategoryPath]:
    if len(paths) > _MOST_LABELS:
        raise ShiwakeError(f"A page may have at most {_MOST_LABELS} categories.")
    known, prediction = known_categories(store.location), store.one(Prediction, key)
    # A model from a file has categories that nothing in the store is filed under yet.
    suggested = {guess.path for guess in prediction.predicted} if prediction else set()

    def meant(path: CategoryPath) -> CategoryPath:
        if found := path if path in suggested else known.index(store).find(path):
            return found
        index = known.index(store, fresh=True)
        if create or index.find(path):
            return index.placed(path)
        raise UnknownCategory(path, index.nearest(path))

    return [meant(typed_path(each)) for each in paths]


def replace_review(store: Store, key: str, review: Review | None, seen: Seen) -> Review | None:
    """Compare and set. None removes the page's review. Returns the one that it had."""
    if not store.one(Digest, key):
        raise UnknownPage
    with _locked(store):
        current = store.one(Review, key)
        if seen is not UNCHECKED and _paths(current) != (None if seen is None else review_of(key, seen).paths):
            raise StaleReview(current)
        if current != review:
            before, changed = REVISION.read(store) or "", corpus_changed()
            after = REVISION.among({note.key: note for note in changed}) or ""
            net = net_change(store, current, review, after)
            # On both sides, since MongoDB shows rows one by one and a reader may come between them.
            store.write([*corpus_changed(), review or Delete(Review, {"key": key}), *net, *changed])
            known_categories(store.location).follow(_paths(current) or (), _paths(review) or (), before, after)
    return current


def _paths(review: Review | None) -> tuple[CategoryPath, ...] | None:
    return review_of(review.key, review.paths).paths if review else None


@contextmanager
def _locked(store: Store) -> Iterator[None]:
    """Among threads and servers alike. A holder that keeps it for long is taken to have been killed."""
    mine, holder, since = secrets.token_hex(8), "", time.monotonic()
    while not store.swap(_LOCK, holder if time.monotonic() - since > _ABANDONED_SECONDS else "", mine):
        now = note.value if (note := store.one(Note, _LOCK)) else ""
        if now != holder:
            holder, since = now, time.monotonic()
        time.sleep(0.005)
    try:
        yield
    finally:
        store.swap(_LOCK, mine, "")
