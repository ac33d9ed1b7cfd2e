"""What a source of hit counts must do."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable


@runtime_checkable
class HitCounts(Protocol):
    """A source that cannot answer raises ShiwakeError: a failure is never a count of zero."""

    def size(self) -> int:
        """The number of documents."""

    def count(self, words: Sequence[str]) -> int:
        """How many documents have all of the words. Each is plain text, never query syntax."""
