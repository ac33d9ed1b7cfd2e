"""Who holds a lease, and whether that process is still there."""

import os
import secrets
import socket
import time
from contextlib import suppress
from pathlib import Path

import msgspec
import psutil

from pipelines.db.contract import Store
from pipelines.db.tables import Note

STORE_LEASE = "lease"


class LeaseOwner(msgspec.Struct, frozen=True):
    host: str
    machine: str
    pid: int
    started: float
    beat: str = ""
    beat_at: float = 0.0
    token: str = ""
    """The same from acquiring the lease to releasing it."""
    revoked: bool = False

    def is_alive(self) -> bool | None:
        """Return whether the process is running; None where this machine cannot tell."""
        if self.revoked:
            return False
        if self.machine != _machine():
            return None
        try:
            process = psutil.Process(self.pid)
            return process.status() != psutil.STATUS_ZOMBIE and abs(_start_of(process) - self.started) < 1
        except psutil.NoSuchProcess:
            return False

    def __str__(self) -> str:
        return f"process {self.pid} on {self.host}"


class Heartbeat:
    """Times a lease's silence by this machine's own clock, so that machines need not agree on the time."""

    def __init__(self) -> None:
        self._value: str | None = None
        self._since = 0.0

    def silence(self, value: str) -> float:
        """For how many seconds the lease has had this value, which was read just now."""
        if value != self._value:
            self._value, self._since = value, time.monotonic()
        return time.monotonic() - self._since


def this_process(token: str) -> LeaseOwner:
    started = _start_of(psutil.Process())
    return LeaseOwner(socket.gethostname(), _machine(), os.getpid(), started, secrets.token_hex(8), time.time(), token)


def shard_lease_key(number: int) -> str:
    return f"{STORE_LEASE} {number}"


def shard_lease_values(store: Store) -> dict[str, str]:
    """Return the values of the shard leases that are held, by key."""
    notes = store.find(Note, {})
    return {note.key: note.value for note in notes if note.key.startswith(f"{STORE_LEASE} ") and note.value}


def lease_value(store: Store, key: str = STORE_LEASE) -> str:
    note = store.one(Note, key)
    return note.value if note else ""


def owner_in(value: str) -> LeaseOwner | None:
    return msgspec.json.decode(value, type=LeaseOwner) if value else None


def value_of(owner: LeaseOwner) -> str:
    return msgspec.json.encode(owner).decode()


def current_owner(store: Store) -> LeaseOwner | None:
    owner = owner_in(lease_value(store))
    if owner is None:
        return None
    alive = owner.is_alive()
    return owner if alive or (alive is None and time.time() - owner.beat_at < 60) else None


def _start_of(process: psutil.Process) -> float:
    """Return the process's start time since boot, which a corrected clock does not change."""
    return process.create_time() - psutil.boot_time()


def _machine() -> str:
    """Identify the machine. Containers may share a host name without seeing each other's processes."""
    with suppress(OSError):
        return f"{Path('/proc/sys/kernel/random/boot_id').read_text().strip()} {Path('/proc/self/ns/pid').readlink()}"
    return socket.gethostname()
