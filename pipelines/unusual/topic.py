"""The pages on a topic, or a sample of them."""

from dataclasses import dataclass

from classifiers.documents import CategoryPath
from classifiers.errors import ShiwakeError
from pipelines.category_paths import is_under, parse_path
from pipelines.db.contract import Store
from pipelines.db.tables import Digest, Indexed, Inheritance, Listing, PageTerms, Review
from pipelines.labels.page_labels import labels_of
from pipelines.search.index import SearchIndex
from pipelines.search.upkeep import lot_of
from pipelines.unusual.query import FEWEST_PAGES, Query
from pipelines.workers.parallel import batched


@dataclass(frozen=True)
class Topic:
    keywords: list[str]
    """As terms; none for a category."""
    pages: list[PageTerms]
    size: int
    """Before sampling."""


def topic_of(index: SearchIndex, query: Query) -> Topic:
    if query.keyword.strip():
        keywords = index.keywords(query.keyword)
        keys = index.matching(keywords)
        size, what = len(keys), f"for {query.keyword!r}"
    else:
        keywords, what = [], f"in {query.category}"
        keys, size = _labelled(index.store, query.category, query.max_pages)
    if not size:
        raise ShiwakeError(f"no pages found {what}")
    if size < FEWEST_PAGES:
        raise ShiwakeError(f"too few pages {what}: found {size}, and it takes {FEWEST_PAGES} to tell what is usual")
    pages = index.pages(keys[: query.max_pages])
    return Topic(keywords, [pages[key] for key in sorted(pages)], size)


def _labelled(store: Store, name: str, most: int) -> tuple[list[str], int]:
    """Labels are worked out page by page, so stop at `most` and estimate the total."""
    paths = [parse_path(name)]
    sites = _candidates(store, paths)
    if not sites:
        from pipelines.corpus.selection import find_categories

        paths = find_categories(store, [name])
        sites = _candidates(store, paths)
    found: list[str] = []
    seen = 0
    for keys in batched(sorted(sites, key=lot_of), 500):
        labels = labels_of(store, {key: sites[key] for key in store.get(Indexed, keys)})
        found += [key for key in keys if key in labels and _any_under(labels[key].paths, paths)]
        seen += len(keys)
        if len(found) >= most:
            break
    return found, round(len(found) * len(sites) / max(seen, 1))


def _candidates(store: Store, paths: list[CategoryPath]) -> dict[str, str]:
    """The site of every page that may have such a label, by key."""
    listings = [row for rows in store.batches(Listing, 5000) for row in rows if _any_under((row.path,), paths)]
    keys = {row.page for row in listings}
    keys |= {row.key for rows in store.batches(Review, 5000) for row in rows if _any_under(row.paths, paths)}
    keys |= {row.key for rows in store.batches(Inheritance, 5000) for row in rows if _any_under(row.paths, paths)}
    sites: dict[str, str] = {}
    for some in batched(sorted({row.site for row in listings}), 20_000):
        sites.update((key, site) for key, site in store.tally(Digest, {"site": some}, ("key", "site")))
    return sites | {key: row.site for key, row in store.get(Digest, keys - sites.keys()).items()}


def _any_under(labels: tuple[CategoryPath, ...], paths: list[CategoryPath]) -> bool:
    return any(is_under(label, path) for label in labels for path in paths)
