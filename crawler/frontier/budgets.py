"""How many pages each listing has used, for one batch. It is counted from the entries, so a crash cannot skew it."""

from collections import Counter

from crawler.frontier.shards import Shard
from pipelines.stores.contract import Store, Where
from pipelines.stores.tables import Outcome, ShardMessage, UrlRecord

UNADMITTED = (Outcome.SKIPPED, Outcome.WAITING)
# What cost a request, or will. A redirect hands its share on to its target.
_FREE = (*UNADMITTED, Outcome.REDIRECTED, Outcome.DISALLOWED, Outcome.BLOCKED, Outcome.OUT_OF_BOUNDS)
_SPENDING = tuple(each for each in Outcome if each not in _FREE)


class Budgets:
    """Only the shard of a listing's own URL spends its budget, and only while no letter carries part of it.

    Until then, a page of the listing's own site waits with its place promised.
    """

    def __init__(self, store: Store, pages_each: int, shard: Shard) -> None:
        self._store, self._pages_each, self._shard = store, pages_each, shard
        self._spent: Counter[str] = Counter()
        self._promised: Counter[str] = Counter()
        self._ours: set[str] = set()

    def load(self, listings: set[str]) -> None:
        if missing := listings - self._spent.keys():
            # Both before and after the count, which would miss a page that left or entered the post during it.
            ours = self._without_messages(set(filter(self._shard.owns, missing)))
            spent = self._store.tally(UrlRecord, {"listing": missing, "outcome": _SPENDING}, ("listing",))
            self._spent.update({listing: spent.get((listing,), 0) for listing in missing})
            if self._shard.count:
                waiting: Where = {"listing": missing, "outcome": Outcome.WAITING, "own": True}
                self._promised.update(
                    {key: n for (key,), n in self._store.tally(UrlRecord, waiting, ("listing",)).items()}
                )
            self._ours |= self._without_messages(ours)

    def may_spend(self, listing: str) -> bool:
        return listing in self._ours

    def has_room(self, listing: str) -> bool:
        return self._spent[listing] + self._promised[listing] < self._pages_each

    def promise(self, listing: str) -> None:
        self._promised[listing] += 1

    def spend(self, listing: str) -> bool:
        """Says whether there was anything left."""
        if paid := self._spent[listing] < self._pages_each:
            self._spent[listing] += 1
        return paid

    def _without_messages(self, listings: set[str]) -> set[str]:
        if not self._shard.count or not (named := listings - {""}):
            return listings
        return listings - {listing for (listing,) in self._store.tally(ShardMessage, {"listing": named}, ("listing",))}
