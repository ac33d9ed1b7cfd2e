"""The labels of pages, worked out from the listings each time, so that they cannot fall out of step."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

import msgspec
from msgspec.structs import replace

from classifiers.documents import CategoryPath
from classifiers.entry_pages import FRONT_PAGE
from pipelines.db.contract import Store
from pipelines.db.tables import Category, Inheritance, Listing, Review, UrlRecord
from pipelines.net.sites import registered_domain, user_folder
from pipelines.net.urls import split

Source = Literal["reviewed", "listed", "inherited"]
SOURCES: tuple[Source, ...] = ("reviewed", "listed", "inherited")


@dataclass(frozen=True, slots=True)
class Labels:
    """A page's categories from its best source, and that source."""

    paths: tuple[CategoryPath, ...] = ()
    source: Source | None = None


def labels_of(store: Store, sites: Mapping[str, str]) -> dict[str, Labels]:
    """The best labels of each page. `sites` gives the site of each page, by key."""
    labels = {
        key: Labels(row.paths, "inherited" if row.paths else None) for key, row in store.get(Inheritance, sites).items()
    }
    for key, listings in _grouped(store.find(Listing, {"page": list(sites)}), "page").items():
        labels[key] = Labels(_paths(listings), "listed")
    labels |= {key: Labels(row.paths, "reviewed") for key, row in store.get(Review, sites).items()}
    labels |= dict.fromkeys(focused_among(store, [key for key in sites if key not in labels]), Labels())
    for key, listings in _enclosing_listings(store, {key: site for key, site in sites.items() if key not in labels}):
        labels[key] = Labels(_paths(listings), "inherited" if listings else None)
    return labels


def inherited_from(store: Store, key: str, site: str) -> list[Listing]:
    """The listings behind an inherited label, as reviews have refiled them; none if it was imported with the page."""
    return [] if store.one(Inheritance, key) else dict(_enclosing_listings(store, {key: site}))[key]


def _enclosing_listings(store: Store, sites: Mapping[str, str]) -> Iterator[tuple[str, list[Listing]]]:
    """Each page's key, with the listings whose labels it would inherit."""
    scopes = {key: list(_enclosing_scopes(key)) for key in sites}
    found = store.find(Listing, {"scope": {s for each in scopes.values() for s in each}})
    by_scope = _grouped(_as_corrected(store, found), "scope")
    for key, enclosing in scopes.items():
        yield key, _nearest(sites[key], (by_scope[scope] for scope in enclosing if scope in by_scope))


def focused_among(store: Store, keys: Collection[str]) -> list[str]:
    """The pages that only a focused crawl has led to."""
    return [key for (key,) in store.tally(UrlRecord, {"key": keys, "is_focused": True}, ("key",))]


def labels_fingerprint(store: Store) -> str:
    """Changes whenever a listing, a review or the given tree does."""
    listed = sorted({(row.page, row.path) for rows in store.batches(Listing, 5000) for row in rows})
    reviewed = [(row.key, row.paths) for rows in store.batches(Review, 5000) for row in rows]
    return listing_key(listed, reviewed, *(row for rows in store.batches(Category, 5000) for row in rows))


def listing_key(*parts: object) -> str:
    return hashlib.blake2b(msgspec.json.encode(parts), digest_size=12).hexdigest()


def scope_of(key: str, *, front_pages_only: bool = False) -> str:
    """The folder that a listed page stands for, as host and path; empty where it stands only for itself."""
    origin, _, path, query = split(key)
    folder, _, name = path.rpartition("/")
    if not FRONT_PAGE.fullmatch(name):
        if query:
            return ""
        if "." not in name or user_folder(key) == path:
            folder = path
    return "" if front_pages_only and not is_front_page(key) else f"{_bare_host(origin)}{folder}/"


def _as_corrected(store: Store, listings: list[Listing]) -> Iterator[Listing]:
    """Refiling a listed page refiles what inherits from it. A junk mark says nothing of the site's subject."""
    reviews = store.get(Review, {listing.page for listing in listings})
    for listing in listings:
        if (review := reviews.get(listing.page)) and review.paths:
            yield from (replace(listing, path=path) for path in review.paths)
        else:
            yield listing


def _nearest(site: str, nearest_first: Iterable[list[Listing]]) -> list[Listing]:
    for listings in nearest_first:
        on_site = [listing for listing in listings if listing.site == site]
        if fronts := [listing for listing in on_site if is_front_page(listing.home)]:
            return fronts
        # Single pages speak for the folder that they share only where they agree.
        opinions = {_paths(same_page) for same_page in _grouped(on_site, "home").values()}
        if len(opinions) == 1:
            return on_site
    return []


def is_front_page(key: str) -> bool:
    _, _, path, query = split(key)
    name = path.rpartition("/")[2]
    return not query and ("." not in name or bool(FRONT_PAGE.fullmatch(name)))


def _enclosing_scopes(key: str) -> Iterator[str]:
    origin, host, path, _ = split(key)
    place = _bare_host(origin)
    folders = path.rstrip("/").split("/")
    for end in range(len(folders), 0, -1):
        yield f"{place}{'/'.join(folders[:end])}/"
    for _ in range(host.removeprefix("www.").count(".") - registered_domain(host).count(".")):
        place = place.partition(".")[2]
        yield f"{place}/"


def _bare_host(origin: str) -> str:
    return origin.partition("://")[2].removeprefix("www.")


def _paths(listings: Iterable[Listing]) -> tuple[CategoryPath, ...]:
    return tuple(sorted({listing.path for listing in listings}))


def _grouped(listings: Iterable[Listing], field: str) -> dict[str, list[Listing]]:
    groups = defaultdict(list)
    for listing in listings:
        groups[getattr(listing, field)].append(listing)
    return dict(groups)
