"""Which pages are left out. Of a group of duplicates, the best labelled and shallowest is kept."""

from collections.abc import Collection, Iterable

from pipelines.db.contract import Store
from pipelines.db.tables import Digest, Duplicate, Page, Review
from pipelines.junk.duplicate_table import refresh_duplicates
from pipelines.labels.page_labels import Labels, labels_of
from pipelines.workers.parallel import batched

MARKED_AS_JUNK = "marked as junk"


class Originals:
    """Making one brings the store's table of duplicates up to date, so make one for a whole job."""

    def __init__(self, store: Store, *, refresh: bool = True) -> None:
        self._store = store
        if refresh:
            refresh_duplicates(store)

    def sort_out(self, pages: Iterable[Page]) -> tuple[dict[str, str], dict[str, Labels]]:
        """By key: why pages are left out by default, and the labels of those that stand for others."""
        by_key = {page.key: page for page in pages}
        left_out = {key: "empty" for key, page in by_key.items() if not page.text.strip()}
        left_out |= unusable(self._store, self._store.get(Digest, by_key).values())
        return left_out, self._gathered({key: page.site for key, page in by_key.items() if key not in left_out})

    def standing_of(self, pages: Collection[Page]) -> tuple[dict[str, Labels], dict[str, str]]:
        """By key: the labels that an export gives, and why pages are left out of it."""
        left_out, gathered = self.sort_out(pages)
        return labels_of(self._store, {page.key: page.site for page in pages}) | gathered, left_out

    def original_keys(self, keys: Iterable[str]) -> dict[str, str]:
        """For those that are duplicates of either kind, the key of the page that stands for them."""
        return {key: row.original for key, row in self._store.get(Duplicate, keys).items()}

    def original_sites(self, keys: Iterable[str]) -> dict[str, str]:
        """For those that are duplicates of either kind, the site of the page that stands for them."""
        originals = self.original_keys(keys)
        rows = self._store.get(Digest, originals.values())
        return {key: rows[original].site for key, original in originals.items() if original in rows}

    def _gathered(self, sites: dict[str, str]) -> dict[str, Labels]:
        copies = self._store.find(Duplicate, {"original": list(sites)})
        labels = labels_of(self._store, {copy.original: sites[copy.original] for copy in copies})
        # One page under two addresses keeps both its listings. Across sites, the same text is more often boilerplate.
        for batch in batched((copy for copy in copies if labels[copy.original].source == "listed"), 2000):
            rows = self._store.get(Digest, (copy.key for copy in batch))
            twins = [copy for copy in batch if copy.key in rows and rows[copy.key].site == sites[copy.original]]
            theirs = labels_of(self._store, {twin.key: sites[twin.original] for twin in twins})
            for twin in twins:
                if theirs[twin.key].source == "listed":
                    paths = {*labels[twin.original].paths, *theirs[twin.key].paths}
                    labels[twin.original] = Labels(tuple(sorted(paths)), "listed")
        return labels


def unusable(store: Store, digests: Collection[Digest]) -> dict[str, str]:
    """The junk and the duplicates among them, with the reasons, as of the last `Originals`."""
    copies = store.get(Duplicate, (row.key for row in digests))
    reasons = {key: "duplicate" if copy.exact else "near-duplicate" for key, copy in copies.items()}
    return reasons | junk_among(store, digests)


def junk_among(store: Store, digests: Collection[Digest]) -> dict[str, str]:
    """With the reasons. A review overrules the rules either way."""
    reviewed = store.get(Review, (row.key for row in digests))
    reasons = {row.key: row.junk for row in digests if row.junk and row.key not in reviewed}
    return reasons | {key: MARKED_AS_JUNK for key, review in reviewed.items() if not review.paths}
