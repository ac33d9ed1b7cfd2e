"""One document that stands for a whole site."""

from dataclasses import replace

from classifiers.documents import Document, Terms
from pipelines.corpus.documents import documents_of
from pipelines.db.contract import Store
from pipelines.db.tables import Digest, Page, PageVector
from pipelines.duplicates import unusable
from pipelines.labels.page_labels import focused_among

_MOST_PAGES = 200


def other_pages(store: Store, front: Digest) -> list[str]:
    """The keys of the site's other sound pages. Of a large site, those with the shortest addresses."""
    digests = [
        each for each in store.find(Digest, {"site": front.site}, limit=10 * _MOST_PAGES) if each.key != front.key
    ]
    sound = {each.key for each in digests} - unusable(store, digests).keys()
    # A focused crawl picks pages for one category, so they are no fair sample of the site.
    sound -= set(focused_among(store, sound))
    return sorted(sound, key=lambda key: (len(key), key))[: _MOST_PAGES - 1]


def site_document(store: Store, front: Page, others: list[str]) -> Document:
    """The front page, with all the others as its link context."""
    (document,) = documents_of(store, [front])
    vectors = store.get(PageVector, others)
    linked = [Terms(vectors[key].terms, vectors[key].weights) for key in others if key in vectors]
    return replace(document, linked=linked, further=())
