"""What shards tell each other. A letter stays in the store until its effects are there, so it may be read twice."""

import secrets
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

import msgspec

from crawler.frontier.shards import Shard
from pipelines.parallel import batched
from pipelines.stores.contract import Store
from pipelines.stores.tables import Entry, Letter

_ENTRIES_IN_A_LETTER, _LETTERS_AT_ONCE = 200, 50


class _Message(msgspec.Struct, frozen=True, tag=True):
    pass


class Offers(_Message, frozen=True):
    """Listings, links and redirects that lead to the reader's hosts."""

    entries: list[Entry]


class Verdicts(_Message, frozen=True):
    """From a listing's shard: which of the reader's waiting entries its budget pays for."""

    entries: list[Entry]


class BackFromDetour(_Message, frozen=True):
    """The reader's URLs were redirected in a circle, and are to be asked for once more."""

    entries: list[Entry]


class Unblocked(_Message, frozen=True):
    """To a listing's shard: it has waiting entries that can now be judged."""

    listings: list[str]


class NothingElseDue(_Message, frozen=True):
    """To all: every shard is idle, so nothing need wait any longer."""


class DirectoryOrigin(_Message, frozen=True):
    """To all: a category page has been read here."""

    origin: str


class Errand(_Message, frozen=True):
    """A request for one of the reader's hosts, which a page of the sender's needs."""

    id: str
    sender: int
    url: str
    headers: list[tuple[bytes, list[bytes]]]
    meta: dict[str, float | int | bool]
    delay: float


class Answer(_Message, frozen=True):
    """To an errand: a response, or the name and message of a FetchError."""

    id: str
    status: int = 0
    headers: list[tuple[bytes, list[bytes]]] = []
    body: bytes = b""
    error: str = ""
    reason: str = ""
    until: float = 0.0


Message = Offers | Verdicts | BackFromDetour | Unblocked | NothingElseDue | DirectoryOrigin | Errand | Answer
_DECODER = msgspec.msgpack.Decoder(Message)


def letter(to: int, message: Message, listing: str = "") -> Letter:
    # A page is kept waiting for these two, so they go before any backlog.
    turn = 0 if isinstance(message, Errand | Answer) else time.time_ns() // 1000
    return Letter(secrets.token_hex(12), to, turn, listing, msgspec.msgpack.encode(message))


def inbox(store: Store, number: int) -> dict[str, Message]:
    """The oldest letters to a shard, by key."""
    letters = store.find(Letter, {"to": number}, ("turn",), _LETTERS_AT_ONCE)
    return {each.key: _DECODER.decode(each.body) for each in letters}


def letters_of(
    shard: Shard, kind: Callable[[list[Entry]], Message], entries: Iterable[tuple[Entry, bool]]
) -> Iterator[Letter]:
    """Each entry comes with whether it carries part of its listing's budget."""
    bundles = defaultdict(list)
    for entry, carries_budget in entries:
        bundles[shard.number_for(entry.origin), entry.listing if carries_budget else ""].append(entry)
    for (to, listing), bundle in bundles.items():
        for part in batched(bundle, _ENTRIES_IN_A_LETTER):
            yield letter(to, kind(part), listing)
