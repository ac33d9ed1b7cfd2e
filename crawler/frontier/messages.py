"""Messages between shards. One is deleted only after its effects are stored, so it may be delivered twice."""

import secrets
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

import msgspec

from crawler.frontier.shards import Shard
from pipelines.db.contract import Store
from pipelines.db.tables import ShardMessage, UrlRecord
from pipelines.workers.parallel import batched

_RECORDS_IN_A_MESSAGE, _MESSAGES_AT_ONCE = 200, 50


class _Message(msgspec.Struct, frozen=True, tag=True):
    pass


class Candidates(_Message, frozen=True):
    """Listings, links and redirects that lead to the receiving shard's hosts."""

    records: list[UrlRecord]


class Verdicts(_Message, frozen=True):
    """From a listing's shard: which of the receiver's waiting URLs fit the listing's budget, and which do not."""

    records: list[UrlRecord]


class BackFromDetour(_Message, frozen=True):
    """A chain of redirects led back to these URLs, so the receiver is to fetch them once more."""

    records: list[UrlRecord]


class Unblocked(_Message, frozen=True):
    """To a listing's shard: its waiting URLs can now be queued or skipped."""

    listings: list[str]


class NothingElseDue(_Message, frozen=True):
    """To all shards: every shard is idle, so all waiting URLs may be released."""


class DirectoryOrigin(_Message, frozen=True):
    """To all shards: this origin serves category pages."""

    origin: str


class RemoteRequest(_Message, frozen=True):
    """Asks the receiver to fetch a URL on one of its hosts, which a page of the sender's needs."""

    id: str
    sender: int
    url: str
    headers: list[tuple[bytes, list[bytes]]]
    meta: dict[str, float | int | bool]
    delay: float


class Answer(_Message, frozen=True):
    """The reply to a RemoteRequest: a response, or the name and message of a FetchError."""

    id: str
    status: int = 0
    headers: list[tuple[bytes, list[bytes]]] = []
    body: bytes = b""
    error: str = ""
    reason: str = ""
    until: float = 0.0


Message = Candidates | Verdicts | BackFromDetour | Unblocked | NothingElseDue | DirectoryOrigin | RemoteRequest | Answer
_DECODER = msgspec.msgpack.Decoder(Message)


def message_to(to: int, message: Message, listing: str = "") -> ShardMessage:
    # A page's fetch is blocked on these two types, so they are delivered first.
    sequence = 0 if isinstance(message, RemoteRequest | Answer) else time.time_ns() // 1000
    return ShardMessage(secrets.token_hex(12), to, sequence, listing, msgspec.msgpack.encode(message))


def inbox(store: Store, number: int) -> dict[str, Message]:
    """Return the oldest messages to a shard, by key."""
    messages = store.find(ShardMessage, {"to": number}, ("sequence",), _MESSAGES_AT_ONCE)
    return {each.key: _DECODER.decode(each.body) for each in messages}


def messages_of(
    shard: Shard, kind: Callable[[list[UrlRecord]], Message], records: Iterable[tuple[UrlRecord, bool]]
) -> Iterator[ShardMessage]:
    """Group records into messages to their shards. Each is paired with whether it counts against a budget."""
    bundles = defaultdict(list)
    for record, carries_budget in records:
        bundles[shard.number_for(record.origin), record.listing if carries_budget else ""].append(record)
    for (to, listing), bundle in bundles.items():
        for part in batched(bundle, _RECORDS_IN_A_MESSAGE):
            yield message_to(to, kind(part), listing)
