"""From what a category page shows to rows of listings."""

from collections import ChainMap, Counter
from collections.abc import Collection, Mapping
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
from pipelines.workers.parallel import batched


class Filed(NamedTuple):
    category: str
    listings: list[Listing]
    new: int
    """How many of the page's listings its category did not have."""
    total: int


class _Section(NamedTuple):
    path: CategoryPath
    category: str
    shown: dict[str, Shown]
    """By the key of the row that each would have."""

    @classmethod
    def of(cls, directory: Directory, path: CategoryPath, listings: list[Shown]) -> "_Section":
        category = listing_key(directory.key, directory.generation, path)
        return cls(path, category, {listing_key(category, url_key(each.url)): each for each in listings})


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
        shown: dict[CategoryPath, list[Shown]] = {(): []}
        for each in reading.listings:
            shown.setdefault(each.section, []).append(each)
        sections = [
            _Section.of(directory, (*directory.under, *reading.path, *section) or (reading.name,), listings)
            for section, listings in shown.items()
        ]
        # The store is asked once for the page, which may have thousands of sections.
        self._count([section.category for section in sections])
        known = ChainMap(self._new, self._store.get(Listing, (key for section in sections for key in section.shown)))
        late = self._late_starts(directory, reading)
        own, *parts = (self._file(directory, found_on, section, known, late) for section in sections)
        listings = [listing for part in (own, *parts) for listing in part.listings]
        return Filed(own.category, listings, own.new + sum(part.new for part in parts), own.total)

    def _count(self, categories: list[str]) -> None:
        for some in batched({each for each in categories if each not in self._filed}, 2000):
            counts = self._store.tally(Listing, {"category": some}, ("category",))
            self._filed.update({category: counts.get((category,), 0) for category in some})

    def _late_starts(self, directory: Directory, reading: Reading) -> set[str]:
        """Of the page's listings, those that come after a concluded re-reading, and that the directory never had."""
        if not _is_late(directory):
            return set()
        starts = {url_key(each.url) for each in reading.listings}
        earlier = self._store.values(Listing, {"start": starts, "directory": directory.key}, ("start",))
        return starts - {start for (start,) in earlier}

    def _file(
        self, directory: Directory, found_on: str, section: _Section, known: Mapping[str, Listing], late: set[str]
    ) -> Filed:
        path, category, shown = section
        # Those that an earlier, unfinished visit to this very page filed are new too.
        new = sum(key not in known or known[key].found_on == found_on for key in shown)
        for key, each in shown.items():
            if key not in known:
                start = url_key(each.url)
                self._new[key] = Listing(
                    key, each.url, path, each.title, each.description, start, home="", site="", scope="",
                    directory=directory.key, generation=directory.generation, category=category, found_on=found_on,
                    position=self._filed[category], start=start,
                )  # fmt: skip
                self._filed[category] += 1
                # What a re-reading has changed is known only at its end.
                if not 0 < directory.concluded < directory.generation:
                    self.added += not _is_late(directory)
                    self.late += [self._new[key]] if start in late else []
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


def _is_late(directory: Directory) -> bool:
    return 1 < directory.generation == directory.concluded


def pointed_at(listing: Listing, page: str, home: str, directory_origins: Collection[str]) -> Listing:
    # A news site's article says nothing about the others in its folder.
    scope = scope_of(home, front_pages_only=split(home).origin in directory_origins)
    return replace(listing, start=url_key(listing.url), page=page, home=home, site=site_of(home), scope=scope)
