"""What the store keeps of a focused crawl until it ends, so that it can be resumed."""

import msgspec

from classifiers.documents import CategoryPath
from pipelines.db.notes import Fact


class Progress(msgspec.Struct, frozen=True):
    category: CategoryPath
    pages: int
    stored: int = 0
    under_way: tuple[str, ...] = ()
    """The keys of the links that have been chosen and are not counted yet."""


PROGRESS = Fact("focus", Progress)
