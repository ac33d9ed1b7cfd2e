"""One suite for every back end."""

import sqlite3

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from classifiers.documents import Guess
from pipelines.db.contract import Delete, MissingStore, StoreError, Update
from pipelines.db.models import ModelCard, load_model, save_model
from pipelines.db.notes import FORMAT
from pipelines.db.tables import (
    FORMAT_VERSION,
    Chunk,
    Outcome,
    PackedLink,
    Page,
    PageLinks,
    PageVector,
    Prediction,
    RawResponse,
    UrlRecord,
)
from pipelines.stores.opening import open_store
from pipelines.text.content import Image


@pytest.fixture
def store(location):
    with open_store(location, create=True) as store:
        yield store


def entry(key, **fields):
    return UrlRecord(key, f"http://a.test/{key}", "http://a.test", "anchor", **fields)


def test_rows_come_back_as_they_were_after_reopening(store, location):
    rows = [
        entry("a", own=False, outcome=Outcome.SKIPPED, sequence=2**62),
        Page("a", "u", "s", "題", "$text.'\"\0", "ja", "t", (Image("i", "写真"),)),
        RawResponse("a", 200, (("$a.b", "c"),), bytes(range(256))),
        PageVector("a", "s", ("$x", "a.b"), (1, 2), (1.0, 2.5)),
        PageLinks("a", (PackedLink("u", "", "frame", True, False),)),
        Prediction("a", (Guess(("芸術", "a/b"), 0.5),), "m", False),
    ]
    store.write(rows)
    with open_store(location) as again:
        assert [again.one(type(row), "a") for row in rows] == rows
        assert again.one(UrlRecord, "a").outcome is Outcome.SKIPPED
        assert again.one(UrlRecord, "a").own is False


def test_changes_apply_in_order_and_twice_is_once(store):
    changes = [
        entry("a"),
        entry("b"),
        entry("a", depth=2),
        Update(UrlRecord, {"depth": 2}, {"outcome": Outcome.FAILED}),
        Delete(UrlRecord, {"key": ["b", "none"]}),
    ]
    for _ in range(2):
        store.write(changes)
        assert store.find(UrlRecord, {}) == [entry("a", depth=2, outcome=Outcome.FAILED)]


def test_find_filters_orders_and_limits(store):
    store.write(entry(str(n), priority=n % 2, sequence=-n, own=n < 5) for n in range(6))
    assert [row.key for row in store.find(UrlRecord, {"own": True}, ("priority", "sequence"), 4)] == [
        "4",
        "2",
        "0",
        "3",
    ]
    assert store.find(UrlRecord, {"key": []}) == store.find(UrlRecord, {}, limit=0) == []
    assert store.tally(UrlRecord, {"sequence": {0, -1, -2, -5}}, ("priority", "own")) == {
        (0, True): 2,
        (1, True): 1,
        (1, False): 1,
    }
    assert (store.count(UrlRecord, {}), store.count(UrlRecord, {"priority": 7})) == (6, 0)


def test_many_keys_at_once(store):
    store.write(entry(str(n)) for n in range(100))
    assert len(store.get(UrlRecord, map(str, range(40_000)))) == 100


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sets(st.text(st.characters(codec="utf-8", min_codepoint=1), min_size=1, max_size=8), max_size=12))
def test_batches_give_every_row_once_in_order_of_key(store, keys):
    store.write([Delete(UrlRecord, {}), *map(entry, keys)])
    assert [row.key for rows in store.batches(UrlRecord, 5) for row in rows] == sorted(keys)
    assert store.get(UrlRecord, keys).keys() == keys


def test_a_large_model_replaces_the_last(store):
    assert load_model(store, "model") is None
    for name, data in (("1", b"old"), ("2", b"0123456789" * 2_000_000)):
        card = ModelCard(name, "linear", "", 1, 1, False, "")
        save_model(store, card, {"model": data})
        assert load_model(store, "model") == (card, [data])
    assert not store.has(Chunk, {"model": "1"})


def test_a_newer_format_is_refused(store, location):
    assert FORMAT.read(store) == FORMAT_VERSION
    store.write([FORMAT.row(FORMAT_VERSION + 1)])
    with pytest.raises(StoreError, match="upgrade shiwake"):
        open_store(location)


def test_reading_does_not_make_a_store(location):
    for _ in range(2):
        with pytest.raises(MissingStore):
            open_store(location)


def test_another_programs_file_is_left_alone(tmp_path):
    theirs, text = tmp_path / "theirs.db", tmp_path / "notes.txt"
    with sqlite3.connect(theirs) as db:
        db.execute("CREATE TABLE pages (x)")
    text.write_text("not a database, though long enough to be one" * 9)
    for path in (theirs, text):
        before = path.read_bytes()
        with pytest.raises(StoreError):
            open_store(str(path), create=True)
        assert path.read_bytes() == before


def test_swap_changes_only_what_was_expected(store):
    attempts = [("x", "no"), ("", "a"), ("", "no"), ("a", "b"), ("a", "no"), ("b", ""), ("", "c")]
    assert [new for old, new in attempts if store.swap("sequence", old, new)] == ["a", "b", "", "c"]


def test_a_write_can_be_stopped_at_the_last_moment(store):
    def refuse():
        raise StoreError("no lease")

    store.before_write = refuse
    with pytest.raises(StoreError, match="no lease"):
        store.write([entry("a")])
    assert not store.has(UrlRecord, {})
