import gzip
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.db.tables import TABLES
from pipelines.formats.incoming import IncomingPage, Problem
from pipelines.formats.page_lines import read_page_lines
from tests.support.sample import write_rows
from tests.support.web import page

ROW = {"url": "http://a.test/", "text": "tea", "labels": [["Food", "Tea"]], "fetched_at": "2026-01-31T09:00:00Z"}


def read(data):
    return list(read_page_lines(io.BytesIO(data), "f"))


def line(**changes):
    return json.dumps({**ROW, **changes}).encode()


@pytest.mark.parametrize(
    "data",
    [
        b"\xef\xbb\xbf" + line() + b"\r\n\r\n",
        line().replace(b'"url"', b'"URL"'),
        line(labels="Food / Tea", title=float("nan"), fold=3),
        line(labels=[[" Food", "Tea", ""], ["Food", "Tea"]], label_source="Listed"),
        line(labels=["Food/Tea"]),
        line(fetched_at="2026/1/31 18:00+09:00"),
        line(fetched_at=1769850000000),
    ],
)
def test_spellings_of_one_row(data):
    assert read(data) == read(line())


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (line(url="a.test"), "whole http"),
        (line(text=None), '"html" or "text"'),
        (line(labels=["Food", "Tea"]), "list of paths"),
        (line(fetched_at="01/02/2026"), "01/02/2026"),
        (line(label_source="predicted"), "label_source"),
        (line()[:-5], "not JSON"),
        (b'{"a":' * 100_000, "recursion"),
        ('{"text": "茶"}'.encode("cp932"), "not UTF-8"),
        (line().decode().encode("utf-16"), "UTF-16"),
        (json.dumps([ROW], indent=1).encode(), "one JSON document"),
    ],
    ids=range(10),
)
def test_problems_name_their_cause(data, message):
    (problem,) = read(data)
    assert message in problem.message


VALUES = st.recursive(st.none() | st.booleans() | st.floats() | st.integers() | st.text(), st.lists, max_leaves=5)


@given(st.dictionaries(st.sampled_from([*ROW, "html", "title", "site", "depth", "language", "label_source"]), VALUES))
def test_any_row_is_a_page_or_a_problem(changes):
    (record,) = read(line(**changes))
    assert isinstance(record, IncomingPage | Problem)


def everything_in(shiwake):
    with shiwake.store() as store:
        return [store.find(table, {}, ("key",)) for table in TABLES]


@pytest.mark.usefixtures("on_each_store")
def test_links_give_depth_and_inheritance_and_twice_is_once(shiwake):
    rows = [
        {"url": "http://a.test/deep", "html": page("deep")},
        {"url": "http://a.test/in", "html": page("inner", "/deep", "http://b.test/")},
        {"url": "http://a.test/", "html": page("home", "/in"), "labels": [["A"]]},
        {"url": "http://a.test/", "html": page("home", "/in"), "labels": [["B"]]},
        {"url": "http://a.test/other", "text": "by another author", "site": "author"},
        {"url": "http://b.test/", "text": "checked", "labels": [["C"]], "label_source": "reviewed"},
        {"url": "http://c.test/", "html": page("private", head='<meta name="robots" content="noai">')},
    ]
    assert "5 new" in shiwake.run("import", write_rows(shiwake, rows)).stderr
    found = {url: (row["depth"], row["label_source"], row["labels"]) for url, row in shiwake.export("--all").items()}
    assert found == {
        "http://a.test/": (0, "listed", [["A"], ["B"]]),
        "http://a.test/in": (1, "inherited", [["A"], ["B"]]),
        "http://a.test/deep": (2, "inherited", [["A"], ["B"]]),
        "http://a.test/other": (None, None, []),
        "http://b.test/": (2, "reviewed", [["C"]]),
    }
    before = everything_in(shiwake)
    shiwake.run("import", "rows.jsonl")
    assert everything_in(shiwake) == before
    shiwake.run("import", write_rows(shiwake, [{**rows[2], "labels": [["Z"]]}]))
    assert shiwake.export()["http://a.test/in"]["labels"] == [["Z"]]


def test_bad_rows_and_a_cut_file_lose_nothing_else(shiwake):
    (shiwake.folder / "a.jsonl").write_bytes(line() + b"\n{oops\n" + line(url="http://b.test/", text="\ud800 x\0"))
    (shiwake.folder / "b.jsonl.gz").write_bytes(gzip.compress(line(url="http://c.test/", text="c") + b"\n")[:-4])
    said = shiwake.run("import", "a.jsonl", "b.jsonl.gz", code=1).stderr
    assert "a.jsonl, line 2: not JSON" in said and "cannot read b.jsonl.gz" in said
    assert len(shiwake.export()) == 3
    assert "missing.jsonl" in shiwake.refuses("import", "a.jsonl", "missing.jsonl")
