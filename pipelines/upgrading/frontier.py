"""Format 1 named tables, fields and messages otherwise, and said only in prose what `status` and `code` now hold."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from pipelines.db.contract import Change, Row, Store, Update
from pipelines.db.tables import Backoff, Code, Directory, Listing, Outcome, ShardMessage, UrlRecord

Batches = Iterator[tuple[str, Sequence[Change]]]
"""Each batch's changes, after the value from which to go on once they are written."""

_URL_FIELDS = {"rank": "priority", "turn": "sequence", "place": "category_position"}
# In order of the new table's name.
_OLD_NAMES: tuple[tuple[type[Row], str, dict[str, str]], ...] = (
    (Backoff, "rests", {}),
    (Directory, "directories", {"edition": "generation"}),
    (Listing, "listings", {"edition": "generation"}),
    (ShardMessage, "letters", {"turn": "sequence"}),
    (UrlRecord, "urls", _URL_FIELDS),
)
_MESSAGE_TYPES = {"Offers": "Candidates", "Errand": "RemoteRequest"}
_STATUS = re.compile(r"(?:kept after )?HTTP (\d{3})(?: to no web address)?")
_CODES = (
    (Outcome.STORED, r"kept after .*", Code.KEPT),
    (Outcome.STORED, r"imported", Code.IMPORTED),
    (Outcome.REDIRECTED, r"meta refresh", Code.META_REFRESH),
    (Outcome.DROPPED, r"redirects to .*", Code.REFUSED_REDIRECT),
    (Outcome.FAILED, r"more than \d+ redirects .*", Code.TOO_MANY_REDIRECTS),
    (Outcome.SKIPPED, r"past SHIWAKE_MAX_LISTINGS .*", Code.EXCLUDED),
    (Outcome.SKIPPED, r"looks endless: .*SHIWAKE_MAX_.*", Code.TRAP_LIMIT),
    (Outcome.SKIPPED, r"looks endless: .*", Code.TRAP),
)
_URLS_AT_ONCE, _MESSAGES_AT_ONCE = 2000, 50


def reshaped_tables(store: Store, after: str) -> Batches:
    for table, old_name, renamed in _OLD_NAMES:
        if after < table.TABLE:
            store.reshape(table, old_name, renamed)
            yield table.TABLE, []
    store.extend_schema()


def coded_urls(store: Store, after: str) -> Batches:
    while records := store.after(UrlRecord, after, _URLS_AT_ONCE):
        keys, after = defaultdict(list), records[-1].key
        for record in records:
            keys[_status_and_code(record.outcome, record.reason)].append(record.key)
        updates = [
            Update(UrlRecord, {"key": each}, {"status": status, "code": code})
            for (status, code), each in keys.items()
            if status or code
        ]
        yield after, updates


def translated_messages(store: Store, after: str) -> Batches:
    while messages := store.after(ShardMessage, after, _MESSAGES_AT_ONCE):
        after = messages[-1].key
        yield after, [replace(each, body=_translated(each.body)) for each in messages]


def _status_and_code(outcome: str, reason: str) -> tuple[int, Code]:
    codes = (code for of, pattern, code in _CODES if of == outcome and re.fullmatch(pattern, reason, re.S))
    return int(found[1]) if (found := _STATUS.fullmatch(reason)) else 0, next(codes, Code.NONE)


def _translated(body: bytes) -> bytes:
    message = msgspec.msgpack.decode(body)
    message["type"] = _MESSAGE_TYPES.get(message["type"], message["type"])
    if "entries" in message:
        message["records"] = list(map(_record, message.pop("entries")))
    return msgspec.msgpack.encode(message)


def _record(entry: dict[str, Any]) -> UrlRecord:
    record = msgspec.convert({_URL_FIELDS.get(name, name): value for name, value in entry.items()}, UrlRecord)
    status, code = _status_and_code(record.outcome, record.reason)
    return replace(record, status=status, code=code)
