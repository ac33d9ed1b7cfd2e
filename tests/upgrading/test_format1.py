"""Stores that release 0.1.0 made."""

import sqlite3
from contextlib import closing

import pytest
from msgspec.structs import replace

from crawler.api import Corpus
from crawler.freshness.history import events_since
from pipelines.corpus.selection import Selection
from pipelines.db.connecting import connect
from pipelines.db.contract import StoreError
from pipelines.db.notes import FORMAT
from pipelines.db.page_rows import deletions
from pipelines.db.tables import FORMAT_VERSION, Blocked, Listing, Note, Page, Prediction, Review
from pipelines.formats.incoming import IncomingPage
from pipelines.labeller import Labeller
from pipelines.stores.opening import open_store
from pipelines.text.extract import extract_html
from pipelines.upgrading import pages, steps
from pipelines.upgrading.edited import as_scrubbed
from tests.support.exports import export_records
from tests.support.format1 import SCRUBBER, SCRUBBING, article, restore, serve


def main_text(subject, number):
    return f"All about {subject}\n{article(subject, number)}\nif hot:\n    wait()\nSize\t{number}"


def scrubbed(html, text):
    url = "http://tea.test/"
    given = IncomingPage("", url, (("Content-Type", "text/html"),), html.encode())
    return as_scrubbed(extract_html(html, url, {}), Page(url, url, "tea.test", "", text, "en", ""), given)


def edits(shiwake):
    with shiwake.store() as store:
        return [event.url for event in events_since(store, None) if event.kind == "edited"]


def check_model(store):
    labeller = Labeller(store)
    assert [labeller.held_out_for(page) is not None for page in store.find(Page, {})] == [True] * 6
    assert store.tally(Prediction, {}, ("model",)) == {(labeller.card.id,): 6}


def test_it_opens_with_main_text_and_its_model_and_only_real_edits_follow(web, shiwake, location):
    _, tree = serve(web)
    restore("crawled", location, web.port)
    shiwake.use(location)
    assert "Upgrading" in shiwake.run("status").stderr
    records = shiwake.export()
    for subject, sites in tree.items():
        for number, site in enumerate(sites):
            record = records[site.url()]
            assert (record["text"], record["labels"]) == (main_text(subject, number), [[subject]])
            assert (record["headline"], record["published"]) == (f"All about {subject}", "2024-05-06")
    assert web.hits == []
    with shiwake.store() as store:
        check_model(store)
        page = store.find(Page, {})[0]
        assert page.text[page.images[0].at :].startswith("\nif hot:")

    edited, new_menu, _ = tree["Tea"]
    edited["/"], new_menu["/"] = edited["/"].replace("note", "fact"), new_menu["/"].replace("Home", "Start")
    assert "Upgrading" not in shiwake.run("recrawl", "--all", DOWNLOAD_DELAY=0).stderr
    assert edits(shiwake) == [edited.url()]


def test_a_delta_follows_an_export_by_the_earlier_release(location, tmp_path):
    restore("crawled", location, 18000)
    with open_store(location) as store:
        gone = store.find(Page, {})[0]
        store.write(deletions([gone.key]))
    result = Corpus(location).export(tmp_path / "delta.jsonl", since=1)
    assert (result.exported, result.deleted) == (5, 1)
    assert f'"url":"{gone.url}","deleted":true' in (tmp_path / "delta.jsonl").read_text()


def test_what_a_pipeline_removed_stays_out(web, shiwake):
    _, tree = serve(web)
    restore("scrubbed", shiwake.location, web.port)
    records = shiwake.export()
    assert "aiko" not in str(records) + str(shiwake.export("--no-main-text"))
    for number, site in enumerate(tree["Tea"]):
        assert records[site.url()]["text"].split() == main_text("Tea", number).split()
        assert records[site.url()]["headline"] == "All about Tea"
    (shiwake.folder / "mine.py").write_text(SCRUBBER)
    shiwake.run("recrawl", "--all", DOWNLOAD_DELAY=0, **SCRUBBING)
    assert edits(shiwake) == [] and len(tree["Tea"][1].pages) == 1


def test_a_scrubbed_page_gets_no_field_that_its_pipeline_never_saw():
    html = """<meta name=license content="Ask aiko@example.org"><meta name=date content=2024-05-06>
        <meta name=author content=Aiko><h1>Tea</h1><p>By Aiko, 6 May 2024"""
    assert scrubbed(html, "Tea\nBy Aiko, 6 May 2024").fields.keys() == {"headline", "author", "published"}
    assert scrubbed(html.partition("<p>")[0], "Tea").fields == {"headline": "Tea"}


def test_a_long_scrubbed_page_keeps_its_main_text():
    posts = [f"{article('Tea', number)} Mail me{number}@example.org" for number in range(1000)]
    html = "".join(f"<p>{post}<nav>Reply</nav>" for post in posts)
    said = [post.rpartition(" ")[0] if number % 7 else post for number, post in enumerate(posts)]
    lines = scrubbed(html, "\n".join(f"{post}\nReply" for post in said)).main_text.split("\n")
    assert lines == said


def test_an_upgrade_that_is_cut_short_at_every_write_still_ends(location, monkeypatch):
    class Cut(Exception):
        pass

    def cut_after(count):
        writes = iter(range(count))

        def before_write():
            if next(writes, None) is None:
                raise Cut

        return before_write

    monkeypatch.setattr(pages, "_BATCH", 4)
    # In this process, since starting workers for each attempt would take most of the time.
    monkeypatch.setattr(
        pages,
        "map_batches",
        lambda job, options, all_: (list(zip(each, job(options, each), strict=True)) for each in all_),
    )
    restore("crawled", location, 12345)
    allowed = [count for count in range(8) for _ in range(6)]
    for cuts, count in enumerate(allowed):
        with connect(location) as store:
            store.before_write = cut_after(count)
            try:
                steps.upgrade(store)
            except Cut:
                continue
        assert cuts > 3
        break
    with open_store(location) as store:
        assert FORMAT.read(store) == FORMAT_VERSION
        texts = {record["text"] for record in export_records(store, Selection())}
        assert texts == {main_text(subject, number) for subject in ("Tea", "Stars") for number in range(3)}
        check_model(store)


def test_a_page_that_cannot_be_read_again_keeps_its_text(shiwake):
    restore("crawled", shiwake.location, 12345)
    broken = "http://tea0.localhost:12345/"
    with closing(sqlite3.connect(shiwake.location)) as db, db:
        db.execute("UPDATE responses SET body = x'00' WHERE key = ?", [broken])
    assert [url for url, record in shiwake.export().items() if "Home" in record["text"]] == [broken]


def test_a_store_that_is_being_crawled_is_left_alone(shiwake, monkeypatch):
    def heartbeat(_):
        with connect(shiwake.location) as store:
            store.write([Note("lease", "second beat")])

    restore("crawled", shiwake.location, 12345)
    with connect(shiwake.location) as store:
        store.write([Note("lease", "first beat")])
        monkeypatch.setattr(steps.time, "sleep", heartbeat)
        with pytest.raises(StoreError, match="a crawl is using it"):
            open_store(shiwake.location)
        assert FORMAT.read(store) == 1


def test_names_get_one_spelling_and_a_list_of_hosts_is_parted(web, location):
    _, tree = serve(web)
    restore("crawled", location, web.port)
    with connect(location) as store:
        store.reshape(Listing, "listings", {"edition": "generation"})
        for listing, name in zip(store.find(Listing, {}), ["ｽﾎﾟｰﾂ", "スポーツ", "Tea"] * 2, strict=True):
            store.write([replace(listing, path=(name,))])
        reviewed, blocked, _ = tree["Tea"]
        store.write([Review(reviewed.url(), (("ｽﾎﾟｰﾂ",), ("スポーツ",))), Blocked(f"{blocked.host},two.example")])
    with open_store(location) as store:
        assert {each.path for each in store.find(Listing, {})} == {("スポーツ",), ("Tea",)}
        assert store.count(Listing, {}) == 6 and store.one(Review, reviewed.url()).paths == (("スポーツ",),)
        assert {each.key for each in store.find(Blocked, {})} == {blocked.host, "two.example"}
        assert store.count(Page, {}) == 5 and Labeller(store).model.categories == (("Tea",), ("スポーツ",))
