"""Listed pages that a model which never saw their site would file elsewhere."""

from collections import defaultdict
from dataclasses import dataclass

from classifiers.documents import CategoryPath, Guess
from classifiers.errors import ShiwakeError
from pipelines.category_paths import is_under
from pipelines.db.contract import Store
from pipelines.db.tables import Digest, Listing, Page
from pipelines.duplicates import Originals, unusable
from pipelines.labeller import Labeller
from pipelines.labels.page_labels import labels_of
from pipelines.workers.parallel import batched


@dataclass(frozen=True)
class Misfiled:
    """A listed page, and the category that the model prefers."""

    url: str
    title: str
    labels: tuple[CategoryPath, ...]
    predicted: Guess


def misfiled_pages(store: Store, labeller: Labeller, min_score: float, limit: int) -> list[Misfiled]:
    """The surest first. A prediction above or below one of the page's categories is no disagreement."""
    if labeller.card.provisional:
        raise ShiwakeError("the model is a provisional one from a crawl that was stopped; run `shiwake train`")
    originals = Originals(store)
    sites: dict[CategoryPath, set[str]] = defaultdict(set)
    for listings in store.batches(Listing, 5000):
        left_out = unusable(store, store.get(Digest, (listing.page for listing in listings)).values())
        for listing in listings:
            if listing.page not in left_out and (held := labeller.held_out.get(listing.page)):
                sites[listing.path].add(held.site)
    # The model cannot have agreed with a category that it lacks, or that only this page's site is in.
    needed = min(2, len(set().union(*sites.values())))
    fair = {path for path in labeller.model.categories if len(sites[path]) >= needed}

    scores = {key: held.guesses[0].score for key, held in labeller.held_out.items() if held.guesses}
    found: list[Misfiled] = []
    for keys in batched(sorted((key for key in scores if scores[key] >= min_score), key=lambda key: -scores[key]), 500):
        pages = store.get(Page, keys)
        left_out, gathered = originals.sort_out(pages.values())
        sound = {key: page.site for key, page in pages.items() if left_out.get(key, "empty") == "empty"}
        labels = labels_of(store, sound) | gathered
        for key in keys:
            if key not in labels or labels[key].source != "listed" or not fair.issuperset(labels[key].paths):
                continue
            guesses = labeller.held_out[key].guesses
            if any(is_under(a, b.path) or is_under(b.path, a) for a in labels[key].paths for b in guesses):
                continue
            if labeller.held_out_for(page := pages[key]):
                found.append(
                    Misfiled(page.url, page.title, labels[key].paths, Guess(guesses[0].path, round(scores[key], 4)))
                )
            if len(found) >= limit:
                return found
    return found
