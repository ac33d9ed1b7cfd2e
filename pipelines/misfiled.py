"""Listed pages that a model which never saw their site would file elsewhere."""

from dataclasses import dataclass

from classifiers.documents import CategoryPath, Guess
from classifiers.errors import ShiwakeError
from pipelines.category_paths import is_under
from pipelines.labeller import Labeller
from pipelines.labels import labels_of
from pipelines.parallel import batched
from pipelines.stores.contract import Store
from pipelines.stores.tables import Digest, Page


@dataclass(frozen=True)
class Misfiled:
    url: str
    title: str
    labels: tuple[CategoryPath, ...]
    predicted: Guess


def misfiled_pages(store: Store, labeller: Labeller, min_score: float, limit: int) -> list[Misfiled]:
    """The surest first. A prediction above or below one of the page's categories is no disagreement."""
    if labeller.card.provisional:
        raise ShiwakeError("the model is a provisional one from a crawl that was stopped; run `shiwake train`")
    sure = [key for key, guesses in labeller.held_out.items() if guesses and guesses[0].score >= min_score]
    found: list[Misfiled] = []
    for keys in batched(sorted(sure, key=lambda key: (-labeller.held_out[key][0].score, key)), 500):
        labels = labels_of(store, {key: row.site for key, row in store.get(Digest, keys).items()})
        for key in keys:
            guesses = labeller.held_out[key]
            if key not in labels or labels[key].source != "listed" or len(found) >= limit:
                continue
            agrees = any(is_under(a, b.path) or is_under(b.path, a) for a in labels[key].paths for b in guesses)
            if not agrees and (page := store.one(Page, key)):
                found.append(
                    Misfiled(
                        page.url, page.title, labels[key].paths, Guess(guesses[0].path, round(guesses[0].score, 4))
                    )
                )
    return found
