"""How far a run has got with the pages that were due another visit."""

from typing import NamedTuple

from pipelines.db.contract import Store
from pipelines.db.notes import Fact
from pipelines.db.tables import Note, UrlRecord

_DUE = Fact("revisits_due", tuple[int, int])
"""A run's number, and how many URLs waited for another visit when it began."""


class Progress(NamedTuple):
    done: int
    due: int


def starting_point(store: Store, run: int) -> list[Note]:
    """To be written as the run begins."""
    return [_DUE.row((run, due))] if (due := _waiting(store)) else []


def progress_of(store: Store, run: int) -> Progress | None:
    """None for a run that had nothing to visit again."""
    number, due = _DUE.read(store) or (None, 0)
    if number != run:
        return None
    waiting = _waiting(store)
    return Progress(max(due - waiting, 0), max(due, waiting))


def _waiting(store: Store) -> int:
    return store.count(UrlRecord, {"revisit": True})
