"""Listings from files: storing them, queueing their sites, and leading them through an archive's redirects."""

from array import array
from collections import Counter
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from crawler.frontier import candidates
from crawler.frontier.link_rules import LinkRules
from crawler.frontier.update import FrontierUpdate
from crawler.taxonomy import directories
from crawler.taxonomy.listings import pointed_at
from pipelines.db.contract import Delete, Store
from pipelines.db.notes import corpus_changed
from pipelines.db.tables import UNKNOWN_DEPTH, Code, Listing, ListingSource, Outcome, UrlRecord
from pipelines.formats.incoming import IncomingListing, IncomingRedirect
from pipelines.labels.page_labels import listing_key
from pipelines.net.urls import split, url_key
from pipelines.options import Options
from pipelines.workers.parallel import batched

_BATCH = 2000
_MOST_HOPS = 10


class ListingImport:
    """The caller holds the store's lease."""

    def __init__(self, store: Store, options: Options, *, overwrite: bool = False) -> None:
        self._overwrite = overwrite
        self._store, self._rules = store, LinkRules(options, directories.origins(store))
        # Hashes, since millions of keys would not be small.
        self._seen = array("q")
        self.counts: Counter[str] = Counter()

    def add(self, source: ListingSource, listings: Iterable[IncomingListing]) -> None:
        for batch in batched(listings, _BATCH):
            if self._store.one(ListingSource, source.key) != source:
                self._store.write([source])
            self._write(source.key, batch)

    def settle_unseen(self, sources: set[str]) -> None:
        """Count what earlier versions of these files listed and these do not, and drop it if asked to."""
        if not sources:
            return
        import numpy as np  # Here, since every crawl imports this module.

        seen = np.sort(np.frombuffer(self._seen, np.int64))
        for listings in self._store.batches(Listing, _BATCH):
            own = [each for each in listings if each.directory in sources]
            hashes = np.array([hash(each.key) for each in own], np.int64)
            kept = seen.take(seen.searchsorted(hashes), mode="clip") == hashes
            gone = [each for each, stays in zip(own, kept, strict=True) if not stays]
            self.counts["removed" if self._overwrite else "unseen"] += len(gone)
            if gone and self._overwrite:
                self._store.write([*corpus_changed(), Delete(Listing, {"key": [each.key for each in gone]})])
                starts = {each.start for each in gone}
                starts -= {each.start for each in self._store.find(Listing, {"start": starts})}
                self._store.write([Delete(UrlRecord, {"key": starts, "via": "listing", "outcome": Outcome.QUEUED})])

    def follow(self, redirects: Mapping[str, IncomingRedirect]) -> None:
        """Keep the redirects that end at a stored page. A crawl finds out about the others for itself."""
        for keys in batched(redirects, _BATCH):
            update, moved = FrontierUpdate(self._store, self._rules), []
            update.load(keys)
            for key in keys:
                for hop, redirect in self._hops(key, redirects, update):
                    record = update.get(hop) or UrlRecord(
                        hop, redirect.url, split(hop).origin, "import", depth=UNKNOWN_DEPTH
                    )
                    record = replace(record, outcome=Outcome.REDIRECTED, reason="", status=0, code=Code.NONE)
                    moved.append(replace(record, target=url_key(redirect.target)))
                    update.put(moved[-1])
            if moved:
                update.add(update.onward([record for record in moved if record.directory]))
                listings = self._store.find(Listing, {"page": [record.key for record in moved]})
                self._store.write(
                    [*corpus_changed(), *(self._pointed(each, update) for each in listings), *update.rows()]
                )

    def _hops(
        self, key: str, redirects: Mapping[str, IncomingRedirect], update: FrontierUpdate
    ) -> list[tuple[str, IncomingRedirect]]:
        hops: list[tuple[str, IncomingRedirect]] = []
        for _ in range(_MOST_HOPS):
            record, redirect = update.get(key := update.chain(key)[-1]), redirects.get(key)
            if record and record.outcome == Outcome.STORED:
                return hops
            is_open = not record or (
                not record.category_position and record.outcome in (Outcome.QUEUED, Outcome.SKIPPED)
            )
            if not redirect or not is_open or self._rules.refuse_redirect(redirect.url, redirect.target):
                break
            hops.append((key, redirect))
            key = url_key(redirect.target)
        return []

    def _write(self, source: str, batch: list[IncomingListing]) -> None:
        given: dict[str, Listing] = {}
        for each in batch:
            category, page = listing_key(source, 0, each.path), url_key(each.url)
            key = listing_key(category, page)
            listing = Listing(
                key, each.url, each.path, each.title, each.description, page, "", "", "", source, 0, category
            )
            given.setdefault(key, listing)
        self._seen.extend(map(hash, given))
        known = self._store.get(Listing, given)
        new = [each for key, each in given.items() if key not in known]
        self.counts.update({"new": len(new), "already known": len(batch) - len(new)})
        reworded = (
            replace(each, title=given[key].title, description=given[key].description) for key, each in known.items()
        )
        if self._overwrite and (changed := [each for each in reworded if each != known[each.key]]):
            self._store.write([*corpus_changed(), *changed])
        if not new:
            return
        filed = Counter(self._store.tally(Listing, {"category": {each.category for each in new}}, ("category",)))
        update, rows = FrontierUpdate(self._store, self._rules), []
        update.load(each.page for each in new)
        for listing in new:
            rows.append(self._pointed(replace(listing, position=filed[listing.category,]), update))
            filed[listing.category,] += 1
        update.add(candidates.for_listing(each, self._rules) for each in rows)
        # The queue first: a listing that is already stored is not queued again.
        self._store.write([*corpus_changed(), *update.rows(), *rows])

    def _pointed(self, listing: Listing, update: FrontierUpdate) -> Listing:
        return pointed_at(listing, *update.ends(listing.page), self._rules.directory_origins)
