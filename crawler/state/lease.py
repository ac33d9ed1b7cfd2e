"""A lease lets only one crawl at a time fetch for a store. Two would together break each host's delay."""

import secrets
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from classifiers.errors import ShiwakeError
from crawler.state.lease_owners import (
    STORE_LEASE,
    Heartbeat,
    LeaseOwner,
    lease_value,
    owner_in,
    shard_lease_values,
    this_process,
    value_of,
)
from pipelines.db.contract import Store, StoreError
from pipelines.stores.opening import open_store

# The owner stops fetching well before a process on another machine would take it for dead.
_BEAT_SECONDS, _GOOD_FOR_SECONDS, DEAD_AFTER_SECONDS = 1.5, 6.0, 10.0
_LOOK_SECONDS = 0.25


class LeaseLost(ShiwakeError):
    """Another process has the lease, or may have."""


class Lease:
    def __init__(self, store: Store, key: str = STORE_LEASE) -> None:
        self._store, self._key, self._value = store, key, ""
        self._renewed_at = (0.0, 0.0)
        self.token = secrets.token_hex(8)
        self.lost: LeaseLost | None = None
        self.on_lost: Callable[[Exception], object] = lambda _: None
        self.after_crash = False

    def is_held(self) -> bool:
        # Only the wall clock runs on while the machine sleeps, and only the other is never set back.
        wall, steady = self._renewed_at
        return not self.lost and max(time.time() - wall, time.monotonic() - steady) < _GOOD_FOR_SECONDS

    def acquire(self) -> None:
        self._value = lease_value(self._store, self._key)
        if owner := owner_in(self._value):
            self._wait_out(owner)
            self.after_crash = True
        self._renew()

    @contextmanager
    def kept(self) -> Iterator[None]:
        """Hold the lease inside the block. The heartbeat has its own thread, so that a busy crawl misses none."""
        done = threading.Event()
        keeper = threading.Thread(target=self._keep, args=(done,), daemon=True)
        try:
            self.acquire()
            keeper.start()
            yield
        finally:
            done.set()
            if keeper.is_alive():
                keeper.join(1)
            if not keeper.is_alive() and (owner := owner_in(self._value)) and owner.token == self.token:
                with suppress(StoreError):
                    self._store.swap(self._key, self._value, "")

    def _wait_out(self, owner: LeaseOwner) -> None:
        if owner.is_alive():
            raise self._taken(owner)
        self._wait_for_silence(owner)

    def _wait_for_silence(self, owner: LeaseOwner) -> None:
        deadline = time.monotonic() + DEAD_AFTER_SECONDS
        while owner.is_alive() is not False and time.monotonic() < deadline:
            if (value := lease_value(self._store, self._key)) != self._value:
                if (rival := owner_in(value)) and not rival.revoked:
                    raise self._taken(rival)
                self._value = value
                return
            time.sleep(_LOOK_SECONDS)

    def _keep(self, until: threading.Event) -> None:
        while not until.wait(_BEAT_SECONDS):
            try:
                # If the store stays down, the lease runs out and the crawl's own writes report it.
                with suppress(StoreError):
                    self._renew()
            except LeaseLost as error:
                self.lost = error
                self.on_lost(error)
                return

    def _renew(self) -> None:
        asked_at = time.time(), time.monotonic()
        # A renewal may have been written although its answer was lost.
        if (current := owner_in(seen := lease_value(self._store, self._key))) and current.token == self.token:
            self._value = seen
        value = value_of(this_process(self.token))
        if not self._store.swap(self._key, self._value, value):
            raise self._taken(owner_in(lease_value(self._store, self._key)))
        self._value = value
        self._confirm()
        self._renewed_at = asked_at

    def _confirm(self) -> None:
        """A further condition of each renewal. Raises LeaseLost."""

    def _taken(self, owner: LeaseOwner | None) -> LeaseLost:
        if self._renewed_at[0]:
            return LeaseLost(f"another crawl has taken over {self._store.name}")
        who = f" ({owner})" if owner else ""
        return LeaseLost(f"another crawl{who} is fetching for {self._store.name}; let it finish, or stop it")


@contextmanager
def leased(location: str) -> Iterator[Lease]:
    with open_store(location) as for_heartbeat, (lease := Lease(for_heartbeat)).kept():
        with open_store(location) as store:
            lease.after_crash |= outlast_shards(store)
        yield lease


def outlast_shards(store: Store) -> bool:
    """Wait until no shard can be fetching, and say whether any was. They stop once their crawl's lease is gone."""
    heartbeats, any_held = defaultdict[str, Heartbeat](Heartbeat), False
    while values := shard_lease_values(store):
        any_held = True
        for key, value in values.items():
            owner = owner_in(value)
            if (owner and owner.is_alive() is False) or heartbeats[key].silence(value) > DEAD_AFTER_SECONDS:
                store.swap(key, value, "")
        time.sleep(_LOOK_SECONDS)
    return any_held
