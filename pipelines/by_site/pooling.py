"""One document that stands for a whole site."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from classifiers.documents import Document, Terms
from pipelines.corpus.documents import documents_of
from pipelines.db.contract import Store
from pipelines.db.tables import Digest, Page, PageVector
from pipelines.duplicates import unusable
from pipelines.labels.page_labels import focused_among
from pipelines.workers.parallel import batched

_MOST_PAGES, _MOST_READ = 200, 2000


def other_pages(store: Store, fronts: Collection[Digest]) -> dict[str, list[str]]:
    """By front page, the keys of its site's other sound pages. Of a large site, those with the shortest addresses."""
    sizes = store.tally(Digest, {"site": {front.site for front in fronts}}, ("site",))
    large = {site for (site,), pages in sizes.items() if pages > _MOST_READ}
    digests = store.find(Digest, {"site": {site for (site,) in sizes} - large})
    digests += [each for site in large for each in store.find(Digest, {"site": site}, limit=_MOST_READ)]
    sound = {each.key: each.site for each in digests}
    # A focused crawl picks pages for one category, so they are no fair sample of the site.
    focused = (key for keys in batched(sound, _MOST_READ) for key in focused_among(store, keys))
    unfit = {*unusable(store, digests), *focused}
    by_site = defaultdict[str, list[str]](list)
    for key in sorted(sound.keys() - unfit, key=lambda key: (len(key), key)):
        by_site[sound[key]].append(key)
    return {front.key: [key for key in by_site[front.site] if key != front.key][: _MOST_PAGES - 1] for front in fronts}


def site_documents(store: Store, others: Mapping[str, Sequence[str]]) -> dict[str, Document]:
    """Each front page that is still stored, with the others of its site as its link context."""
    fronts = store.get(Page, others)
    vectors = store.get(PageVector, chain.from_iterable(others.values()))
    terms = {key: Terms(vector.terms, vector.weights) for key, vector in vectors.items()}
    return {
        front: replace(document, linked=[terms[key] for key in others[front] if key in terms], further=())
        for front, document in zip(fronts, documents_of(store, list(fronts.values())), strict=True)
    }
