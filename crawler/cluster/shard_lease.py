"""A shard's right to its hosts. It lasts only as long as its coordinator's right to the store."""

import time

from msgspec.structs import replace

from crawler.frontier.holders import Holder, Pulse, holder_in, lease_value, shard_lease_key, value_of
from crawler.frontier.lease import Lease, LeaseLost
from pipelines.stores.contract import Store

_COORDINATOR_SILENCE_SECONDS, _RENEWAL_SECONDS = 60.0, 20.0


class ShardLease(Lease):
    def __init__(self, store: Store, number: int, coordinator_token: str) -> None:
        super().__init__(store, shard_lease_key(number))
        self._number, self._coordinator_token, self._coordinator_pulse = number, coordinator_token, Pulse()

    def insist(self) -> None:
        """Wait until the lease is good, for a write that a successor must not have to undo."""
        deadline = time.monotonic() + _RENEWAL_SECONDS
        while not self.is_held():
            if self.lost or time.monotonic() > deadline:
                raise LeaseLost(str(self.lost or f"shard {self._number} cannot renew its lease"))
            time.sleep(0.05)

    def _wait_out(self, holder: Holder) -> None:
        # A frozen shard is replaced even where its process can be seen.
        self._wait_for_silence(holder)

    def _confirm(self) -> None:
        # After the renewal is written: a new crawl either sees that and waits, or is seen here.
        coordinator = holder_in(value := lease_value(self._store))
        if (
            not coordinator
            or coordinator.token != self._coordinator_token
            or coordinator.is_alive() is False
            or self._coordinator_pulse.silence(value) > _COORDINATOR_SILENCE_SECONDS
        ):
            raise LeaseLost(f"the process that led shard {self._number}'s crawl has gone; start the crawl again")

    def _taken(self, holder: Holder | None) -> LeaseLost:
        who = f" ({holder})" if holder else ""
        if self._renewed_at[0]:
            return LeaseLost(f"shard {self._number} was silent for too long, and has been taken over")
        return LeaseLost(f"shard {self._number} is running already{who}")


def revoke(store: Store, number: int, silent_value: str) -> None:
    """For a lease that has been seen to run out, so that a successor need not watch it do so again."""
    if holder := holder_in(silent_value):
        store.swap(shard_lease_key(number), silent_value, value_of(replace(holder, token="", revoked=True)))
