import pytest

from crawler.state.lease import leased
from pipelines.db.contract import Delete, StoreError
from pipelines.db.notes import corpus_changed
from pipelines.db.tables import TABLES, Blocked, Chunk, Note
from pipelines.stores.copying import copy_store, open_destination
from pipelines.stores.opening import open_store


def rows(store):
    return [row for table in TABLES for batch in store.batches(table) for row in batch if row.key != "lease"]


def copy(source, location):
    with open_destination(location) as destination:
        list(copy_store(source, destination))


def test_to_mongodb_and_back(own_corpus, shiwake, mongo_url):
    own_corpus.write([Chunk("m/a/0", "m", "a", 0, bytes(range(256))), Blocked("blocked.test")])
    shiwake.run("copy", mongo_url)
    with open_store(mongo_url) as there:
        assert rows(there) == rows(own_corpus) and not there.one(Note, "lease")
        copy(there, str(shiwake.folder / "back.db"))
    with open_store(str(shiwake.folder / "back.db")) as back:
        assert rows(back) == rows(own_corpus)


def test_a_destination_with_data_is_left_alone(corpus, location):
    with open_store(location, create=True) as store:
        store.write([Blocked("mine.test")])
        before = rows(store)
        with pytest.raises(StoreError, match="already holds data"):
            copy(corpus, location)
        assert rows(store) == before


@pytest.mark.parametrize("back_end", ["sqlite", "mongodb"])
def test_an_interrupted_copy_is_refused_until_it_is_run_again(own_corpus, tmp_path, request, back_end):
    location = request.getfixturevalue("mongo_url") if back_end == "mongodb" else str(tmp_path / "copy.db")
    own_corpus.write([Blocked("since-lifted.test")])
    with open_destination(location) as destination:
        next(table for table, _ in copy_store(own_corpus, destination) if table == "responses")
    with pytest.raises(StoreError, match="unfinished copy"):
        open_store(location, create=True)
    own_corpus.write([Delete(Blocked, {})])
    copy(own_corpus, location)
    with open_store(location) as store:
        assert rows(store) == rows(own_corpus)


def test_a_source_that_changes_meanwhile_gives_no_store(own_corpus, tmp_path):
    with open_destination(str(tmp_path / "copy.db")) as destination:
        next(steps := copy_store(own_corpus, destination))
        own_corpus.write(corpus_changed())
        with pytest.raises(StoreError, match="changed while"):
            list(steps)


def test_no_copy_during_a_crawl(own_corpus, shiwake):
    with leased(shiwake.location):
        assert "another crawl" in shiwake.refuses("copy", "copy.db")
    assert not (shiwake.folder / "copy.db").exists()
