"""From what a category page shows to rows of listings."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from msgspec.structs import replace

from classifiers.documents import CategoryPath
from crawler.directory.reading import Listing as Shown
from crawler.directory.reading import Reading
from crawler.frontier.update import FrontierUpdate
from pipelines.db.contract import Store
from pipelines.db.tables import Directory, Listing
from pipelines.labels.page_labels import listing_key, scope_of
from pipelines.net.sites import site_of
from pipelines.net.urls import split, url_key


class Filed(NamedTuple):
    category: str
    listings: list[Listing]
    new: int
    """How many of the page's listings its category did not have."""
    total: int


class ListingBatch:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._new: dict[str, Listing] = {}
        self._filed: Counter[str] = Counter()
        self.added, self.changes_corpus = 0, False
        self.late: list[Listing] = []
        """New to a directory whose re-reading was concluded without their page, since it was held or down."""

    def add(self, directory: Directory, found_on: str, reading: Reading) -> Filed:
        """File a page's listings. `total` counts its own category only; `new` includes its sections."""
        sections: dict[CategoryPath, list[Shown]] = {(): []}
        for each in reading.listings:
            sections.setdefault(each.section, []).append(each)
        own, *parts = (
            self._file(directory, found_on, (*directory.under, *reading.path, *section) or (reading.name,), shown)
            for section, shown in sections.items()
        )
        listings = [listing for part in (own, *parts) for listing in part.listings]
        return Filed(own.category, listings, own.new + sum(part.new for part in parts), own.total)

    def _file(self, directory: Directory, found_on: str, path: CategoryPath, listings: list[Shown]) -> Filed:
        category = listing_key(directory.key, directory.generation, path)
        if category not in self._filed:
            self._filed[category] = self._store.count(Listing, {"category": category})
        shown = {listing_key(category, url_key(each.url)): each for each in listings}
        known = self._store.get(Listing, shown) | self._new
        # Those that an earlier, unfinished visit to this very page filed are new too.
        new = sum(key not in known or known[key].found_on == found_on for key in shown)
        is_late = 1 < directory.generation == directory.concluded
        where = {"start": {url_key(each.url) for each in listings}, "directory": directory.key}
        earlier = {each.start for each in self._store.find(Listing, where)} if is_late else set()
        for key, each in shown.items():
            if key not in known:
                known[key] = self._new[key] = Listing(
                    key, each.url, path, each.title, each.description, url_key(each.url), home="", site="", scope="",
                    directory=directory.key, generation=directory.generation, category=category, found_on=found_on,
                    position=self._filed[category], start=url_key(each.url),
                )  # fmt: skip
                self._filed[category] += 1
                # What a re-reading has changed is known only at its end.
                if not 0 < directory.concluded < directory.generation:
                    self.added += not is_late
                    self.late += [known[key]] if is_late and known[key].start not in earlier else []
                    self.changes_corpus = True
        return Filed(category, [known[key] for key in shown], new, self._filed[category])

    def rows(self, moved: Collection[str], update: FrontierUpdate, directory_origins: Collection[str]) -> list[Listing]:
        """The new listings, and those whose pages have `moved`, each pointing to where its redirects end."""
        stored = set(self._store.find(Listing, {"home": moved}) if moved else ())
        rows = [
            pointed_at(each, *update.ends(each.start), directory_origins)
            for each in [*(listing for listing in stored if listing.directory), *self._new.values()]
        ]
        self.changes_corpus |= any(row.key not in self._new and row not in stored for row in rows)
        return [row for row in rows if row not in stored]


def pointed_at(listing: Listing, page: str, home: str, directory_origins: Collection[str]) -> Listing:
    # A news site's article says nothing about the others in its folder.
    scope = scope_of(home, front_pages_only=split(home).origin in directory_origins)
    return replace(listing, start=url_key(listing.url), page=page, home=home, site=site_of(home), scope=scope)
