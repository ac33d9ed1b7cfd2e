"""The coordinator's view of its shards: who is there, what they have done, and whether all is done."""

import time
from collections import Counter

from msgspec.structs import replace

from crawler.cluster.plan import Report, report_of
from crawler.state.lease import DEAD_AFTER_SECONDS
from crawler.state.lease_owners import Heartbeat, owner_in, shard_lease_key
from crawler.state.tally import Tally
from pipelines.db.contract import Store
from pipelines.db.tables import Note, ShardMessage

_OWN_ABSENCE_SECONDS = 3.0


class ShardMonitor:
    def __init__(self, store: Store, shards: int) -> None:
        self._store, self._numbers = store, range(shards)
        self._called_at = time.monotonic()
        self._heartbeats = [Heartbeat() for _ in self._numbers]
        self._seen_at = [self._called_at for _ in self._numbers]
        self.reports = [Report() for _ in self._numbers]
        self.running: set[int] = set()
        self.silent: dict[int, str] = {}
        """The shards whose leases have run out, with what those hold."""

    def call(self) -> None:
        keys = [shard_lease_key(number) for number in self._numbers]
        notes = self._store.get(Note, [*keys, *(report_of(number).key for number in self._numbers)])
        absence, self._called_at = time.monotonic() - self._called_at, time.monotonic()
        if absence > _OWN_ABSENCE_SECONDS:
            # The store was down, or this process asleep. The shards are not to blame.
            self._heartbeats = [Heartbeat() for _ in self._numbers]
            self._seen_at = [each + absence for each in self._seen_at]
        self.reports = [report_of(number).among(notes) or Report() for number in self._numbers]
        self.running, self.silent = set(), {}
        for number, key in enumerate(keys):
            value = notes[key].value if key in notes else ""
            silence, owner = self._heartbeats[number].silence(value), owner_in(value)
            if not owner or owner.token != self.reports[number].lease:
                self.reports[number] = replace(self.reports[number], idle=False)
            if owner and not owner.revoked and silence > DEAD_AFTER_SECONDS:
                self.silent[number] = value
            elif owner and not owner.revoked:
                self.running.add(number)
                self._seen_at[number] = self._called_at

    def missing_for(self, seconds: float) -> list[int]:
        return [number for number in self._numbers if self._called_at - self._seen_at[number] > seconds]

    def is_quiet(self) -> bool:
        """All were idle both before and after a moment at which no message was pending."""
        before = self.reports
        if not all(report.idle for report in before) or self._store.has(ShardMessage, {}):
            return False
        self.call()
        return self.reports == before

    def add_up(self, tally: Tally) -> None:
        tally.outcomes = sum((Counter(report.outcomes) for report in self.reports), Counter())
        for name in ("queued", "listings", "listed_pages", "unchanged", "hosts", "faults"):
            setattr(tally, name, sum(getattr(report, name) for report in self.reports))
