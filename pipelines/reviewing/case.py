"""What a person needs to see to decide on one page."""

from collections.abc import Collection
from dataclasses import dataclass

from classifiers.documents import CategoryPath, Guess
from pipelines.db.contract import Store
from pipelines.db.tables import Page, Prediction
from pipelines.duplicates import Originals
from pipelines.labels.page_labels import Labels
from pipelines.reviewing.order import Reason, assess


@dataclass(frozen=True)
class ReviewItem:
    """A page with its labels, its predictions and the reason to review it."""

    page: Page
    labels: Labels
    guesses: tuple[Guess, ...]
    reason: Reason
    left_out: str | None


def standing_of(store: Store, pages: Collection[Page]) -> tuple[dict[str, Labels], dict[str, str]]:
    # Every review dates the table of duplicates, and working it out again is too slow to do between two pages.
    return Originals(store, refresh=False).standing_of(pages)


def case_of(store: Store, page: Page, known: Collection[CategoryPath]) -> ReviewItem:
    by_key, left_out = standing_of(store, [page])
    labels = by_key[page.key]
    prediction = store.one(Prediction, page.key)
    guesses = tuple(guess for guess in prediction.predicted if guess.path) if prediction else ()
    return ReviewItem(page, labels, guesses, assess(labels, guesses, known)[0], left_out.get(page.key))
