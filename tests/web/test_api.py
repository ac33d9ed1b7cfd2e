import json

import pytest
from jsonschema import Draft202012Validator

from crawler.api import Corpus
from crawler.freshness.history import begin_run, event
from crawler.web import searches
from pipelines.search.finding import Hits, find_pages
from pipelines.stores.opening import open_store

URL = "http://site00.example/"


def every(client, address, name):
    found = []
    while address:
        answer = client.get(address).json
        found, address = found + answer[name], answer["next"]
    return found


@pytest.mark.parametrize(
    ("query", "filters"),
    [
        ("", {}),
        ("category=Food&category=science&source=listed", {"category": ["Food", "Science"], "source": "listed"}),
        ("language=ja&min_score=0.5&q=", {"language": "ja", "min_score": 0.5}),
    ],
)
def test_pages_are_the_exports_records(client, trained, query, filters):
    wanted = json.loads(json.dumps(list(Corpus(trained).pages(**filters))))
    assert wanted and every(client, f"/api/pages?limit=7&{query}", "pages") == wanted


def test_one_page_and_one_site(client):
    both = every(client, "/api/pages?site=site00.example&limit=1", "pages")
    assert [page["url"] for page in both] == [URL, f"{URL}more.html"]
    assert client.get("/api/page?url=HTTP://SITE00.example").json == both[0]


@pytest.mark.parametrize("is_slow", [False, True])
def test_a_search_gives_every_hit_once_and_the_best_first(client, monkeypatch, is_slow):
    def slowly(store, words, seconds=None):
        keys = find_pages(store, words).keys
        return Hits(keys[:12:2], False) if seconds else Hits(keys, True)

    if is_slow:
        monkeypatch.setattr(searches, "find_pages", slowly)
    pages = every(client, "/api/pages?q=comet&limit=5", "pages")
    assert len({page["url"] for page in pages}) == len(pages) == 16 and "comet" in pages[0]["title"]
    assert 'muted">16 pages' in client.get("/browse?q=comet").text


def test_reviewing_each_hit_skips_none(client):
    address, seen = "/api/pages?q=comet&source=inherited&limit=3", []
    while address:
        answer = client.get(address).json
        for page in answer["pages"]:
            seen.append(client.post("/api/reviews", json={"url": page["url"], "labels": ["Food"]}).json["url"])
        address = answer["next"]
    assert len(set(seen)) == 8


def test_a_review_overwrites_and_invents_nothing_unasked(client):
    def post(**body):
        return client.post("/api/reviews", json={"url": URL, **body})

    typo = post(labels=["Science/Astornomy"])
    assert typo.status_code == 400 and "Did you mean Science › Astronomy" in typo.json["error"]
    saved = post(labels=["science › astronomy"]).json
    assert (saved["labels"], saved["label_source"]) == ([["Science", "Astronomy"]], "reviewed")
    stale = post(junk=True)
    assert (stale.status_code, stale.json["current"]) == (409, saved["labels"])
    assert post(junk=True, replaces=saved["labels"]).json["left_out"] == "marked as junk"
    assert post(labels=[["New"]], create=True, replaces=[]).json["labels"] == [["New"]]
    assert post().status_code == 400 and post(url="http://no.example/", junk=True).status_code == 404


@pytest.mark.parametrize(
    ("address", "code", "cause"),
    [
        ("pages?limit=0", 400, "limit"),
        ("pages?limit=1&limit=2", 400, "limit"),
        ("pages?langauge=ja", 400, "langauge"),
        ("pages?category=Fod", 400, "did you mean Food"),
        ("pages?q=a+OR+b", 400, "no OR"),
        ("pages?min_score=2", 400, "min_score must"),
        ("pages?q=comet&after=gone", 409, "search again"),
        ("page", 400, "url"),
        ("page?url=http://no.example/", 404, "no such page"),
        ("changes?since=9", 400, "no run 9"),
        ("nothing", 404, "not found"),
    ],
)
def test_a_refusal_names_its_cause(client, address, code, cause):
    answer = client.get(f"/api/{address}")
    assert answer.status_code == code and cause in answer.json["error"]


def test_every_answer_is_as_described(client, trained):
    with open_store(trained) as store:
        for _ in range(3):
            store.write([event(begin_run(store, "recrawl"), "edited", URL)])
    description, answers = client.get("/api/openapi.json").json, {}
    bodies = {"/api/classify": {"text": "comet telescope"}, "/api/reviews": {"url": URL, "junk": True}}
    for path, methods in sorted(description["paths"].items(), key=lambda each: "post" in each[1]):
        ((method, operation),) = methods.items()
        asked = (
            {"json": bodies[path]}
            if method == "post"
            else {"query_string": {"url": URL} if path == "/api/page" else {}}
        )
        answers[path[5:]] = answer = client.open(path, method=method.upper(), **asked).json
        schema = operation["responses"]["200"]["content"]["application/json"]["schema"]
        Draft202012Validator(schema | {"components": description["components"]}).validate(answer)
        assert "error" not in answer and path in client.get("/api").text
    assert answers["status"]["outcomes"] == {"stored": 48}
    assert answers["categories"]["categories"][0] == {"path": ["Food"], "pages": 16, "accuracy": 1.0}
    assert [run["run"] for run in every(client, "/api/runs?limit=2", "runs")] == [3, 2, 1]
    assert [each["run"] for each in every(client, "/api/changes?since=1&limit=1", "changes")] == [2, 3]
    assert len(every(client, "/api/sites?limit=10", "sites")) == 24
    assert answers["sites"]["sites"][0].items() >= {"input": URL, "category": ["Food", "Baking"]}.items()
