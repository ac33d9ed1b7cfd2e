"""The upgrade from format 1. A note says how far it has got, so that the next opening goes on after a kill."""

import logging
import secrets
import time

import msgspec
from msgspec.structs import replace

from pipelines.db.contract import Store, StoreError
from pipelines.db.notes import FORMAT, REVISION, UPGRADE
from pipelines.db.tables import FORMAT_VERSION, Digest, Note
from pipelines.upgrading.blocked import part_hosts
from pipelines.upgrading.frontier import coded_urls, reshaped_tables, translated_messages
from pipelines.upgrading.model import ModelBefore, carry_over, model_before, train_again
from pipelines.upgrading.names import standardise_names
from pipelines.upgrading.pages import upgraded_pages
from pipelines.upgrading.versions import first_versions, past_removals

_HEARTBEAT_SECONDS, _STALLED_SECONDS = 4, 10
_STAGES = (reshaped_tables, coded_urls, translated_messages, upgraded_pages, first_versions, past_removals)
logger = logging.getLogger(__name__)


class Progress(msgspec.Struct, frozen=True):
    model: ModelBefore | None
    stage: int = 0
    done: str = ""
    """The last key that this stage has brought to the new format."""


def upgrade(store: Store) -> None:
    if (FORMAT.read(store) or 0) < FORMAT_VERSION:
        _begin(store)
    logger.warning(
        "Upgrading %s to format %d: reading %s stored pages again. It is safe to interrupt.",
        store.name,
        FORMAT_VERSION,
        f"{store.count(Digest, {}):,}",
    )
    while note := _note(store):
        if not _go_on(store, note):
            _wait_while_it_moves(store)


def _begin(store: Store) -> None:
    def leases() -> list[Note]:
        return [note for note in store.find(Note, {}, ("key",)) if note.key.startswith("lease") and note.value]

    # An earlier release's crawl would go on writing pages in the old format.
    if held := leases():
        time.sleep(_HEARTBEAT_SECONDS)
        if leases() not in ([], held):
            raise StoreError(f"{store.name} must be upgraded, but a crawl is using it; let that finish, or stop it")
    first = msgspec.json.encode(Progress(model_before(store))).decode()
    if FORMAT.read(store) != FORMAT_VERSION:
        store.swap(UPGRADE, "", first)
        # From here on, earlier releases refuse the store. Nothing that they read has changed yet.
        store.write([FORMAT.row(FORMAT_VERSION)])


def _go_on(store: Store, note: str) -> bool:
    """False if another process turns out to be at it too. Each batch may be written twice."""
    progress = msgspec.json.decode(note, type=Progress)
    for stage in range(progress.stage, len(_STAGES)):
        for last, changes in _STAGES[stage](store, progress.done if stage == progress.stage else ""):
            if _note(store) != note:
                return False
            store.write(changes)
            before, note = note, msgspec.json.encode(replace(progress, stage=stage, done=last)).decode()
            if not store.swap(UPGRADE, before, note):
                return False
    if progress.model:
        carry_over(store, progress.model)
    standardise_names(store)
    part_hosts(store)
    # The duplicates and the search index are worked out anew when next needed.
    store.write([REVISION.row(secrets.token_hex(8))])
    if not store.swap(UPGRADE, note, ""):
        return False
    # Only now, since labelling opens the store in other processes.
    if progress.model:
        train_again(store)
    return True


def _wait_while_it_moves(store: Store) -> None:
    seen, since = "", 0.0
    while (note := _note(store)) and (note != seen or time.monotonic() - since < _STALLED_SECONDS):
        if note != seen:
            seen, since = note, time.monotonic()
        time.sleep(0.2)


def _note(store: Store) -> str:
    return note.value if (note := store.one(Note, UPGRADE)) else ""
