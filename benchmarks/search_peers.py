"""Other ways to find a string, for search.py. All but the index of terms are given text that is already folded."""

import re
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import msgspec
from scratch_mongo import MongoClient, scratch_database

from classifiers.errors import ShiwakeError
from pipelines.db.contract import Store
from pipelines.db.tables import Page, PageTerms
from pipelines.remembered import options_for
from pipelines.search.index import SearchIndex
from pipelines.signatures.folding import fold


class Engine(NamedTuple):
    name: str
    seconds: float
    size: int
    find: Callable[[str], Iterable[str]]


def term_index(store: Store) -> Engine:
    """That of `unusual` and `images`. It leaves out junk and duplicates. The size is of its rows alone."""
    start = time.perf_counter()
    index = SearchIndex(store, options_for(store, {}))
    seconds = time.perf_counter() - start

    def find(word: str) -> list[str]:
        try:
            return index.matching(index.keywords(word))
        except ShiwakeError:
            return []

    return Engine("index of terms", seconds, len(msgspec.json.encode(store.find(PageTerms, {}))), find)


def fts5(pages: list[Page], tokenizer: str) -> Engine:
    schema = f"CREATE VIRTUAL TABLE t USING fts5(text, content='', tokenize={tokenizer})"
    return _sqlite(f"FTS5 {tokenizer}", pages, schema, """t MATCH '"' || ? || '"'""")


def sqlite_scan(pages: list[Page]) -> Engine:
    return _sqlite("SQLite instr", pages, "CREATE TABLE t (text)", "instr(text, ?)")


def mongo_text(pages: list[Page], server_url: str) -> Iterator[Engine]:
    with scratch_database(server_url) as url, MongoClient[dict[str, Any]](url) as client:
        texts, start = client.get_default_database().texts, time.perf_counter()

        def keys(query: dict[str, Any]) -> list[str]:
            return [document["_id"] for document in texts.find(query, ["_id"])]

        def size(name: str) -> int:
            client.admin.command("fsync")
            return int(texts.database.command("dbStats")[name])

        texts.insert_many({"_id": page.key, "text": _folded(page)} for page in pages)
        seconds = time.perf_counter() - start
        yield Engine("MongoDB $regex", seconds, size("dataSize"), lambda word: keys({"text": re.compile(word)}))
        start = time.perf_counter()
        texts.create_index([("text", "text")])
        seconds = time.perf_counter() - start
        yield Engine("MongoDB $text", seconds, size("indexSize"), lambda word: keys({"$text": {"$search": word}}))


def _sqlite(name: str, pages: list[Page], schema: str, condition: str) -> Engine:
    """In memory and in one transaction, which flatters it."""
    db, start = sqlite3.connect(":memory:"), time.perf_counter()
    with db:
        db.execute(schema)
        db.executemany("INSERT INTO t (rowid, text) VALUES (?, ?)", enumerate(map(_folded, pages)))
    seconds, sql = time.perf_counter() - start, f"SELECT rowid FROM t WHERE {condition}"
    return Engine(name, seconds, len(db.serialize()), lambda word: [pages[n].key for (n,) in db.execute(sql, [word])])


def _folded(page: Page) -> str:
    return fold(f"{page.title}\n{page.text}")
