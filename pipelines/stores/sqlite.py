"""The store in one SQLite file."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import groupby
from typing import Any, Literal, get_origin

import msgspec

from pipelines.stores.contract import Above, Change, Delete, R, Row, Scalar, Store, StoreError, Update, Where
from pipelines.stores.tables import TABLES

_APPLICATION_ID = int.from_bytes(b"SHWK")
_COLUMN_TYPES = {str: "TEXT", int: "INTEGER", float: "REAL", bytes: "BLOB"}


class SqliteStore(Store):
    def __init__(self, path: str) -> None:
        self.name = path
        with self._errors():
            self._db = sqlite3.connect(path, timeout=60, check_same_thread=False, isolation_level=None)
            if self._db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
                self._create()
            # With a write-ahead log this survives a killed process, and a power cut only loses the last batches.
            self._db.execute("PRAGMA synchronous = NORMAL")
            self._db.execute("PRAGMA secure_delete = ON")
            self._db.execute("PRAGMA cache_size = -32000")

    def _create(self) -> None:
        if self._db.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise StoreError(f"{self.name} is another program's database; name a new file in SHIWAKE_STORE")
        self._db.execute("PRAGMA journal_mode = WAL")
        with self._transaction():
            for table in TABLES:
                columns = ", ".join(
                    f'"{field.name}" {_COLUMN_TYPES.get(field.type, "")}' for field in msgspec.structs.fields(table)
                )
                self._db.execute(f'CREATE TABLE IF NOT EXISTS {table.TABLE} ({columns}, PRIMARY KEY ("key"))')
                for fields in table.INDEXES:
                    name = "_".join((table.TABLE, *fields))
                    self._db.execute(f"CREATE INDEX IF NOT EXISTS {name} ON {table.TABLE} ({_names(fields)})")
            self._db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")

    def write(self, changes: Iterable[Change]) -> None:
        with self._errors(), self._transaction():
            for sql, statements in groupby(map(_statement, changes), key=lambda statement: statement[0]):
                self._db.executemany(sql, (values for _, values in statements))

    def find(self, table: type[R], where: Where, order: Sequence[str] = (), limit: int | None = None) -> list[R]:
        condition, values = _condition(where)
        ordering = f" ORDER BY {_names(order)}" if order else ""
        return self._select(table, f"{condition}{ordering} LIMIT ?", [*values, -1 if limit is None else limit])

    def after(self, table: type[R], key: str, limit: int) -> list[R]:
        return self._select(table, ' WHERE "key" > ? ORDER BY "key" LIMIT ?', [key, limit])

    def tally(self, table: type[Row], where: Where, by: Sequence[str]) -> dict[tuple[Any, ...], int]:
        condition, values = _condition(where)
        columns, grouping = (f", {_names(by)}", f" GROUP BY {_names(by)}") if by else ("", "")
        with self._errors():
            rows = self._db.execute(f"SELECT count(*){columns} FROM {table.TABLE}{condition}{grouping}", values)
            return {row[1:]: row[0] for row in rows if row[0]}

    def swap(self, key: str, old: str, new: str) -> bool:
        with self._errors(), self._transaction():
            self._db.execute("INSERT OR IGNORE INTO notes VALUES (?, '')", [key])
            return bool(
                self._db.execute("UPDATE notes SET value = ? WHERE key = ? AND value = ?", [new, key, old]).rowcount
            )

    def erase_deleted(self) -> None:
        with self._errors():
            self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self._db.close()

    def _select(self, table: type[R], clauses: str, values: Sequence[object]) -> list[R]:
        with self._errors():
            found = self._db.execute(f"SELECT {_names(table.__struct_fields__)} FROM {table.TABLE}{clauses}", values)
            rows = [list(row) for row in found]
        for position, decode in _decoders(table):
            for row in rows:
                row[position] = decode(row[position])
        return [table(*row) for row in rows]

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise StoreError(f"cannot use the store {self.name}: {error}") from error


def _statement(change: Change) -> tuple[str, Sequence[object]]:
    if isinstance(change, Update):
        condition, values = _condition(change.where)
        assignments = ", ".join(f'"{name}" = ?' for name in change.values)
        return f"UPDATE {change.table.TABLE} SET {assignments}{condition}", [*change.values.values(), *values]
    if isinstance(change, Delete):
        condition, values = _condition(change.where)
        return f"DELETE FROM {change.table.TABLE}{condition}", values
    return _insert(type(change)), [
        msgspec.json.encode(value).decode() if isinstance(value, tuple) else value
        for value in msgspec.structs.astuple(change)
    ]


@cache
def _insert(table: type[Row]) -> str:
    fields = table.__struct_fields__
    return f"INSERT OR REPLACE INTO {table.TABLE} ({_names(fields)}) VALUES ({', '.join('?' * len(fields))})"


@cache
def _decoders(table: type[Row]) -> list[tuple[int, Callable[[Any], Any]]]:
    """For the fields that SQLite does not hand back as they were: tuples, booleans and enumerations."""
    return [
        (position, msgspec.json.Decoder(field.type).decode if get_origin(field.type) is tuple else field.type)
        for position, field in enumerate(msgspec.structs.fields(table))
        if field.type not in _COLUMN_TYPES and get_origin(field.type) is not Literal
    ]


def _condition(where: Where) -> tuple[str, list[Scalar]]:
    tests: list[str] = []
    values: list[Scalar] = []
    for name, value in where.items():
        if isinstance(value, Scalar):
            tests.append(f'"{name}" = ?')
            values.append(value)
        elif isinstance(value, Above):
            tests.append(f'"{name}" > ?')
            values.append(value.value)
        else:
            # One parameter however many values, since SQLite limits their number.
            tests.append(f'"{name}" IN (SELECT value FROM json_each(?))')
            values.append(msgspec.json.encode(list(value)).decode())
    return (" WHERE " + " AND ".join(tests) if tests else ""), values


def _names(fields: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in fields)
