"""The store in one SQLite file."""

import re
import sqlite3
import string
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import groupby
from typing import Any, Literal, get_origin

import msgspec

from pipelines.db.contract import (
    Above,
    AllBits,
    AllOf,
    Change,
    Delete,
    R,
    Row,
    Scalar,
    Store,
    StoreError,
    Update,
    Where,
)
from pipelines.db.tables import TABLES

_APPLICATION_ID = int.from_bytes(b"SHWK")
_COLUMN_TYPES = {str: "TEXT", int: "INTEGER", float: "REAL", bytes: "BLOB"}
_BYTES_WITH_BIT = [bytes(byte for byte in range(256) if byte >> bit & 1).hex() for bit in range(8)]


class SqliteStore(Store):
    def __init__(self, path: str) -> None:
        self.name = path
        with self._errors():
            self._db = sqlite3.connect(path, timeout=60, check_same_thread=False, isolation_level=None)
            if self._db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
                self._create()
            # With a write-ahead log this survives a killed process, and a power cut only loses the last batches.
            self._db.execute("PRAGMA synchronous = NORMAL")
            # So that a row which is replaced also leaves the word index.
            self._db.execute("PRAGMA recursive_triggers = ON")
            self._db.execute("PRAGMA secure_delete = ON")
            # Index pages are rewritten by every batch, so copying the log back less often copies far less.
            self._db.execute("PRAGMA wal_autocheckpoint = 10000")
            self._db.execute("PRAGMA cache_size = -32000")

    def _create(self) -> None:
        if self._db.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise StoreError(f"{self.name} is another program's database; name a new file in SHIWAKE_STORE")
        self._db.execute("PRAGMA journal_mode = WAL")
        with self._transaction():
            self._extend()
            self._db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")

    def extend_schema(self) -> None:
        with self._errors(), self._transaction():
            self._extend()

    def reshape(self, table: type[Row], old_name: str, renamed: Mapping[str, str]) -> None:
        with self._errors(), self._transaction():
            self.before_write()
            present = self._columns(old_name)
            if not present or (old_name == table.TABLE and renamed.keys().isdisjoint(present)):
                return
            # A copy, since ALTER TABLE changes neither a column's type nor an index's name.
            kept = {old: new for old in present if (new := renamed.get(old, old)) in table.__struct_fields__}
            self._db.execute(f"ALTER TABLE {old_name} RENAME TO reshaped")
            self._db.execute(_create_table(table))
            self._db.execute(f"INSERT INTO {table.TABLE} ({_names(kept.values())}) SELECT {_names(kept)} FROM reshaped")
            self._db.execute("DROP TABLE reshaped")

    def _columns(self, name: str) -> list[str]:
        return [row[1] for row in self._db.execute(f"PRAGMA table_info({name})")]

    def _extend(self) -> None:
        for table in TABLES:
            self._db.execute(_create_table(table))
            present = self._columns(table.TABLE)
            for field in (field for field in msgspec.structs.fields(table) if field.name not in present):
                self._db.execute(f"ALTER TABLE {table.TABLE} ADD COLUMN {_column(field)}")
            for statement in _indexes(table) + (_word_index(table) if table.WORDS else []):
                self._db.execute(statement)

    def write(self, changes: Iterable[Change]) -> None:
        with self._errors(), self._transaction():
            self.before_write()
            for sql, statements in groupby(map(_statement, changes), key=lambda statement: statement[0]):
                self._db.executemany(sql, (values for _, values in statements))

    def find(self, table: type[R], where: Where, order: Sequence[str] = (), limit: int | None = None) -> list[R]:
        condition, values = _condition(table, where)
        ordering = f" ORDER BY {_names(order)}" if order else ""
        return self._select(table, f"{condition}{ordering} LIMIT ?", [*values, -1 if limit is None else limit])

    def after(self, table: type[R], key: str, limit: int) -> list[R]:
        return self._select(table, ' WHERE "key" > ? ORDER BY "key" LIMIT ?', [key, limit])

    def values(self, table: type[Row], where: Where, fields: Sequence[str]) -> list[tuple[Any, ...]]:
        condition, values = _condition(table, where)
        # As one value: sqlite3 gives up the GIL for each row, and beside a busy thread waits 5 ms to get it back.
        sql = f"SELECT json_group_array(json_array({_names(fields)})) FROM {table.TABLE}{condition}"
        with self._errors():
            return msgspec.json.decode(self._db.execute(sql, values).fetchone()[0], type=list[tuple[Any, ...]])

    def tally(self, table: type[Row], where: Where, by: Sequence[str]) -> dict[tuple[Any, ...], int]:
        condition, values = _condition(table, where)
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
            for index in (f"{table.TABLE}_words" for table in TABLES if table.WORDS):
                self._db.execute(f"INSERT INTO {index} ({index}) VALUES ('optimize')")
            # secure_delete leaves the file's size, and copies that rows left behind when they moved between pages.
            self._db.execute("VACUUM")
            self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def snapshot(self, private: Iterable[type[Row]]) -> Store:
        """The store as it is now, however it changes. Only the `private` tables may be written, which nobody sees."""
        return _Snapshot(self.name, private)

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


class _Snapshot(SqliteStore):
    """One long read transaction. A temporary table hides the store's own of the same name."""

    def __init__(self, path: str, private: Iterable[type[Row]]) -> None:
        super().__init__(path)
        with self._errors():
            self._db.execute("BEGIN")
            for table in private:
                names = _names(table.__struct_fields__)
                self._db.execute(_create_table(table, "temp"))
                self._db.execute(f"INSERT INTO temp.{table.TABLE} ({names}) SELECT {names} FROM main.{table.TABLE}")
                for statement in _indexes(table, "temp"):
                    self._db.execute(statement)

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        yield


def _create_table(table: type[Row], schema: str = "main") -> str:
    columns = ", ".join(map(_column, msgspec.structs.fields(table)))
    # A word index refers to rows by number, which VACUUM keeps only where it is declared.
    identity = 'number INTEGER PRIMARY KEY, UNIQUE ("key")' if table.WORDS else 'PRIMARY KEY ("key")'
    return f"CREATE TABLE IF NOT EXISTS {schema}.{table.TABLE} ({columns}, {identity})"


def _indexes(table: type[Row], schema: str = "main") -> list[str]:
    return [
        f"CREATE INDEX IF NOT EXISTS {schema}.{'_'.join((table.TABLE, *fields))} ON {table.TABLE} ({_names(fields)})"
        for fields in table.INDEXES
    ]


def _column(field: msgspec.structs.FieldInfo) -> str:
    column, default = f'"{field.name}" {_COLUMN_TYPES.get(field.type, "")}', field.default
    if isinstance(default, bytes):
        return f"{column} DEFAULT x'{default.hex()}'"
    if isinstance(default, str | tuple):
        text = default if isinstance(default, str) else msgspec.json.encode(default).decode()
        return f"{column} DEFAULT '{text}'"
    return column if field.required else f"{column} DEFAULT {default}"


def _word_index(table: type[Row]) -> list[str]:
    """FTS5 over the field's JSON, cut only where JSON puts something between two terms."""
    name, field, index = table.TABLE, table.WORDS, f"{table.TABLE}_words"
    within_terms = re.sub(r"""[",\[\]\\]""", "", string.punctuation).replace("'", "''")
    return [
        f"CREATE VIRTUAL TABLE IF NOT EXISTS {index} USING fts5({field}, content={name}, detail=none, columnsize=0,"
        f" tokenize=\"ascii tokenchars '{within_terms}'\")",
        f"CREATE TRIGGER IF NOT EXISTS {index}_add AFTER INSERT ON {name}"
        f" BEGIN INSERT INTO {index} (rowid, {field}) VALUES (new.rowid, new.{field}); END",
        f"CREATE TRIGGER IF NOT EXISTS {index}_drop AFTER DELETE ON {name}"
        f" BEGIN INSERT INTO {index} ({index}, rowid, {field}) VALUES ('delete', old.rowid, old.{field}); END",
    ]


def _statement(change: Change) -> tuple[str, Sequence[object]]:
    if isinstance(change, Update):
        condition, values = _condition(change.table, change.where)
        assignments = ", ".join(f'"{name}" = ?' for name in change.values)
        return f"UPDATE {change.table.TABLE} SET {assignments}{condition}", [*_encoded(change.values.values()), *values]
    if isinstance(change, Delete):
        condition, values = _condition(change.table, change.where)
        return f"DELETE FROM {change.table.TABLE}{condition}", values
    return _insert(type(change)), _encoded(msgspec.structs.astuple(change))


def _encoded(values: Iterable[object]) -> list[object]:
    return [msgspec.json.encode(value).decode() if isinstance(value, tuple) else value for value in values]


@cache
def _insert(table: type[Row]) -> str:
    fields = table.__struct_fields__
    return f"INSERT OR REPLACE INTO {table.TABLE} ({_names(fields)}) VALUES ({', '.join('?' * len(fields))})"


@cache
def _decoders(table: type[Row]) -> list[tuple[int, Callable[[Any], Any]]]:
    """For the fields that SQLite does not hand back as they were: tuples, booleans and enumerations."""
    return [
        (position, msgspec.json.Decoder(field.type).decode if _is_tuple(field.type) else field.type)
        for position, field in enumerate(msgspec.structs.fields(table))
        if field.type not in _COLUMN_TYPES and get_origin(field.type) is not Literal
    ]


def _is_tuple(kind: Any) -> bool:
    return issubclass(get_origin(kind) or kind, tuple)


def _condition(table: type[Row], where: Where) -> tuple[str, list[Scalar]]:
    tests: list[str] = []
    values: list[Scalar] = []
    for name, value in where.items():
        if isinstance(value, Scalar):
            tests.append(f'"{name}" = ?')
            values.append(value)
        elif isinstance(value, AllOf):
            tests.append(f"rowid IN (SELECT rowid FROM {table.TABLE}_words WHERE {table.TABLE}_words MATCH ?)")
            values.append(" ".join('"' + term.replace('"', "_") + '"' for term in value.terms))
        elif isinstance(value, AllBits):
            cases = (f"WHEN {size} THEN {_all_set(name, bits)}" for size, bits in value.by_size.items())
            tests.append(f"CASE size {' '.join(cases)} END")
        elif isinstance(value, Above):
            tests.append(f'"{name}" > ?')
            values.append(value.value)
        else:
            # One parameter however many values, since SQLite limits their number.
            tests.append(f'"{name}" IN (SELECT value FROM json_each(?))')
            values.append(msgspec.json.encode(list(value)).decode())
    return (" WHERE " + " AND ".join(tests) if tests else ""), values


def _all_set(name: str, bits: Iterable[int]) -> str:
    """SQLite cannot make a number of a byte, but can look for it among those that have the bit."""
    tests = [f"instr(x'{_BYTES_WITH_BIT[bit % 8]}', substr(\"{name}\", {bit // 8 + 1}, 1))" for bit in bits]
    # Unlike a bare AND, a condition stops at the first test that fails.
    return f"CASE WHEN {' AND '.join(tests)} THEN 1 END" if tests else "1"


def _names(fields: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in fields)
