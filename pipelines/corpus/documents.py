"""Stored pages as a classifier reads them: their own terms and those of the pages that they link to."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from classifiers.documents import Document, Example, Terms
from pipelines.analysis import Analyser
from pipelines.db.contract import Store
from pipelines.db.fields import fields_of
from pipelines.db.tables import Digest, Duplicate, Listing, Outcome, Page, PageLinks, PageVector, Review, UrlRecord
from pipelines.duplicates import Originals, junk_among, unusable
from pipelines.net.sites import site_groups, site_of
from pipelines.text.content import Span
from pipelines.workers.parallel import batched

_MOST_NEIGHBOURS = 50
_MOST_LINKS_TRIED = 200
_MOST_REDIRECTS = 10
_BATCH = 100


def documents_of(store: Store, pages: Sequence[Page], tag_weights: bool = True) -> list[Document]:
    """Only pages of its own site give a page context, so that no site's text crosses a split."""
    web = _Neighbourhood(store)
    sites = {page.key: page.site for page in pages}
    # A page that only forwards to another site belongs with that one.
    sites |= {key: site_of(target) for key, target in fields_of(store, UrlRecord, sites, "target") if target}
    web.learn(sites)
    linked = {key: web.step([key], site, {key}) for key, site in sites.items()}
    web.learn({near: sites[key] for key, nears in linked.items() for near in nears})
    further = {key: web.step(linked[key], site, {key, *linked[key]}) for key, site in sites.items()}
    vectors = store.get(PageVector, chain(sites, *linked.values(), *further.values()))
    terms = {
        key: Terms(vector.terms, vector.weights if tag_weights else vector.counts, vector.counts)
        for key, vector in vectors.items()
    }
    return [
        Document(
            page.url,
            sites[page.key],
            page.title,
            page.text,
            terms.get(page.key, Terms((), ())),
            [terms[key] for key in linked[page.key] if key in terms],
            [terms[key] for key in further[page.key] if key in terms],
            language=page.language,
        )
        for page in pages
    ]


def examples_of(store: Store, analyser: Analyser, tag_weights: bool = True) -> Iterator[tuple[str, Example]]:
    """Each stored page that a directory lists or a person has reviewed, with its key, in order of key.

    Junk and duplicates come without paths, so that they are predicted from other sites and never learnt.
    """
    originals = Originals(store)
    group_of = site_group_names(store)
    for keys in batched(labelled_keys(store), _BATCH):
        pages, reviews = store.find(Page, {"key": keys}, ("key",)), store.get(Review, keys)
        left_out, gathered = originals.sort_out(pages)
        listings: dict[str, list[Listing]] = {key: [] for key in keys}
        for listing in store.find(Listing, {"page": keys}, ("key",)):
            listings[listing.page].append(listing)
        for page, document in zip(pages, documents_of(store, pages, tag_weights), strict=True):
            document = replace(document, site=group_of.get(document.site, document.site))
            # An empty page, such as a frameset, still teaches through its title and links.
            if left_out.get(page.key, "empty") != "empty":
                yield page.key, Example(document, ())
                continue
            mine = listings[page.key]
            paths = reviews[page.key].paths if page.key in reviews else tuple(sorted({each.path for each in mine}))
            paths = gathered[page.key].paths if page.key in gathered else paths
            blurb = analyser.tokenizer.vector(Span(f"{each.title}\n{each.description}\n") for each in mine)
            if paths:
                yield page.key, Example(document, paths, Terms(blurb.terms, blurb.weights) if blurb.terms else None)


def example_keys(store: Store) -> list[str]:
    """The listed and reviewed pages; none where there is nothing to learn from any of them."""
    keys = labelled_keys(store)
    batches = (store.get(Digest, batch).values() for batch in batched(keys, _BATCH))
    # Duplicates need not be found first: of a group that has a labelled page, a labelled one is kept.
    return keys if any(len(junk_among(store, rows)) < len(rows) for rows in batches) else []


def digests_of(store: Store, keys: Iterable[str]) -> dict[str, str]:
    return dict(fields_of(store, Digest, keys, "digest"))


def site_group_names(store: Store) -> dict[str, str]:
    """Sites that share a text count as one, so that it is never on both sides of a split."""
    return site_groups(_shared_texts(store))


def _shared_texts(store: Store) -> Iterator[tuple[str, str]]:
    """The sites on both sides of each duplicate that crosses sites, with its original's key."""
    for copies in store.batches(Duplicate, 2000):
        rows = store.get(Digest, chain.from_iterable((copy.key, copy.original) for copy in copies))
        for copy in copies:
            sites = {rows[key].site for key in (copy.key, copy.original) if key in rows}
            if len(sites) > 1:
                yield from ((site, copy.original) for site in sites)


def labelled_keys(store: Store) -> list[str]:
    """The stored pages that are listed or reviewed, in order."""
    labelled = chain(store.tally(Listing, {}, ("page",)), store.tally(Review, {}, ("key",)))
    return sorted(digests_of(store, (key for (key,) in labelled)))


class _Neighbourhood:
    """The links among stored pages, read as they are needed, with redirects followed."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._links: dict[str, list[tuple[str, str]]] = {}

    def learn(self, keys: Iterable[str]) -> None:
        rows = self._store.get(PageLinks, set(keys) - self._links.keys())
        targets = {key: [link.key or link.url for link in row.links[:_MOST_LINKS_TRIED]] for key, row in rows.items()}
        pages = self._pages_at(set(chain(*targets.values())))
        for key, each in targets.items():
            self._links[key] = [pages[target] for target in each if target in pages]

    def step(self, keys: Iterable[str], site: str, seen: set[str]) -> list[str]:
        links = (link for key in keys for link in self._links.get(key, ()))
        fresh = dict.fromkeys(key for key, its_site in links if its_site == site and key not in seen)
        return list(islice(fresh, _MOST_NEIGHBOURS))

    def _pages_at(self, keys: set[str]) -> dict[str, tuple[str, str]]:
        """The key and site of the stored page that each key leads to, unless that is junk or a duplicate."""
        leads_to = {key: key for key in keys}
        found: dict[str, tuple[str, str]] = {}
        for _ in range(_MOST_REDIRECTS):
            stored = self._store.get(Digest, leads_to.values())
            sound = stored.keys() - unusable(self._store, stored.values()).keys()
            found |= {key: (end, stored[end].site) for key, end in leads_to.items() if end in sound}
            records = fields_of(self._store, UrlRecord, set(leads_to.values()) - stored.keys(), "outcome", "target")
            targets = {key: target for key, outcome, target in records if outcome == Outcome.REDIRECTED}
            if not (leads_to := {key: targets[end] for key, end in leads_to.items() if end in targets}):
                break
        return found
