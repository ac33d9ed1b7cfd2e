import json
import random
import time

import pytest
from msgspec.structs import replace

from classifiers.documents import Guess
from classifiers.errors import ShiwakeError
from crawler.api import Corpus
from crawler.state.runs import RunRecord
from pipelines.clock import exact_timestamp
from pipelines.corpus.offline_analysis import rows_of
from pipelines.corpus.splits import page_id
from pipelines.db.block_list import block, unblock
from pipelines.db.contract import Delete
from pipelines.db.notes import corpus_changed
from pipelines.db.page_rows import deletions, in_writing_order
from pipelines.db.tables import Listing, Outcome, Page, Prediction, Review, UrlRecord
from pipelines.exporting import change_log
from pipelines.labeller import page_from_text
from pipelines.options import Options
from pipelines.stores.opening import open_store

PATHS = [("Food",), ("Food", "Tea"), ("Arts",)]
TEXTS = [
    "Green tea is steamed and then rolled.",
    "Write to kiln@pots.test about the glaze.",
    "抹茶は石臼で挽きます。",
    "",
]
URLS = [f"http://s{site}.test/{path}" for site in range(3) for path in ("", "a", "b")]
CHOICES = [
    {},
    {"include_all": True, "split_ratio": "1,1,1"},
    {"category": "Food", "language": "en"},
    {"min_score": 0.5},
    {"main_text": False, "mask": True},
    {"vectors": True},
]


def put(store, url, text, menu="Home"):
    html = f"<nav><a href=/>{menu}</a></nav><main><p>{text}</p></main>"
    (rows,) = rows_of(Options(), [page_from_text(html, True, url=url)])
    rows = [replace(row, fetched_at=exact_timestamp(time.time())) if isinstance(row, Page) else row for row in rows]
    record = UrlRecord(url, url, url.rpartition("/")[0], "import", outcome=Outcome.STORED)
    store.write([*corpus_changed(), *in_writing_order(rows), record])


def listing(url, path):
    site = url.split("/")[2]
    return Listing(url, url, path, "", "", url, url, site, f"{site}/" if url.endswith("/") else "")


def change(store, rng):
    """As the product's writers would, with few enough values that pages often change back."""
    url, path = rng.choice(URLS), rng.choice(PATHS)
    if (kind := rng.randrange(12)) < 4:
        put(store, url, rng.choice(TEXTS), rng.choice(["Home", "Top"]))
    elif kind == 4:
        block(store, hosts := [url.split("/")[2]])
        unblock(store, hosts)
    else:
        changes = [
            deletions([url]),
            [listing(url, path)],
            [Delete(Listing, {"key": url})],
            [Review(url, rng.choice([(), (path,)]))],
            [Delete(Review, {"key": url})],
            [UrlRecord(url, url, url.rpartition("/")[0], "import", outcome=Outcome.OPTED_OUT)],
            [Prediction(each, (Guess(PATHS[0], rng.choice([0.4, 0.6, 0.7])),), "m", False) for each in URLS],
        ][kind - 5]
        store.write([*corpus_changed(), *changes])


def lasting(row):
    return row | {"fetched_at": None, "predicted": [guess["path"] for guess in row["predicted"]]}


@pytest.fixture
def store(location):
    with open_store(location, create=True) as store:
        store.write([listing("http://elsewhere.test/", PATHS[1])])
        yield store


@pytest.fixture
def export(store, tmp_path):
    def export(**options):
        result = Corpus(store.location, {"SHIWAKE_WORKERS": 1}).export(file := tmp_path / "out.jsonl", **options)
        rows = [json.loads(line) for line in file.read_text().splitlines()]
        assert len(rows) == len({row["id"] for row in rows}) == result.exported + result.deleted
        return {row["id"]: row for row in rows}, result

    return export


def run(store, work):
    with RunRecord(store) as record:
        record.begin("recrawl", "token")
        work()


@pytest.mark.parametrize("seed", range(len(CHOICES)))
def test_an_old_export_and_its_delta_make_the_new_one(store, export, seed, monkeypatch):
    rng, options, copies, runs = random.Random(seed), CHOICES[seed], [], 0
    for url in URLS:
        put(store, url, rng.choice(TEXTS))
    for _ in range(5 if "://" in store.location else 25):
        # A large store is not compared after a small run.
        monkeypatch.setattr(change_log, "_SMALL_STORE", rng.choice([0, 2000]))
        for _ in range(rng.randrange(3)):
            run(store, lambda: [change(store, rng) for _ in range(3)])
            runs += 1
        for _ in range(rng.randrange(3)):
            change(store, rng)
        if rng.random() < 0.3:
            export(**rng.choice(CHOICES))
        merged = None
        if copies:
            old, since = rng.choice(copies)
            delta, _ = export(since=since, **options)
            merged = {key: lasting(row) for key, row in (old | delta).items() if not row.get("deleted")}
        new, result = export(**options)
        assert merged in (None, {key: lasting(row) for key, row in new.items()})
        assert export(since=result.as_of, **options)[0] == {}
        copies += [(new, result.as_of), (new, runs)]


@pytest.mark.parametrize("is_large", [False, True])
def test_a_delta_has_only_what_changed(store, export, monkeypatch, is_large):
    def first():
        for number, url in enumerate(URLS):
            put(store, url, f"Page number {number} is about kettles.")
        store.write([Prediction(URLS[0], (Guess(PATHS[0], 0.8),), "m", True)])

    def second():
        put(store, URLS[0], "Page number 0 is about kettles.", menu="Another menu")
        store.write([Prediction(URLS[0], (Guess(PATHS[0], 0.7),), "n", True)])
        put(store, URLS[1], "Now it is about teapots.")
        put(store, "http://s1.test/copy", "Page number 3 is about kettles.")
        store.write([*deletions([URLS[2]]), listing(URLS[6], PATHS[2])])

    if is_large:
        monkeypatch.setattr(change_log, "_SMALL_STORE", 0)
    run(store, first)
    if is_large:
        export()
    run(store, second)
    delta, result = export(since=1)
    assert [row["url"] for row in delta.values()] == [URLS[1], URLS[2], *URLS[6:]]
    assert delta[page_id(URLS[2])] == {"id": page_id(URLS[2]), "url": URLS[2], "deleted": True}
    assert (result.exported, result.deleted, result.left_out) == (4, 1, {"unchanged": 4, "duplicate": 1})
    assert export(since=2)[0] == {}
    assert export(since=0)[1].exported == export(since="2020/1/5")[1].exported == 8


def test_a_filtered_delta_names_no_page_that_the_filters_never_passed(store, export):
    with pytest.raises(KeyboardInterrupt), RunRecord(store) as record:
        record.begin("crawl", "token")
        for url, text in zip(URLS, TEXTS[:3], strict=False):
            put(store, url, text)
        raise KeyboardInterrupt
    assert len(export(language="ja,fr")[0]) == 1
    assert export(since=1)[0] == {}
    for number, url in enumerate(URLS[:3]):
        put(store, url, f"This is the English page number {number}.")
    delta, _ = export(since=1, language=["fr", "ja"])
    assert [(row["url"], row["deleted"]) for row in delta.values()] == [(URLS[2], True)]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.jsonl", {"since": 7}, "there is no run 7"),
        ("a.jsonl", {"since": "last week"}, "a run's number or a date"),
        ("a.jsonl", {"since": "2999-01-01"}, "in the future"),
        ("a.warc", {"since": 0}, "tombstones"),
        ("a", {"since": 0, "dataset": True}, "replaced whole"),
        ("a.csv", {"since": 0, "by_site": True}, "takes only"),
        ("a.warc", {"mask": True}, "whole responses"),
        ("a.jsonl", {"markdown": True, "main_text": False}, "gives the main text"),
    ],
)
def test_refusals(corpus, tmp_path, name, options, message):
    with pytest.raises(ShiwakeError, match=message):
        Corpus(corpus.location).export(tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_an_export_is_of_one_moment(store, export, monkeypatch):
    for number in range(250):
        put(store, f"http://s{number:03}.test/", f"Page number {number} is about kettles.")
    before, _ = export()
    compare = change_log.ChangeLog.compare

    def meanwhile(log, *arguments):
        for number, each in enumerate(compare(log, *arguments)):
            if number == 0:
                put(store, "http://s240.test/", "Page number 0 is about kettles.")
                put(store, "http://s250.test/", "A new page.")
                store.write([*deletions(["http://s241.test/"]), listing("http://s242.test/", PATHS[0])])
            yield each

    with monkeypatch.context() as patched:
        patched.setattr(change_log.ChangeLog, "compare", meanwhile)
        patched.setattr(change_log, "_BATCH", 10)
        during, result = export()
    assert during == before
    delta, _ = export(since=result.as_of)
    assert {row["url"][7:11]: "deleted" in row for row in delta.values()} == {
        "s240": True, "s241": True, "s242": False, "s250": False,
    }  # fmt: skip
