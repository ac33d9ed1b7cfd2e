"""What a back end must do: keep typed rows by key, and find them by their indexed fields."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol, Self, TypeVar

import msgspec

from classifiers.errors import ShiwakeError


class StoreError(ShiwakeError):
    """The store cannot be opened, read or written."""


class MissingStore(StoreError):
    def __init__(self, name: str) -> None:
        super().__init__(f"there is no store at {name}; crawl first, or name one with -s SHIWAKE_STORE=...")
        self.name = name


class Row(msgspec.Struct, frozen=True, gc=False):
    TABLE: ClassVar[str]
    INDEXES: ClassVar[tuple[tuple[str, ...], ...]] = ()
    WORDS: ClassVar[str] = ""
    """A field of terms to index one by one, for `AllOf`. They hold no space, quote, comma, bracket or backslash."""

    key: str


R = TypeVar("R", bound=Row)
T = TypeVar("T")
Scalar = str | int | float | bool


@dataclass(frozen=True, slots=True)
class Above:
    value: float | str


@dataclass(frozen=True, slots=True)
class AllOf:
    terms: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class AllBits:
    """For a field of bytes whose length is in the row's `size`. Bit 0 is the lowest of the first byte."""

    by_size: Mapping[int, tuple[int, ...]]


Where = Mapping[str, Scalar | Collection[Scalar] | Above | AllOf | AllBits]
"""Fields and the value that each must have; a collection means any of its values."""


@dataclass(frozen=True, slots=True)
class Update:
    table: type[Row]
    where: Where
    values: Mapping[str, Scalar | tuple[Any, ...]]


@dataclass(frozen=True, slots=True)
class Delete:
    table: type[Row]
    where: Where


Change = Row | Update | Delete
"""A row replaces any other with its key. Making a change twice is the same as making it once."""


class Store(ABC):
    """Use a store from one thread at a time. Several processes may each open their own."""

    name: str
    """For messages: never holds a password."""
    location: str
    """What another process opens it by."""
    before_write: Callable[[], None] = staticmethod(lambda: None)
    """Called at the last moment before each part of a write is sent. It may wait, or raise to stop the write."""

    @abstractmethod
    def write(self, changes: Iterable[Change]) -> None:
        """Make the changes in order. A failure may keep some, but none without all of those before it."""

    @abstractmethod
    def find(self, table: type[R], where: Where, order: Sequence[str] = (), limit: int | None = None) -> list[R]:
        """The matching rows, in ascending order of the fields in `order`."""

    @abstractmethod
    def after(self, table: type[R], key: str, limit: int) -> list[R]:
        """The next rows in order of key."""

    @abstractmethod
    def values(self, table: type[Row], where: Where, fields: Sequence[str]) -> list[tuple[Any, ...]]:
        """Only these fields, of text or integers, of the matching rows."""

    @abstractmethod
    def tally(self, table: type[Row], where: Where, by: Sequence[str]) -> dict[tuple[Any, ...], int]:
        """How many matching rows have each combination of values in the fields `by`."""

    @abstractmethod
    def swap(self, key: str, old: str, new: str) -> bool:
        """Change a note's value only if it is still `old`, in one step. A missing note has the empty value."""

    @abstractmethod
    def extend_schema(self) -> None:
        """Add the tables, fields and indexes that the store lacks. Rows that lack a field then have its default."""

    @abstractmethod
    def reshape(self, table: type[Row], old_name: str, renamed: Mapping[str, str]) -> None:
        """Turn the table `old_name` into `table`, with fields `renamed` from old to new and unknown ones dropped.

        It may be repeated after a kill. Call `extend_schema` afterwards, for the indexes.
        """

    @abstractmethod
    def erase_deleted(self) -> None:
        """Overwrite what is left of deleted rows, as far as the back end allows."""

    @abstractmethod
    def close(self) -> None: ...

    def ping(self, seconds: float) -> None:  # noqa: B027
        """Raise StoreError unless the store's server, if it has one, answers in time. Other calls are more patient."""

    def get(self, table: type[R], keys: Iterable[str]) -> dict[str, R]:
        wanted = list(set(keys))
        return {
            row.key: row
            for start in range(0, len(wanted), 2000)
            for row in self.find(table, {"key": wanted[start : start + 2000]})
        }

    def one(self, table: type[R], key: str) -> R | None:
        return next(iter(self.find(table, {"key": key})), None)

    def has(self, table: type[Row], where: Where) -> bool:
        return bool(self.find(table, where, limit=1))

    def count(self, table: type[Row], where: Where) -> int:
        return sum(self.tally(table, where, ()).values())

    def batches(self, table: type[R], size: int = 200) -> Iterator[list[R]]:
        """The whole table in order of key. Nothing is held open between batches, so a crawl can go on."""
        rows = self.after(table, "", size)
        while rows:
            yield rows
            rows = self.after(table, rows[-1].key, size)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class QueuedWrites(Protocol):
    """How code on an event loop uses a store without waiting for it."""

    async def call(self, function: Callable[..., T], *arguments: object) -> T:
        """Run the function on the store's thread."""

    def save(self, change: Change) -> None:
        """Write the change with the next batch."""

    async def written(self) -> None:
        """Wait until all that has been saved so far is in the store."""
