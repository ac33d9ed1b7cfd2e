"""Each listing's page budget, for one batch. Use is counted from the stored records, so a crash cannot skew it."""

from collections import Counter

from crawler.frontier.shards import Shard
from pipelines.db.contract import Store, Where
from pipelines.db.tables import Outcome, ShardMessage, UrlRecord

UNADMITTED = (Outcome.SKIPPED, Outcome.WAITING)
# The outcomes that use no budget. A redirect's target is charged in its stead.
_FREE = (*UNADMITTED, Outcome.REDIRECTED, Outcome.DISALLOWED, Outcome.BLOCKED, Outcome.OUT_OF_BOUNDS)
_SPENDING = tuple(each for each in Outcome if each not in _FREE)


class Budgets:
    """Only the shard of a listing's own URL spends its budget, and only while no message about it is pending.

    Until then, a page of the listing's own site waits, with one page of the budget reserved for it.
    """

    def __init__(self, store: Store, pages_each: int, shard: Shard) -> None:
        self._store, self._pages_each, self._shard = store, pages_each, shard
        self._spent: Counter[str] = Counter()
        self._reserved: Counter[str] = Counter()
        self._ours: set[str] = set()

    def load(self, listings: set[str]) -> None:
        if missing := listings - self._spent.keys():
            # Checked before and after counting, since a message sent or received meanwhile would make the count wrong.
            ours = self._without_messages(set(filter(self._shard.owns, missing)))
            spent = self._store.tally(UrlRecord, {"listing": missing, "outcome": _SPENDING}, ("listing",))
            self._spent.update({listing: spent.get((listing,), 0) for listing in missing})
            if self._shard.count:
                waiting: Where = {"listing": missing, "outcome": Outcome.WAITING, "own": True}
                self._reserved.update(
                    {key: n for (key,), n in self._store.tally(UrlRecord, waiting, ("listing",)).items()}
                )
            self._ours |= self._without_messages(ours)

    def may_spend(self, listing: str) -> bool:
        return listing in self._ours

    def has_room(self, listing: str) -> bool:
        return self._spent[listing] + self._reserved[listing] < self._pages_each

    def promise(self, listing: str) -> None:
        self._reserved[listing] += 1

    def spend(self, listing: str) -> bool:
        """Charge one page to the listing. Returns False if its budget is used up."""
        if paid := self._spent[listing] < self._pages_each:
            self._spent[listing] += 1
        return paid

    def _without_messages(self, listings: set[str]) -> set[str]:
        if not self._shard.count or not (named := listings - {""}):
            return listings
        return listings - {listing for (listing,) in self._store.tally(ShardMessage, {"listing": named}, ("listing",))}
