"""A bounded sample of the pages that nobody has labelled, spread over as many sites as possible."""

import heapq
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain, zip_longest

from classifiers.documents import Document
from pipelines.corpus.documents import documents_of, labelled_keys, site_group_names
from pipelines.db.contract import Store
from pipelines.db.tables import Digest, Page, UrlRecord
from pipelines.duplicates import unusable
from pipelines.lots import lot
from pipelines.workers.parallel import batched

MOST_PAGES = 5000
# With fewer than this, even pages that repeat another's link context are worth having.
FEW_PAGES = 1500
_BATCH = 100


def unlabelled_sample(store: Store) -> Iterator[Document]:
    """Each site's entry page, and then a further page of each in turn. It leaves out junk and duplicates."""
    labelled, group_of = labelled_keys(store), site_group_names(store)
    # An entry page's link context speaks for the rest of its site.
    spoken_for: set[str] = set()
    taken, waiting = 0, list[str]()
    for turn in chain(zip_longest(*_keys_by_site(store, set(labelled))), [()]):
        wanted = [key for site, key in filter(None, turn) if taken < FEW_PAGES or site not in spoken_for]
        for keys in batched(wanted[: MOST_PAGES - taken], _BATCH):
            waiting += sorted(keys)
            taken += len(keys)
        # With few sites a turn is a few pages, which would each cost a batch's queries.
        if turn and taken < FEW_PAGES:
            continue
        for keys in batched(waiting, _BATCH):
            found = store.get(Page, keys)
            pages = [found[key] for key in keys if key in found]
            for page, document in zip(pages, documents_of(store, pages), strict=True):
                if document.linked:
                    spoken_for.add(page.site)
                yield replace(document, site=group_of.get(document.site, document.site))
        waiting = []


def _keys_by_site(store: Store, labelled: Collection[str]) -> list[list[tuple[str, str]]]:
    """Sites are drawn by a hash, so the sample is the same on every run."""
    sites = (site for (site,) in store.tally(Digest, {}, ("site",)))
    drawn = heapq.nsmallest(MOST_PAGES + len(labelled), sites, lot)
    found: dict[str, list[tuple[int, int, str]]] = {site: [] for site in drawn}
    for batch in store.batches(Digest, 2000):
        rows = [row for row in batch if row.site in found and row.key not in labelled]
        left_out, records = unusable(store, rows), store.get(UrlRecord, (row.key for row in rows))
        for row in rows:
            record = records.get(row.key)
            # A focused crawl's pages are the model's own guesses.
            if row.key not in left_out and not (record and record.is_focused):
                found[row.site].append((record.depth if record else 0, len(row.key), row.key))
    return [[(site, key) for key in _entry_first(pages)] for site, pages in found.items() if pages]


def _entry_first(pages: list[tuple[int, int, str]]) -> list[str]:
    """The shallowest page with the shortest address, and then the others as chance has it."""
    entry = min(pages)[-1]
    return heapq.nsmallest(MOST_PAGES, (key for *_, key in pages), lambda key: (key != entry, lot(key)))
