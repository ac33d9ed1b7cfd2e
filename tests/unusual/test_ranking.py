import json
import random

import pytest

from classifiers.errors import ShiwakeError
from pipelines.corpus.offline_analysis import rows_of
from pipelines.db.connecting import IN_MEMORY
from pipelines.formats.incoming import IncomingPage
from pipelines.options import Options
from pipelines.search.index import SearchIndex
from pipelines.stores.opening import open_store
from pipelines.unusual.given import GivenPage
from pipelines.unusual.query import METHODS, Query
from pipelines.unusual.ranking import find_unusual

FORTS = ["tower", "moat", "siege", "knight", "wall", "gate", "baron", "archer", "dungeon", "rampart"]
BAKING = ["pastries", "butter", "oven", "flour", "sugar", "icing", "cherries", "sponge", "cream", "dough"]
ODD, EMPTY = "http://odd.example/", "http://empty.example/"


def text(words, seed):
    return " ".join(random.Random(seed).choices(words, k=80))


TEXTS = {
    **{f"http://fort{n}.example/": f"castle castle castle {text(FORTS, n)}" for n in range(12)},
    **{f"http://baker{n}.example/": text(BAKING, n) for n in range(12)},
    ODD: f"castle {text(BAKING, 99)}",
    EMPTY: "castle zebra quartz",
}


def incoming(url, body):
    return IncomingPage(url, url, (("Content-Type", "text/plain; charset=utf-8"),), body.encode())


@pytest.fixture
def index_of():
    with open_store(IN_MEMORY, create=True) as store:

        def build(texts):
            for rows in rows_of(Options(), [incoming(*each) for each in texts.items()]):
                store.write(rows)
            return SearchIndex(store, Options())

        yield build


@pytest.fixture
def index(index_of):
    return index_of(TEXTS)


@pytest.mark.parametrize("method", METHODS)
def test_the_odd_page_comes_first_and_the_near_empty_last(index, method):
    first, *middle, last = find_unusual(index, Query("castles", method=method)).pages
    assert (first.url, first.unusual) == (ODD, True)
    assert {"pastries", "cherries"} <= set(first.terms)
    assert all(row.score < first.score and not row.unusual for row in middle)
    assert (last.url, last.score, last.near_empty) == (EMPTY, 0, True)


@pytest.mark.parametrize("method", METHODS)
def test_a_given_page(index, method):
    def score(words):
        page = GivenPage.read(index, incoming("http://new.example/", f"castle castle castle {text(words, 50)}"))
        (row,) = find_unusual(index, Query("castle", method=method), page=page).pages
        return row.score

    assert score(BAKING) > score(FORTS)


def test_repeating_the_keyword_does_not_hide_a_strange_page(index_of):
    rare = " ".join(f"zo{first}{second}k" for first in "bdfgklmnp" for second in "aiou")
    index = index_of(TEXTS | {ODD: f"{'castle ' * 20} moat tower {rare}"})
    first = find_unusual(index, Query("castle")).pages[0]
    assert (first.url, first.unusual) == (ODD, True)


def test_a_topic_may_be_the_whole_store(index_of):
    index = index_of({url: body for url, body in TEXTS.items() if "castle" in body})
    assert [row.url for row in find_unusual(index, Query("castle")).pages if row.unusual] == [ODD]


def test_a_compound_is_one_term(index_of):
    words = ["車輪", "座面", "介助", "軽量", "段差", "病院", "散歩", "価格"]
    texts = {f"http://w{n}.example/": "車椅子の" + text(words, n).replace(" ", "と") for n in range(6)}
    index = index_of(texts | {ODD: "車椅子の" + "自動意思伝達装置を使う。" * 9 + text(words, 9).replace(" ", "と")})
    first = find_unusual(index, Query("車椅子", method="document-frequency")).pages[0]
    assert (first.url, first.terms[0]) == (ODD, "自動意思伝達装置")
    assert "伝達" not in first.terms


def test_sampling_and_quotes_are_mentioned(index):
    ranking = find_unusual(index, Query('"castle"', max_pages=6))
    assert (ranking.hits, ranking.compared, len(ranking.pages)) == (14, 6, 6)
    assert "quotes" in ranking.notes[0]
    assert "6 of 14" in ranking.notes[1]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"keyword": "unicorn"}, "no pages"),
        ({"keyword": "castle butter"}, "too few"),
        ({"keyword": "castle OR moat"}, "no OR"),
        ({"category": "Forts"}, "no category"),
        ({}, "name the topic"),
        ({"keyword": "castle", "threshold": float("nan")}, "between"),
        ({"keyword": "castle", "index_terms": 0}, "at least 1"),
    ],
)
def test_refusals(index, query, message):
    with pytest.raises(ShiwakeError, match=message):
        find_unusual(index, Query(**query))


def test_a_remote_source_is_asked_few_questions_in_words(index):
    asked, told = [], []

    class Counts:
        def size(self):
            return 1_000_000

        def count(self, words):
            asked.append(words)
            return 1000 if len(words) == 1 else 50

    query = Query("castles", ask_pages=1)
    (row,) = find_unusual(index, query, counts=Counts(), progress=lambda *step: told.append(step)).pages
    assert (row.url, row.score, row.unusual) == (ODD, 0.95, True)
    assert ["castles", "pastries"] in asked
    assert len(asked) < told[0][1] <= 42


@pytest.mark.usefixtures("on_each_store")
def test_the_command(shiwake):
    rows = [
        {"url": url, "text": body, "labels": [["Food"] if "baker" in url else ["History", "Forts"]]}
        for url, body in TEXTS.items()
    ]
    (shiwake.folder / "pages.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    (shiwake.folder / "cake.txt").write_text(text(BAKING, 70))
    shiwake.run("import", "pages.jsonl")
    found = [json.loads(line) for line in shiwake.run("unusual", "--category", "history", "--json").stdout.splitlines()]
    assert (len(found), found[0]["url"], found[0]["unusual"]) == (14, ODD, True)
    judged = shiwake.run("unusual", "castle", "--page", "cake.txt")
    assert judged.stdout.split()[1:3] == ["unusual", "cake.txt"]
    assert "not itself a hit" in judged.stderr
