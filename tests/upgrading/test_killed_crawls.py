"""Crawls of release 0.1.0 that were killed half-way."""

import sqlite3
from contextlib import closing, suppress
from itertools import count

import pytest
from pymongo import MongoClient

from crawler.frontier.messages import inbox
from pipelines.db.connecting import connect
from pipelines.db.tables import Backoff, Code, Directory, Listing, Outcome, ShardMessage, UrlRecord
from pipelines.stores.opening import open_store
from pipelines.upgrading import steps
from tests.support.format1 import restore, serve_mishaps
from tests.support.shards import corpus


def outcomes(shiwake):
    with shiwake.store() as store:
        return {each.key: (each.outcome, each.reason, each.code, each.depth) for each in store.find(UrlRecord, {})}


def schema(location):
    """Each table's indexes and, in SQLite, its columns."""
    if location.startswith("mongodb"):
        with MongoClient(location) as client:
            database = client.get_default_database()
            names = database.list_collection_names()
            assert not {"letters", "rests"} & set(names)
            return {(name, index) for name in names for index in database[name].index_information() if index != "_id_"}
    with closing(sqlite3.connect(location)) as db:
        names = [name for (name,) in db.execute("SELECT name FROM sqlite_master")]
        return {name: {row[1:3] for row in db.execute(f"PRAGMA table_info({name})")} for name in names}


def check_goes_on_as_if_undisturbed(name, location, web, shiwake):
    directory, _ = serve_mishaps(web)
    shiwake.crawl(directory)
    expected = corpus(shiwake), outcomes(shiwake)
    restore(name, location, web.port)
    shiwake.use(location)
    stored = shiwake.export("--all").keys()
    web.hits.clear()
    shiwake.crawl()
    assert (corpus(shiwake), outcomes(shiwake)) == expected and len(expected[0]) == 25
    assert stored and stored.isdisjoint(web.sites[hit.host].url(hit.path) for hit in web.hits)


def test_a_crawl_goes_on_where_it_was_killed(web, shiwake, location):
    shiwake.use(str(shiwake.folder / "undisturbed.db"))
    check_goes_on_as_if_undisturbed("killed", location, web, shiwake)


def test_what_shards_had_sent_each_other_arrives(web, shiwake, mongo_url):
    check_goes_on_as_if_undisturbed("sharded", mongo_url, web, shiwake)


def test_the_tables_become_those_of_a_new_store_with_statuses_and_codes(location):
    restore("killed", location, 12345)
    with open_store(location) as store, open_store(f"{location}2", create=True):
        assert schema(location) == schema(f"{location}2")
        assert store.count(Backoff, {}) == 1 and store.count(Listing, {"generation": 1}) == 6
        assert store.tally(UrlRecord, {"category_position": ""}, ("outcome", "status", "code")).keys() >= {
            (Outcome.STORED, 0, Code.NONE),
            (Outcome.QUEUED, 429, Code.NONE),
            (Outcome.REDIRECTED, 301, Code.NONE),
            (Outcome.FAILED, 404, Code.NONE),
            (Outcome.FAILED, 410, Code.NONE),
            (Outcome.SKIPPED, 0, Code.TRAP),
        }


@pytest.mark.parametrize("name", ["killed", "sharded"])
def test_an_upgrade_that_is_cut_short_at_every_write_loses_nothing(name, location, monkeypatch):
    class Cut(Exception):
        pass

    def frontier(store):
        tables = (UrlRecord, Listing, Directory, Backoff, ShardMessage)
        return [store.find(table, {}, ("key",)) for table in tables], inbox(store, 1), schema(store.location)

    if name == "sharded" and not location.startswith("mongodb"):
        pytest.skip("shards need MongoDB")
    # The pages have a test of their own, and would take most of the time.
    monkeypatch.setattr(steps, "_STAGES", steps._STAGES[:-1])
    restore(name, location, 12345)
    with open_store(location) as store:
        expected = frontier(store)
        assert bool(inbox(store, 1)) == (name == "sharded")

    for allowed in count():
        restore(name, copy := f"{location}{allowed}", 12345)
        writes = count()

        def before_write(writes=writes, allowed=allowed):
            if next(writes) == allowed:
                raise Cut

        with connect(copy) as store, suppress(Cut):
            store.before_write = before_write
            steps.upgrade(store)
        with open_store(copy) as store:
            assert frontier(store) == expected
        if next(writes) <= allowed:
            break
    assert allowed > 10
