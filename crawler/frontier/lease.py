"""Only one process at a time fetches for a store; two would each give a host its rest, and together none."""

import os
import secrets
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
import psutil

from classifiers.errors import ShiwakeError
from pipelines.stores.contract import Store, StoreError
from pipelines.stores.opening import open_store
from pipelines.stores.tables import Note

_KEY = "lease"
# The holder stops fetching well before a rival on another machine would take it for dead.
_BEAT_SECONDS, _GOOD_FOR_SECONDS, _DEAD_AFTER_SECONDS = 1.5, 6.0, 10.0


class Holder(msgspec.Struct, frozen=True):
    host: str
    machine: str
    pid: int
    started: float
    beat: str = ""
    beat_at: float = 0.0

    def is_alive(self) -> bool | None:
        """None where that cannot be told from here."""
        if self.machine != _machine():
            return None
        try:
            process = psutil.Process(self.pid)
            return process.status() != psutil.STATUS_ZOMBIE and abs(_start_of(process) - self.started) < 1
        except psutil.NoSuchProcess:
            return False

    def __str__(self) -> str:
        return f"process {self.pid} on {self.host}"


class Lease:
    def __init__(self, store: Store) -> None:
        self._store, self._value = store, ""
        self._renewed_at = 0.0
        self.on_lost: Callable[[Exception], object] = lambda _: None
        self.after_crash = False

    def is_held(self) -> bool:
        # By the wall clock, which alone runs on while the machine sleeps.
        return time.time() - self._renewed_at < _GOOD_FOR_SECONDS

    def acquire(self) -> None:
        self._value = _value(self._store)
        if holder := _holder(self._value):
            alive, deadline = holder.is_alive(), time.monotonic() + _DEAD_AFTER_SECONDS
            while alive is None and time.monotonic() < deadline and _value(self._store) == self._value:
                time.sleep(0.25)
            if alive:
                raise self._taken(holder)
            self.after_crash = True
        if not self._renew():
            raise self._taken(_holder(_value(self._store)))

    def keep(self, until: threading.Event) -> None:
        while not until.wait(_BEAT_SECONDS):
            # If the store stays down, the lease runs out and the crawl's own writes report it.
            with suppress(StoreError):
                if not self._renew():
                    self.on_lost(ShiwakeError(f"another crawl has taken over {self._store.name}"))
                    return

    def release(self) -> None:
        with suppress(StoreError):
            self._store.swap(_KEY, self._value, "")

    def _renew(self) -> bool:
        asked_at = time.time()
        me = Holder(
            socket.gethostname(), _machine(), os.getpid(), _start_of(psutil.Process()), secrets.token_hex(8), asked_at
        )
        # A renewal may have been written although its answer was lost.
        if (
            (current := _holder(seen := _value(self._store)))
            and current.machine == me.machine
            and current.pid == me.pid
        ):
            self._value = seen
        value = msgspec.json.encode(me).decode()
        if not self._store.swap(_KEY, self._value, value):
            return False
        self._value, self._renewed_at = value, asked_at
        return True

    def _taken(self, holder: Holder | None) -> ShiwakeError:
        who = f" ({holder})" if holder else ""
        return ShiwakeError(f"another crawl{who} is fetching for {self._store.name}; let it finish, or stop it")


@contextmanager
def leased(location: str) -> Iterator[Lease]:
    """The heartbeat has a thread and a connection of its own, so that a busy crawl does not miss one."""
    with open_store(location) as store:
        lease, done = Lease(store), threading.Event()
        lease.acquire()
        keeper = threading.Thread(target=lease.keep, args=(done,), daemon=True)
        keeper.start()
        try:
            yield lease
        finally:
            done.set()
            keeper.join(1)
            if not keeper.is_alive():
                lease.release()


def current_holder(store: Store) -> Holder | None:
    holder = _holder(_value(store))
    if holder is None:
        return None
    alive = holder.is_alive()
    return holder if alive or (alive is None and time.time() - holder.beat_at < 60) else None


def _value(store: Store) -> str:
    note = store.one(Note, _KEY)
    return note.value if note else ""


def _holder(value: str) -> Holder | None:
    return msgspec.json.decode(value, type=Holder) if value else None


def _start_of(process: psutil.Process) -> float:
    """Since boot, which a corrected clock does not change."""
    return process.create_time() - psutil.boot_time()


def _machine() -> str:
    """Containers may share a host name without seeing each other's processes."""
    with suppress(OSError):
        return f"{Path('/proc/sys/kernel/random/boot_id').read_text().strip()} {Path('/proc/self/ns/pid').readlink()}"
    return socket.gethostname()
