"""Stores of format 1, and the made-up sites that release 0.1.0 crawled to make them.

To make them again: python -m tests.support.format1 PATH_OF_THAT_RELEASES_SHIWAKE
"""

import lzma
import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import bson
from pymongo import MongoClient

from tests.support import shiwake as command
from tests.support.mongod import Mongod
from tests.support.shards import site_on
from tests.support.web import Reply, Web, page, redirect

FOLDER = command.ROOT / "tests/upgrading"
SUBJECTS = {"Tea": "green tea leaves kettle cup steam", "Stars": "planet orbit comet telescope galaxy moon"}
SCRUBBER = """
import re
from dataclasses import replace

class Scrub:
    def process_item(self, page):
        spans = [replace(span, text=re.sub(r"[\\w.+-]+@[\\w.-]+", "", span.text)) for span in page.content.spans]
        return replace(page, content=replace(page.content, spans=tuple(spans)))
"""
SCRUBBING = {"ITEM_PIPELINES": '{"mine.Scrub": 150}'}
_STORES = {
    "crawled.db": {},
    "crawled.bson": {},
    "scrubbed.db": SCRUBBING,
    "killed.db": {},
    "killed.bson": {},
    "sharded.bson": {"SHIWAKE_SHARDS": 2, "SHIWAKE_SHARD": 0},
}
_SAVED_PORT = b"localhost:00000"
_INDEXES = "indexes"


def article(subject, number):
    words = SUBJECTS[subject].split()
    return " ".join(f"The {words[(number + step * step) % 6]} is note {number * 50 + step}." for step in range(4))


def serve(web):
    """The directory, and its sites by category."""
    tree = {subject: [web.site(f"{subject.lower()}{number}") for number in range(3)] for subject in SUBJECTS}
    for subject, sites in tree.items():
        for number, site in enumerate(sites):
            footer = "Write to aiko@example.org" if number else "Open daily"
            site["/"] = f"""<title>{subject} {number}</title><meta name=description content="Ask aiko@example.org">
                <meta name=date content=2024-05-06><nav><a href="/">Home</a></nav><h1>All about {subject}</h1>
                <p hidden>Unseen<p>{article(subject, number)}<img src=a.png><pre>if hot:\n    wait()</pre>
                <table><tr><td>Size<td>{number}</table><footer>{footer}</footer>"""
    return web.directory({subject: [site.url() for site in sites] for subject, sites in tree.items()}), tree


def serve_mishaps(web):
    """A directory in shard 0 of 2 whose sites, in both shards, move, fail and link onwards."""
    homes = [site_on(web, number % 2, one_address=True) for number in range(6)]
    for number, home in enumerate(homes):
        subject = list(SUBJECTS)[number // 3]
        home["/"] = page(article(subject, number), "/inner", "/missing", "/gone", "/moved", "/a/a/a/a/a/")
        home["/inner"] = page(article(subject, number + 10), homes[number - 1].url("/shared"))
        home["/new"], home["/shared"] = page(article(subject, number + 20)), page(article(subject, number + 30))
        home["/gone"], home["/moved"] = Reply(status=410), redirect("/new", 301)
    busy = site_on(web, 0, {"/": page(article("Tea", 40))}, one_address=True)
    urls = [site.url() for site in (busy, *homes)]
    tree = {"Tea": urls[:4], "Stars": urls[4:6], "Stars/Comets": urls[6:]}
    return web.directory(tree, site_on(web, 0, one_address=True).host), busy


def restore(name, location, port):
    """Put the saved store at `location`, with its addresses on another port."""
    now = b"localhost:%d" % port
    assert len(now) == len(_SAVED_PORT)
    if location.startswith("mongodb"):
        saved = lzma.decompress((FOLDER / f"{name}.bson.xz").read_bytes()).replace(_SAVED_PORT, now)
        with MongoClient(location) as client:
            database, tables = client.get_default_database(), bson.decode(saved)
            for table, fields in tables.pop(_INDEXES):
                database[table].create_index(fields)
            for table, documents in tables.items():
                database[table].insert_many(documents)
    else:
        Path(location).write_bytes(lzma.decompress((FOLDER / f"{name}.db.xz").read_bytes()))
        _move(location, _SAVED_PORT, now)


def _move(path, old, new):
    def moved(value):
        if isinstance(value, str):
            return value.replace(old.decode(), new.decode())
        return value.replace(old, new) if isinstance(value, bytes) else value

    with closing(sqlite3.connect(path)) as db:
        db.create_function("moved", 1, moved)
        for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            columns = [row[1] for row in db.execute(f"PRAGMA table_info({table})")]
            if "key" in columns:
                db.execute(f"UPDATE {table} SET " + ", ".join(f'"{name}" = moved("{name}")' for name in columns))
        db.commit()
        db.execute("VACUUM")


def _kill_mid_crawl(web, shiwake, **settings):
    """With one category unread and one host backing off. Where there is a shard 1, it never starts."""
    directory, busy = serve_mishaps(web)
    directory["/Stars/Comets/"], busy["/"] = Reply(wait=600), Reply(status=429, headers={"Retry-After": 9})
    crawl = shiwake.start_crawl(directory, **settings)
    time.sleep(8)
    crawl.kill()
    crawl.communicate()


def _save(name, web, shiwake):
    """Without the leases, which name the machine."""
    port = b"localhost:%d" % web.port
    if shiwake.location.startswith("mongodb"):
        with MongoClient(shiwake.location) as client:
            database = client.get_default_database()
            database.notes.delete_many({"_id": {"$regex": "^lease"}})
            tables = {table: list(database[table].find()) for table in database.list_collection_names()}
            tables[_INDEXES] = [(name, list(each["key"])) for name in tables for each in database[name].list_indexes()]
        data = bson.encode({table: rows for table, rows in tables.items() if rows}).replace(port, _SAVED_PORT)
    else:
        with closing(sqlite3.connect(shiwake.location)) as db, db:
            db.execute("DELETE FROM notes WHERE key LIKE 'lease%'")
        _move(shiwake.location, port, _SAVED_PORT)
        data = Path(shiwake.location).read_bytes()
    (FOLDER / f"{name}.xz").write_bytes(lzma.compress(data))


if __name__ == "__main__":
    command.COMMAND = sys.argv[1]
    with tempfile.TemporaryDirectory() as scratch:
        shiwake, mongod = command.Shiwake(Path(scratch)), Mongod(scratch)
        shiwake.forks = False
        (shiwake.folder / "mine.py").write_text(SCRUBBER)
        try:
            for name, settings in _STORES.items():
                stem, kind = name.split(".")
                shiwake.use(f"{scratch}/{name}" if kind == "db" else f"{mongod.url}/{stem}")
                with closing(Web()) as web:
                    if stem in ("killed", "sharded"):
                        _kill_mid_crawl(web, shiwake, **settings)
                    else:
                        shiwake.crawl(serve(web)[0], **settings)
                    _save(name, web, shiwake)
        finally:
            mongod.kill()
