"""The store in a MongoDB database: a collection per table, with the key as `_id`."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import Any
from urllib.parse import parse_qs

import msgspec
from pymongo import DeleteMany, MongoClient, ReplaceOne, UpdateMany, WriteConcern
from pymongo.errors import ConnectionFailure, OperationFailure, PyMongoError

from pipelines.stores.contract import Change, Delete, MissingStore, R, Row, Scalar, Store, StoreError, Update, Where
from pipelines.stores.tables import TABLES, Note

Document = dict[str, Any]
_PATIENCE_MS = {"serverSelectionTimeoutMS": 5_000, "connectTimeoutMS": 5_000, "socketTimeoutMS": 120_000}


class MongoStore(Store):
    def __init__(self, url: str, *, create: bool) -> None:
        scheme, _, rest = url.partition("://")
        address, _, query = rest.rpartition("@")[2].partition("?")
        self.name = f"{scheme}://{address}"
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
        for table in TABLES:
            for fields in table.INDEXES:
                self._db[table.TABLE].create_index(list(fields))

    def write(self, changes: Iterable[Change]) -> None:
        runs = [(name, list(map(_operation, run))) for name, run in groupby(changes, key=_table_name)]
        with self._errors():
            for number, (name, operations) in enumerate(runs, 1):
                collection = self._db[name]
                if number == len(runs):
                    # The journal is sequential, so waiting for the last write makes the whole batch durable.
                    concern = WriteConcern(**{**collection.write_concern.document, "j": True})
                    collection = collection.with_options(write_concern=concern)
                collection.bulk_write(operations, ordered=True)

    def find(self, table: type[R], where: Where, order: Sequence[str] = (), limit: int | None = None) -> list[R]:
        return [] if limit == 0 else self._find(table, _filter(where), order, limit or 0)

    def after(self, table: type[R], key: str, limit: int) -> list[R]:
        return self._find(table, {"_id": {"$gt": key}}, ("key",), limit)

    def tally(self, table: type[Row], where: Where, by: Sequence[str]) -> dict[tuple[Any, ...], int]:
        group = {"_id": {name: f"${_field(name)}" for name in by}, "rows": {"$sum": 1}}
        with self._errors():
            found = self._db[table.TABLE].aggregate([{"$match": _filter(where)}, {"$group": group}], allowDiskUse=True)
            return {tuple(row["_id"][name] for name in by): row["rows"] for row in found}

    def close(self) -> None:
        self._client.close()

    def _find(self, table: type[R], query: Document, order: Sequence[str], limit: int) -> list[R]:
        sort = [(_field(name), 1) for name in order] or None
        with self._errors():
            documents = list(self._db[table.TABLE].find(query, sort=sort, limit=limit))
        return [msgspec.convert({**document, "key": document["_id"]}, table) for document in documents]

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


def _table_name(change: Change) -> str:
    return change.TABLE if isinstance(change, Row) else change.table.TABLE


def _operation(change: Change) -> ReplaceOne[Document] | UpdateMany | DeleteMany:
    if isinstance(change, Update):
        return UpdateMany(_filter(change.where), {"$set": dict(change.values)})
    if isinstance(change, Delete):
        return DeleteMany(_filter(change.where))
    document = msgspec.to_builtins(change, builtin_types=(bytes,))
    return ReplaceOne({"_id": document.pop("key")}, document, upsert=True)


def _filter(where: Where) -> Document:
    return {_field(name): value if isinstance(value, Scalar) else {"$in": list(value)} for name, value in where.items()}


def _field(name: str) -> str:
    return "_id" if name == "key" else name
