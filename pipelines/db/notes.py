"""Typed access to the facts that a store keeps about itself."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

import msgspec

from pipelines.db.contract import Store
from pipelines.db.tables import Note

T = TypeVar("T")


@dataclass(frozen=True)
class Fact(Generic[T]):
    key: str
    type: type[T]

    def read(self, store: Store) -> T | None:
        return self.among(store.get(Note, [self.key]))

    def among(self, notes: Mapping[str, Note]) -> T | None:
        return msgspec.json.decode(notes[self.key].value, type=self.type) if self.key in notes else None

    def row(self, value: T) -> Note:
        return Note(self.key, msgspec.json.encode(value).decode())


FORMAT = Fact("format", int)
UPGRADE = "upgrade"
"""The key of the note that says how far an upgrade has got. It is empty or missing at any other time."""
LABELS_STALE = Fact("labels_stale", bool)
"""Pages or listings have changed since the last training and relabelling."""
EDITED_BY_PIPELINES = Fact("edited_by_pipelines", bool)
"""A crawl has run with a user's own pipelines, so stored text may differ from the stored responses."""
REVISION = Fact("revision", str)
"""Takes a new value whenever pages or listings change."""
LABELLED = Fact("labelled", list[str])
"""The model and the revision with which the pages were last labelled."""
LAST_RUN = Fact("last_run", int)


def state_of(store: Store) -> str:
    """Changes with the pages, labels and predictions."""
    return f"{REVISION.read(store)} {LABELLED.read(store)}"


def corpus_changed() -> list[Note]:
    """To be written with any change to pages or listings."""
    return [LABELS_STALE.row(True), REVISION.row(secrets.token_hex(8))]
