"""A sharded run's totals as the store has them. A shard that dies has written more than it has reported."""

from crawler.state.tally import Tally
from pipelines.db.contract import Store
from pipelines.db.tables import Code, Directory, Listing, Outcome, UrlRecord


class StoredTotals:
    """To be made before the run."""

    def __init__(self, store: Store) -> None:
        self._store = store
        # What is new in a directory that is read again is counted from the run's changes.
        self._first_readings = [
            each for each in store.find(Directory, {}) if not each.concluded or each.generation == 1
        ]
        self._before = self._counts()

    def correct(self, tally: Tally) -> None:
        """Only upwards, since blocking a host during the run removes rows."""
        listings, read, stored = (now - before for now, before in zip(self._counts(), self._before, strict=True))
        tally.listings = max(tally.listings, listings)
        for outcome, count in ((Outcome.READ, read), (Outcome.STORED, stored)):
            if count > tally.outcomes[outcome]:
                tally.outcomes[outcome] = count

    def _counts(self) -> tuple[int, int, int]:
        count = self._store.count
        return (
            sum(
                count(Listing, {"directory": each.key, "generation": each.generation}) for each in self._first_readings
            ),
            count(UrlRecord, {"outcome": Outcome.READ, "revisit": False}),
            count(UrlRecord, {"outcome": Outcome.STORED, "revisit": False, "code": Code.NONE}),
        )
