"""Of pages with the same title and text, the best labelled and shallowest stands for the rest."""

from collections.abc import Iterable
from functools import lru_cache

from pipelines.labels import SOURCES, Labels, labels_of
from pipelines.page_rows import text_digest
from pipelines.stores.contract import Store
from pipelines.stores.tables import Digest, Entry, Page


class Originals:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._original = lru_cache(maxsize=10_000)(self._choose)

    def sort_out(self, pages: Iterable[Page]) -> tuple[dict[str, str], dict[str, Labels]]:
        """By key: why pages are left out by default, and the labels of those that stand for others."""
        digests = {page.key: text_digest(page.title, page.text) for page in pages}
        copies = self._store.tally(Digest, {"digest": set(digests.values()) - {""}}, ("digest",))
        left_out, gathered = {}, {}
        for key, digest in digests.items():
            if not digest:
                left_out[key] = "empty"
            elif copies.get((digest,), 0) > 1:
                original, labels = self._original(digest)
                if key == original:
                    gathered[key] = labels
                else:
                    left_out[key] = "duplicate"
        return left_out, gathered

    def _choose(self, digest: str) -> tuple[str, Labels]:
        sites = {row.key: row.site for row in self._store.find(Digest, {"digest": digest})}
        labels, entries = labels_of(self._store, sites), self._store.get(Entry, sites)

        def merit(key: str) -> tuple[int, int, int, str]:
            return (
                (*SOURCES, None).index(labels[key].source),
                entries[key].depth if key in entries else 0,
                len(key),
                key,
            )

        best = min(sites, key=merit)
        if labels[best].source != "listed":
            return best, labels[best]
        # One page under two addresses keeps both its listings. Across sites, the same text is more often boilerplate.
        twins = [labels[key] for key in sites if sites[key] == sites[best] and labels[key].source == "listed"]
        return best, Labels(tuple(sorted({path for twin in twins for path in twin.paths})), "listed")
