"""The labels and depths of imported pages."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from pipelines.db.contract import Change, Delete, Row, Store
from pipelines.db.tables import UNKNOWN_DEPTH, Inheritance, Listing, PageLinks, Review, UrlRecord
from pipelines.formats.incoming import IncomingPage
from pipelines.labels.page_labels import listing_key, scope_of
from pipelines.workers.parallel import batched

_DEEPEST = 10


class LabelBatch:
    """A page's labels replace those of an earlier import, and add to those of an earlier row of this one."""

    def __init__(
        self, store: Store, keys: Sequence[str], labelled_so_far: set[str], *, overwrite: bool = False
    ) -> None:
        """With `overwrite`, a page that only inherits, or has no label, loses the listings of earlier imports too."""
        self._labelled, self._overwrite = labelled_so_far, overwrite
        listings = store.find(Listing, {"page": keys})
        self._by_directories = {(each.page, each.path) for each in listings if each.directory}
        rows: list[Row] = [each for each in listings if not each.directory]
        rows += [*store.get(Review, keys).values(), *store.get(Inheritance, keys).values()]
        self._before = {(type(row), row.key): row for row in rows}
        self._after = dict(self._before)
        self._listing_keys = defaultdict[str, set[str]](set)
        """Those in `_after`, by page."""
        for row in rows:
            if isinstance(row, Listing):
                self._listing_keys[row.page].add(row.key)

    def add(self, key: str, page: IncomingPage, site: str) -> None:
        own = self._listing_keys[key]
        for each in own:
            self._after[Listing, each] = replace(self._after[Listing, each], site=site)
        if page.labels is None:
            return
        replaces = (mark := f"{page.source} {key}") not in self._labelled
        self._labelled.add(mark)
        is_unlisted = self._overwrite and page.source == "inherited" and f"listed {key}" not in self._labelled
        if is_unlisted or (replaces and page.source == "listed"):
            while own:
                del self._after[Listing, own.pop()]
        if page.source != "listed":
            table = Review if page.source == "reviewed" else Inheritance
            earlier = getattr(self._after.get((table, key)), "paths", ()) if not replaces else ()
            self._after[table, key] = table(key, tuple(sorted({*earlier, *page.labels})))
            return
        for path in page.labels:
            if (key, path) not in self._by_directories:
                listing = Listing(listing_key(key, path), page.url, path, "", "", key, key, site, scope_of(key))
                self._after[Listing, listing.key] = listing
                own.add(listing.key)

    def changes(self) -> list[Change]:
        written = [row for place, row in self._after.items() if self._before.get(place) != row]
        gone = [Delete(table, {"key": key}) for table, key in self._before.keys() - self._after.keys()]
        return [*sorted(written, key=lambda row: row.TABLE), *gone]


def settle_depths(store: Store) -> None:
    """Count the links from the listed pages to the imported pages that gave no depth."""
    level = {key for (key,) in store.tally(Listing, {}, ("page",))}
    seen = set(level)
    for depth in range(1, _DEEPEST):
        reached: set[str] = set()
        for keys in batched(sorted(level), 500):
            rows = store.find(PageLinks, {"key": keys}, ("key",))
            links = {link.key or link.url: row.key for row in rows for link in row.links}
            found = [record for record in store.get(UrlRecord, links.keys() - seen).values() if record.via == "import"]
            store.write(
                replace(each, depth=depth, found_on=links[each.key]) for each in found if each.depth == UNKNOWN_DEPTH
            )
            reached.update(record.key for record in found)
            seen.update(record.key for record in found)
        level = reached
