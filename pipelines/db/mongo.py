"""The store in a MongoDB database: a collection per table, with the key as `_id`."""

import atexit
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import groupby
from typing import Any, TypeVar
from urllib.parse import parse_qs

import msgspec
from pymongo import DeleteMany, MongoClient, ReplaceOne, UpdateMany, WriteConcern, timeout
from pymongo.collection import Collection
from pymongo.errors import (
    BulkWriteError,
    ConnectionFailure,
    CursorNotFound,
    DuplicateKeyError,
    OperationFailure,
    PyMongoError,
)
from pymongo.synchronous import monitor

from pipelines.db.contract import (
    Above,
    AllBits,
    AllOf,
    Change,
    Delete,
    MissingStore,
    R,
    Row,
    Scalar,
    Store,
    StoreError,
    Update,
    Where,
)
from pipelines.db.tables import TABLES, Note

T = TypeVar("T")
Document = dict[str, Any]
_RESTART_SECONDS, _INDEXING_SECONDS = 20, 86400
_DUPLICATE_KEY, _RUNS_BEFORE_INSERTING = 11000, 50
_NO_SUCH_COLLECTION, _NO_SUCH_INDEX, _RESHAPED_AT_ONCE = 26, 27, 10_000
_UNAUTHORIZED = 13
_OUT_OF_MEMORY = (146, 292, 16945)
_PATIENCE_MS = {"serverSelectionTimeoutMS": 4_000, "connectTimeoutMS": 4_000, "socketTimeoutMS": 120_000}

# At exit PyMongo would wait half a second for its daemon threads to wake, which is longer than most commands take.
atexit.unregister(getattr(monitor, "_shutdown_resources", object))


class MongoStore(Store):
    def __init__(self, url: str, *, create: bool) -> None:
        scheme, _, rest = url.partition("://")
        address, _, query = rest.rpartition("@")[2].partition("?")
        self.name = f"{scheme}://{address}"
        self._down_since = 0.0
        self._replacing: Counter[str] = Counter()
        self._has_word_index: set[type[Row]] = set()
        given = {name.lower() for name in parse_qs(query)}
        patience: Document = {name: ms for name, ms in _PATIENCE_MS.items() if name.lower() not in given}
        try:
            with warnings.catch_warnings(action="error", category=UserWarning):
                self._client: MongoClient[Document] = MongoClient(url, **patience)
            self._db = self._client.get_default_database()
        except (PyMongoError, ValueError, UserWarning):
            # The driver's own message may quote part of a password that it failed to parse.
            raise StoreError(
                "SHIWAKE_STORE is not a usable MongoDB address: write mongodb://[user:password@]host[:port]/database,"
                " with any of : / ? # @ % in the password percent-encoded"
            ) from None
        with self._errors():
            if not self._db[Note.TABLE].find_one({"_id": "format"}):
                self._create(create)

    def _create(self, allowed: bool) -> None:
        if not allowed:
            raise MissingStore(self.name)
        if any(self._db[table.TABLE].find_one() for table in TABLES):
            raise StoreError(f"{self.name} is another program's database; name a new one in SHIWAKE_STORE")
        self.extend_schema()

    def extend_schema(self) -> None:
        """A document that lacks a field gets the default when it is read."""
        with self._errors():
            for table in TABLES:
                for fields in table.INDEXES:
                    self._db[table.TABLE].create_index(list(fields))
                if table.WORDS:
                    self._db[table.TABLE].create_index(table.WORDS)

    def reshape(self, table: type[Row], old_name: str, renamed: Mapping[str, str]) -> None:
        collection, after = self._db[table.TABLE], ""
        with self._errors():
            if old_name != table.TABLE and old_name in self._db.list_collection_names():
                self._unless_done(partial(self._db[old_name].rename, table.TABLE))
            for name, index in collection.index_information().items():
                if any(field in renamed for field, _ in index["key"]):
                    self._unless_done(partial(collection.drop_index, name))
            # In parts, since one command over a large collection would outlast the socket's time-out.
            while part := list(collection.find({"_id": {"$gt": after}}, ["_id"]).sort("_id").limit(_RESHAPED_AT_ONCE)):
                keys, after = {"$gt": after, "$lte": part[-1]["_id"]}, part[-1]["_id"]
                self.before_write()
                collection.update_many({"_id": keys}, [{"$replaceWith": _shape(table, renamed)}])

    def _unless_done(self, command: Callable[[], object]) -> None:
        """Another process may have done it, as when two upgrade a store."""
        self.before_write()
        try:
            command()
        except OperationFailure as error:
            if error.code not in (_NO_SUCH_COLLECTION, _NO_SUCH_INDEX):
                raise

    def write(self, changes: Iterable[Change]) -> None:
        runs = [(name, list(run)) for name, run in groupby(changes, key=_table_name)]

        def write_all() -> None:
            for number, (name, run) in enumerate(runs, 1):
                # The journal is sequential, so waiting for the last write makes the whole batch durable.
                collection = self._journalled(name) if number == len(runs) else self._db[name]
                self.before_write()
                self._write_run(collection, run)

        self._patiently(write_all)

    def find(self, table: type[R], where: Where, order: Sequence[str] = (), limit: int | None = None) -> list[R]:
        return [] if limit == 0 else self._find(table, self._query(table, where), order, limit or 0)

    def after(self, table: type[R], key: str, limit: int) -> list[R]:
        return self._find(table, {"_id": {"$gt": key}}, ("key",), limit)

    def values(self, table: type[Row], where: Where, fields: Sequence[str]) -> list[tuple[Any, ...]]:
        names = [_field(name) for name in fields]
        query = self._query(table, where)
        documents = self._patiently(lambda: list(self._db[table.TABLE].find(query, names)))
        return [tuple(map(document.get, names)) for document in documents]

    def tally(self, table: type[Row], where: Where, by: Sequence[str]) -> dict[tuple[Any, ...], int]:
        group = {"_id": {name: f"${_field(name)}" for name in by}, "rows": {"$sum": 1}}
        stages: list[Document] = [{"$match": self._query(table, where)}, {"$group": group}]
        found = self._patiently(lambda: _aggregated(self._db[table.TABLE], stages))
        return {tuple(row["_id"][name] for name in by): row["rows"] for row in found}

    def swap(self, key: str, old: str, new: str) -> bool:
        notes = self._journalled(Note.TABLE)
        with self._errors():
            try:
                result = notes.update_one({"_id": key, "value": old}, {"$set": {"value": new}}, upsert=not old)
            except DuplicateKeyError:
                return False
        return bool(result.matched_count or result.did_upsert)

    def erase_deleted(self) -> None:
        """The server's files are its administrator's to compact."""

    def ping(self, seconds: float) -> None:
        with self._errors(), timeout(seconds):
            self._db.command("ping")

    def close(self) -> None:
        self._client.close()

    def _write_run(self, collection: Collection[Document], run: list[Change]) -> None:
        """Inserting is much cheaper than replacing, so it is tried for tables whose rows have lately been new."""
        for change in run:
            if isinstance(change, Delete) and change.table.WORDS and not change.where:
                # The table is about to be filled anew. Indexing its terms at the end takes half the time.
                self._has_word_index.discard(change.table)
                self._unless_done(partial(collection.drop_index, [(change.table.WORDS, 1)]))
        rows = [change for change in run if isinstance(change, Row)]
        self._replacing[collection.name] -= 1
        if len(rows) == len(run) > 1 and self._replacing[collection.name] < 0:
            try:
                collection.insert_many(map(_document, rows), ordered=True)
                return
            except BulkWriteError as error:
                faults = error.details["writeErrors"]
                if not faults or faults[0]["code"] != _DUPLICATE_KEY:
                    raise
                run, self._replacing[collection.name] = run[faults[0]["index"] :], _RUNS_BEFORE_INSERTING
            self.before_write()
        collection.bulk_write(list(map(_operation, run)), ordered=True)

    def _query(self, table: type[Row], where: Where) -> Document:
        """The first search for terms makes their index, if it is missing."""
        if table.WORDS in where and table not in self._has_word_index:
            with self._errors():
                if f"{table.WORDS}_1" not in self._patiently(self._db[table.TABLE].index_information):
                    _index_if_allowed(self._db[table.TABLE], table.WORDS)
            self._has_word_index.add(table)
        return _filter(where)

    def _find(self, table: type[R], query: Document, order: Sequence[str], limit: int) -> list[R]:
        sort = [(_field(name), 1) for name in order] or None
        documents = self._patiently(lambda: list(self._db[table.TABLE].find(query, sort=sort, limit=limit)))
        return [msgspec.convert({**document, "key": document["_id"]}, table) for document in documents]

    def _journalled(self, name: str) -> Collection[Document]:
        concern = WriteConcern(**{**self._db.write_concern.document, "j": True})
        return self._db.get_collection(name, write_concern=concern)

    def _patiently(self, operation: Callable[[], T]) -> T:
        """Rides out a restart of the server. Every operation here may be repeated."""
        with self._errors():
            while True:
                try:
                    result = operation()
                except (ConnectionFailure, CursorNotFound):
                    self._down_since = self._down_since or time.monotonic()
                    if time.monotonic() - self._down_since > _RESTART_SECONDS:
                        raise
                    time.sleep(0.2)
                else:
                    self._down_since = 0.0
                    return result

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except ConnectionFailure as error:
            raise StoreError(f"cannot reach MongoDB at {self.name}: {str(error).partition(' (conf')[0]}") from error
        except OperationFailure as error:
            details = error.details or {}
            cause = (details.get("writeErrors") or [details])[0].get("errmsg", type(error).__name__)
            raise StoreError(f"MongoDB at {self.name} refused: {cause}") from error
        except PyMongoError as error:
            raise StoreError(f"cannot use the store {self.name}: {error}") from error


def _index_if_allowed(collection: Collection[Document], field: str) -> None:
    """A user who may only read gets the same answers from a scan."""
    try:
        with timeout(_INDEXING_SECONDS):
            collection.create_index(field)
    except OperationFailure as error:
        if error.code != _UNAUTHORIZED:
            raise


def _aggregated(collection: Collection[Document], stages: list[Document]) -> list[Document]:
    """A grouping that may spill to disk can be many times slower even when it is small, so memory is tried first."""
    try:
        return list(collection.aggregate(stages, allowDiskUse=False))
    except OperationFailure as error:
        if error.code not in _OUT_OF_MEMORY:
            raise
        return list(collection.aggregate(stages, allowDiskUse=True))


def _table_name(change: Change) -> str:
    return change.TABLE if isinstance(change, Row) else change.table.TABLE


def _operation(change: Change) -> ReplaceOne[Document] | UpdateMany | DeleteMany:
    if isinstance(change, Update):
        return UpdateMany(_filter(change.where), {"$set": dict(change.values)})
    if isinstance(change, Delete):
        return DeleteMany(_filter(change.where))
    return ReplaceOne({"_id": change.key}, _document(change), upsert=True)


def _document(row: Row) -> Document:
    document: Document = msgspec.to_builtins(row, builtin_types=(bytes,))
    document["_id"] = document.pop("key")
    return document


def _shape(table: type[Row], renamed: Mapping[str, str]) -> Document:
    """An expression for a document with exactly the table's fields. Defaults are stored, so that filters see them."""
    shape: Document = {}
    for field in msgspec.structs.fields(table):
        name = _field(field.name)
        shape[name] = f"${name}" if field.required else {"$ifNull": [f"${name}", {"$literal": field.default}]}
    return shape | {new: {"$ifNull": [f"${old}", shape[new]]} for old, new in renamed.items()}


def _filter(where: Where) -> Document:
    query: Document = {}
    for name, value in where.items():
        if isinstance(value, AllBits):
            query["$or"] = [{"size": size, name: {"$bitsAllSet": list(bits)}} for size, bits in value.by_size.items()]
        else:
            query[_field(name)] = _test(value)
    return query


def _test(value: Scalar | Iterable[Scalar] | Above | AllOf) -> object:
    if isinstance(value, AllOf):
        return {"$all": list(value.terms)}
    if isinstance(value, Above):
        return {"$gt": value.value}
    return value if isinstance(value, Scalar) else {"$in": list(value)}


def _field(name: str) -> str:
    return "_id" if name == "key" else name
