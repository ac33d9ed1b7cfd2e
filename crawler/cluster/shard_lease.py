"""A shard's right to its hosts. It lasts only as long as its coordinator's right to the store."""

import time

from msgspec.structs import replace

from crawler.state.lease import Lease, LeaseLost
from crawler.state.lease_owners import Heartbeat, LeaseOwner, lease_value, owner_in, shard_lease_key, value_of
from pipelines.db.contract import Store

_COORDINATOR_SILENCE_SECONDS, _RENEWAL_SECONDS = 60.0, 20.0


class ShardLease(Lease):
    def __init__(self, store: Store, number: int, coordinator_token: str) -> None:
        super().__init__(store, shard_lease_key(number))
        self._number, self._coordinator_token, self._coordinator_heartbeat = number, coordinator_token, Heartbeat()

    def insist(self) -> None:
        """Wait until the lease is good, for a write that a successor must not have to undo."""
        deadline = time.monotonic() + _RENEWAL_SECONDS
        while not self.is_held():
            if self.lost or time.monotonic() > deadline:
                raise LeaseLost(str(self.lost or f"shard {self._number} cannot renew its lease"))
            time.sleep(0.05)

    def _wait_out(self, owner: LeaseOwner) -> None:
        # A frozen shard is replaced even where its process can be seen.
        self._wait_for_silence(owner)

    def _confirm(self) -> None:
        # After the renewal is written: a new crawl either sees that and waits, or is seen here.
        coordinator = owner_in(value := lease_value(self._store))
        if (
            not coordinator
            or coordinator.token != self._coordinator_token
            or coordinator.is_alive() is False
            or self._coordinator_heartbeat.silence(value) > _COORDINATOR_SILENCE_SECONDS
        ):
            raise LeaseLost(f"the process that led shard {self._number}'s crawl has gone; start the crawl again")

    def _taken(self, owner: LeaseOwner | None) -> LeaseLost:
        who = f" ({owner})" if owner else ""
        if self._renewed_at[0]:
            return LeaseLost(f"shard {self._number} was silent for too long, and has been taken over")
        return LeaseLost(f"shard {self._number} is running already{who}")


def revoke(store: Store, number: int, silent_value: str) -> None:
    """For a lease that has been seen to run out, so that a successor need not watch it do so again."""
    if owner := owner_in(silent_value):
        store.swap(shard_lease_key(number), silent_value, value_of(replace(owner, token="", revoked=True)))
