import re

import pytest

from classifiers.documents import Guess
from crawler.web import catalogue
from crawler.web.addresses import readable
from crawler.web.app import create_app
from crawler.web.guard import MOST_BODY_BYTES
from crawler.web.jobs import Job
from crawler.web.page import marked
from pipelines.corpus.standings import saved_standings, version_of
from pipelines.db.contract import Delete
from pipelines.db.notes import corpus_changed
from pipelines.db.tables import Prediction, Review, StandingsPart
from pipelines.remembered import options_for
from pipelines.stores.opening import open_store
from tests.support.shiwake import wait_until


def ready(client, path):
    wait_until(lambda: client.get(path).status_code != 202)
    return client.get(path)


def found(client, query):
    return int(re.search(r'"muted">(\d+) page', ready(client, f"/browse?{query}").text)[1])


def test_filters_and_search_narrow_the_list(client):
    queries = ("", "category=Food", "source=listed", "language=ja", "q=鉄道&category=Food", "q=telescopes", "q=the")
    assert [found(client, query) for query in queries] == [48, 16, 24, 16, 0, 16, 0]
    assert client.get("/browse?page=2").text.count('class="title"') == 23
    assert client.get("/browse?category=Nothing").status_code == 404
    assert client.get("/browse?score=high").status_code == 400


def test_the_catalogue_follows_the_store(client, trained):
    assert found(client, "source=reviewed") == 0
    with open_store(trained) as store:
        store.write([Review("http://site00.example/", (("New",),)), *corpus_changed()])
    wait_until(lambda: found(client, "source=reviewed"))
    assert found(client, "category=New") == 2


def test_an_empty_store_has_every_screen(location):
    with open_store(location, create=True) as store:
        client = create_app(location, options_for(store, {})).test_client()
    for path in ("/browse", "/", "/evaluation", "/unusual?q=bread", "/images?q=bread"):
        assert "card empty" in ready(client, path).text
    assert client.post("/api/classify", json={"text": "bread"}).status_code == 409


def test_evaluation_and_unusual_pages(client):
    client.post("/evaluation", data={"quick": "on"})
    wait_until(lambda: "Evaluating" not in client.get("/evaluation").text)
    assert "24 pages of 24 sites" in client.get("/evaluation").text
    assert "Compared 16 pages" in ready(client, "/unusual?q=bread").text


def test_remote_images_need_asking_for(client):
    plain, asked = ready(client, "/images?q=bread"), ready(client, "/images?q=bread&load=1")
    assert "<img" not in plain.text and "http:" not in plain.headers["Content-Security-Policy"]
    assert 'referrerpolicy="no-referrer"' in asked.text
    assert "<img" not in client.get("/images?q=bread&load=1", headers={"Sec-Fetch-Site": "cross-site"}).text


def test_the_api_classifies_and_refuses(client):
    answer = client.post("/api/classify", json={"html": "<p>telescope planet galaxy orbit comet nebula lunar meteor"})
    assert answer.json["predicted"][0]["path"] == ["Science", "Astronomy"]
    for body, code in (({}, 400), ({"text": 1}, 400), ({"text": "a" * MOST_BODY_BYTES}, 413)):
        refusal = client.post("/api/classify", json=body)
        assert (refusal.status_code, list(refusal.json)) == (code, ["error"])


@pytest.mark.parametrize("path", ["/evaluation", "/api/classify", "/review/train", "/static/app.css"])
def test_foreign_hosts_and_cross_site_writes_are_refused(client, path):
    assert client.get(path, headers={"Host": "other.example"}).status_code == 403
    for headers in ({"Origin": "http://localhost:1"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}):
        assert client.post(path, headers=headers).status_code == 403


def test_a_prediction_that_disagrees_is_found(client, trained):
    key = "http://site00.example/"
    with open_store(trained) as store:
        store.write([Prediction(key, (Guess(("Science", "Astronomy"), 0.9),), "m", False), *corpus_changed()])
        store.write([Prediction("http://site01.example/", (Guess(("Food",), 0.9),), "m", False)])
    assert found(client, "disagrees=1") == found(client, "category=Food&predicted=Science") == 1
    assert [page["url"] for page in client.get("/api/pages?disagrees=1").json["pages"]] == [key]


def test_a_large_store_is_browsed_from_what_was_saved(app, trained, monkeypatch):
    monkeypatch.setattr(catalogue, "_QUICKLY_READ", 10)
    with open_store(trained) as store:
        saved = saved_standings(store)
        assert saved.version == version_of(store) and len(saved.keys) == 48
        for change, offered in (([Review(saved.keys[0], ())], 48), ([Delete(StandingsPart, {})], 9)):
            store.write(change)
            built = catalogue.build_catalogue(store, job := Job(version_of(store)))
            assert (len(job.result.keys), len(built.keys), len(saved_standings(store).keys)) == (offered, 47, 47)


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("http://xn--wgv71a119e.jp/%E8%8C%B6?q=%E4%BA%AC%20%2F", "http://日本語.jp/茶?q=京%20%2F"),
        ("http://xn--80ak6aa92e.com/%92%83/%E2%80%AE", "http://xn--80ak6aa92e.com/%92%83/%E2%80%AE"),
    ],
)
def test_an_address_is_readable_but_cannot_pass_for_another(url, shown):
    assert readable(url) == shown


def test_only_whole_words_are_marked():
    assert marked("Arts in part, 鉄道の", ["art", "arts", "鉄道"])[1::2] == ["Arts", "鉄道"]
