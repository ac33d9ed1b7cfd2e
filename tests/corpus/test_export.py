import pytest

from tests.support.sample import sample_directory
from tests.support.shiwake import Shiwake
from tests.support.web import Web, page


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    web, shiwake = Web(), Shiwake(tmp_path_factory.mktemp("export"))
    directory = sample_directory(web)
    first = web.site("s0-0")
    first["/more.html"] = page("More on the teapot", "/empty", "/copy", web.site("other", {"/": page("comet")}).url())
    first["/empty"], first["/copy"] = "<title>Nothing</title>", first["/"]
    shiwake.crawl(directory)
    web.close()
    return shiwake, web


def test_a_record(crawled):
    shiwake, web = crawled
    record = shiwake.export()[web.site("s1-0").url()]
    assert record["fetched_at"].endswith("Z") and record["text"].startswith(record["title"])
    assert record["predicted"][0]["path"] == ["Food", "麺"] and 0 < record["predicted"][0]["score"] <= 1
    expected = {"site": "s1-0.localhost", "language": "ja", "depth": 0, "labels": [["Food", "麺"]]}
    assert record.items() >= {**expected, "label_source": "listed", "provisional": False}.items()


def test_all_adds_the_empty_and_the_duplicate(crawled):
    shiwake, web = crawled
    default, everything = shiwake.export(), shiwake.export("--all")
    added = {url: everything[url]["left_out"] for url in everything.keys() - default.keys()}
    assert added == {web.site("s0-0").url("/empty"): "empty", web.site("s0-0").url("/copy"): "duplicate"}


@pytest.mark.parametrize(
    ("arguments", "count", "holds"),
    [
        (["--category", "science"], 16, lambda row: row["labels"][0][0] == "Science"),
        (["--category", "Food/Tea", "--category", "Science/火山"], 16, lambda row: row["labels"][0][1] != "麺"),
        (["--source", "listed", "--language", "JA"], 8, lambda row: row["depth"] == 0 and row["language"] == "ja"),
        (["--source", "none"], 1, lambda row: row["labels"] == [] and row["label_source"] is None),
        (["--predicted", "Food/麺", "--min-score", "0.5"], 8, lambda row: row["predicted"][0]["score"] >= 0.5),
    ],
)
def test_filters(crawled, arguments, count, holds):
    rows = crawled[0].export(*arguments).values()
    assert len(rows) == count and all(map(holds, rows))


def test_min_score_divides_the_pages(crawled):
    scores = sorted(row["predicted"][0]["score"] for row in crawled[0].export().values())
    assert len(crawled[0].export("--min-score", scores[16])) == sum(score >= scores[16] for score in scores) < 33


def test_vectors(crawled):
    shiwake, web = crawled
    vector = shiwake.export("--vectors")[web.site("other").url()]["vector"]
    assert vector == {"terms": ["comet"], "counts": [2], "weights": [5.0]}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["out", "--category", "Fod"], "did you mean Food?"),
        (["out", "--source", "guessed"], "no label source"),
        (["out", "--min-score", "90"], "from 0 to 1"),
        (["out", "--split", "dev"], "no split"),
        (["out", "--dataset", "--format", "warc"], "no format 'warc' for this export"),
        (["out", "--al"], "--al"),
        (["no/folder/out"], "cannot write"),
        (["shiwake.db"], "will not be overwritten"),
    ],
)
def test_refusals(crawled, arguments, message):
    assert message in crawled[0].refuses("export", *arguments)
    assert not (crawled[0].folder / "out").exists()


def test_train_and_label_offline_give_what_the_crawl_gave(crawled):
    before = crawled[0].export()
    assert "16 listed pages in 4 categories" in crawled[0].run("train").stderr
    crawled[0].run("label")
    assert crawled[0].export() == before
