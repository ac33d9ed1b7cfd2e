import csv
import gzip
import json

import pytest

from crawler.api import Corpus
from tests.support.sample import sample_rows

CC_BY = "https://creativecommons.org/licenses/by/4.0/"
ENGLISH = (
    "The leaves are picked in May and steamed on the same day, so that they keep their colour. Workers then roll "
    "them by hand for several hours on a warm table, until each is as thin as a needle. After drying, the tea rests in "
    "a cold room through the summer, and it is sold when the first frost has come."
)
JAPANESE = (
    "茶葉は五月に摘まれ、色を保つためにその日のうちに蒸されます。職人は温かい台の上で何時間もかけて手で揉み、針のように"
    "細く仕上げます。乾かした後は夏の間冷たい蔵で寝かせ、初霜が降りる頃に売り出します。"
)
CONTACT = (
    "<title>Ask kiln@pots.example.jp</title><main><h1>Kilns</h1><p>Version 2.10.3 costs $1,299.00 from 2024-05-06."
    "<ul><li>TEL 03-1234-5678<li>Our server is at IP 93.184.216.34</ul><table><tr><th>Glaze<th>色<tr><td>Ash<td>緑"
    "</table><pre>fire(\n    cone=10)</pre><p>See <a href=/more>more about kilns</a>.</main>"
)
LINKS = "".join(f"<p><a href=/{word}>{word} and the others</a>" for word in dict.fromkeys(ENGLISH.split()))
ROWS = [
    {"url": "http://contact.test/", "html": CONTACT, "author": "kiln@pots.example.jp", "labels": "Arts"},
    {"url": "http://en.test/", "text": ENGLISH, "license": CC_BY},
    {"url": "http://ja.test/", "text": JAPANESE, "license": CC_BY.replace("by", "by-nc")},
    {"url": "http://links.test/", "html": LINKS},
    {"url": "http://noise.test/", "text": " ".join(str(number**5) for number in range(60))},
    {"url": "http://spam.test/", "text": "激安の腕時計をお探しなら当店へどうぞ" * 30},
]


def lines(path):
    return [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]


def new_corpus(folder, name, rows):
    (file := folder / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    (corpus := Corpus(folder / f"{name}.db", {"SHIWAKE_WORKERS": 1})).import_files(file)
    return corpus


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    return new_corpus(tmp_path_factory.mktemp("pages"), "pages", ROWS)


def test_the_card_counts_what_each_filter_dropped(pages, tmp_path):
    assert [page["site"] for page in pages.pages(quality=True)] == ["en.test", "ja.test"]
    assert [page["site"] for page in pages.pages(license=True)] == ["en.test"]
    result = pages.export(tmp_path / "set", dataset=True, quality=True)
    assert result.left_out == {"too short": 1, "mostly links": 1, "of uncertain language": 1, "repetitive": 1}
    card = (tmp_path / "set/README.md").read_text()
    assert all(f"| {reason} | 1 | `--quality`" in card for reason in result.left_out)


def test_a_data_set_is_masked_unless_told_otherwise(pages, tmp_path):
    def written(name, **options):
        result = pages.export(tmp_path / name, format="jsonl", vectors=True, category="Arts", **options)
        files = (tmp_path / name).glob("data/*") if options.get("dataset") else [tmp_path / name]
        return result.masked, next(page for file in files for page in lines(file))

    for counts, page in (written("a", dataset=True), written("b.gz", mask=True, markdown=True)):
        assert counts == {"email": 2, "phone": 1, "ip": 1}
        assert (page["title"], page["author"]) == ("Ask {EMAIL}", "{EMAIL}")
        assert "TEL {PHONE}" in page["text"] and "Version 2.10.3 costs $1,299.00 from 2024-05-06." in page["text"]
        assert "pot" not in page["vector"]["terms"] and "glaze" in page["vector"]["terms"]
    assert "| email | 2 |" in (tmp_path / "a/README.md").read_text()
    for counts, page in (written("c.gz"), written("d", dataset=True, mask=False)):
        assert not counts and "03-1234-5678" in page["text"] and "pot" in page["vector"]["terms"]
    assert "Nothing was masked" in (tmp_path / "d/README.md").read_text()


def test_rows_by_site_are_masked_too(tmp_path):
    corpus = new_corpus(
        tmp_path, "a", [{"url": "http://a.test/?to=me@pots.example.jp", "text": ENGLISH, "labels": "A"}]
    )
    corpus.export(tmp_path / "sites.csv", by_site=True, mask=True)
    (row,) = csv.DictReader((tmp_path / "sites.csv").read_text("utf-8-sig").splitlines())
    assert row["site"] == "a.test" and "pots" not in str(row)


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet"])
def test_markdown_and_signals_import_back(pages, tmp_path, name):
    pages.export(tmp_path / name, markdown=True)
    (again := Corpus(tmp_path / "again.db", {"SHIWAKE_WORKERS": 1})).import_files(tmp_path / name)
    written = list(again.pages(markdown=True))
    assert written == list(pages.pages(markdown=True)) and list(again.pages()) == list(pages.pages())
    assert written[0]["text_kind"] == "markdown" and written[3]["quality"]["link_share"] == 1
    for part in ("# Kilns\n", "\n- TEL", "| Ash | 緑 |", "```\nfire(\n    cone=10)\n```"):
        assert part in written[0]["text"]


def test_a_delta_keeps_another_store_in_step(tmp_path):
    corpus = new_corpus(tmp_path, "a", ROWS[:3])
    gone = {"url": ROWS[0]["url"], "deleted": True}
    (delta := tmp_path / "delta.jsonl").write_text(f"{json.dumps(gone)}\n{json.dumps(ROWS[3])}\n")
    assert sum(corpus.import_files(delta).passed_over.values()) == 1 and len(list(corpus.pages())) == 4
    assert corpus.import_files(delta, replace=True).pages["removed"] == 1
    assert [page["url"] for page in corpus.pages()] == [row["url"] for row in ROWS[1:4]]


def test_a_delta_takes_away_an_imported_label_only_with_replace(tmp_path):
    corpus = new_corpus(tmp_path, "a", [ROWS[1] | {"labels": "Food"}])
    (delta := tmp_path / "delta.jsonl").write_text(json.dumps(ROWS[1] | {"labels": [], "label_source": None}))
    for replace, labels in ((False, [["Food"]]), (True, [])):
        corpus.import_files(delta, replace=replace)
        assert next(corpus.pages())["labels"] == labels


def test_the_card_knows_whether_the_predictions_are_current(tmp_path):
    def is_stale():
        corpus.export(tmp_path / "set", dataset=True)
        return "has changed since" in (tmp_path / "set/README.md").read_text()

    corpus = new_corpus(tmp_path, "a", sample_rows())
    for _ in range(2):
        corpus.train("bayes", label=False)
        assert is_stale()
        corpus.label()
        assert not is_stale()
    new_corpus(tmp_path, "a", ROWS[:1])
    assert is_stale()
    corpus.label()
    assert not is_stale()
