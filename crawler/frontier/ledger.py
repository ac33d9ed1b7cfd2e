"""Writes a batch of visits to the store: each page, then its links, then "done"."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from crawler.freshness.history import last_run
from crawler.frontier.claims import Claims
from crawler.frontier.link_rules import LinkRules
from crawler.frontier.visit_batch import VisitBatch
from crawler.frontier.visits import Ended, Visit
from pipelines.block_list import BLOCKED, BlockList, purge
from pipelines.corpus import Record
from pipelines.stores.contract import Change, Store
from pipelines.stores.tables import Directory, Entry, Outcome
from pipelines.urls import split


@dataclass
class Settlement:
    entries: list[Entry] = field(default_factory=list)
    """Every entry that changed, and every one that was visited."""
    newly_queued: int = 0
    visited: list[Entry] = field(default_factory=list)
    records: dict[str, Record] = field(default_factory=dict)
    listings: int = 0


class Ledger:
    def __init__(self, store: Store, rules: LinkRules, most_redirects: int) -> None:
        self._store, self._rules, self._most_redirects = store, rules, most_redirects
        self.blocked, self._run = BlockList(), last_run(store)
        self._directories = {directory.key: directory for directory in store.find(Directory, {})}

    def settle(self, visits: Sequence[Visit], other_changes: Sequence[Change] = ()) -> Settlement:
        self.heed_block_list()
        batch = VisitBatch(self._store, self._rules, self._most_redirects, self._run, visits)
        claims = batch.claims
        for visit in visits:
            # The entry may have gained a smaller depth, or become a category, while it was being fetched.
            entry = claims.get(visit.entry.key)
            if entry and entry.is_pending and bool(entry.place) == bool(visit.entry.place):
                blocked = split(entry.origin).host in self.blocked
                batch.apply(entry, Ended(entry, Outcome.BLOCKED, BLOCKED) if blocked else visit, self._directories)
        self._store.write([*other_changes, *batch.finish()])

        visited = [entry for visit in visits if (entry := claims.get(visit.entry.key))]
        released = self._release(self._without_own_work({entry.listing for entry in visited if not entry.place}))
        entries = [*visited, *claims.touched(), *released.entries]
        return Settlement(
            entries, claims.newly_queued + released.newly_queued, visited, batch.records(), batch.listings.added
        )

    def heed_block_list(self) -> None:
        """`shiwake block` may run at any time, and may have missed a batch that was being written."""
        if self.blocked.reload(self._store):
            purge(self._store, self.blocked)

    def release_all(self) -> Settlement:
        """For when nothing else is due: links to other sites need not wait for a site that is down."""
        return self._release([key for (key,) in self._store.tally(Entry, {"outcome": Outcome.WAITING}, ("listing",))])

    def _without_own_work(self, listings: Collection[str]) -> set[str]:
        unfinished = (Outcome.QUEUED, Outcome.WAITING)
        rows = self._store.tally(Entry, {"listing": listings, "outcome": unfinished}, ("listing", "outcome", "own"))
        waiting = {listing for listing, outcome, _ in rows if outcome == Outcome.WAITING}
        return waiting - {listing for listing, outcome, own in rows if outcome == Outcome.QUEUED and own}

    def _release(self, listings: Collection[str]) -> Settlement:
        if not listings:
            return Settlement()
        claims = Claims(self._store, self._rules)
        claims.release(self._store.find(Entry, {"listing": listings, "outcome": Outcome.WAITING}))
        self._store.write(claims.rows())
        return Settlement(claims.touched(), claims.newly_queued)
