import json
import logging
import sqlite3
import subprocess
import sys
from dataclasses import replace

import pytest

from crawler.api import Corpus, PageRecord, ShiwakeError
from crawler.operations import labelling
from tests.support.format1 import restore
from tests.support.shiwake import ROOT

TEA, STARS = "matcha in a teapot, and a kettle", "a comet in orbit, seen by telescope"


def test_from_import_to_export(location, rows, tmp_path, run, capfd, caplog, monkeypatch):
    monkeypatch.setattr(labelling, "_WORTH_A_PROCESS", 0)
    caplog.set_level(logging.INFO, "shiwake")

    def work():
        with Corpus(location) as corpus:
            assert corpus.import_files(rows).pages["new"] == 24
            trained = corpus.train()
            assert (trained.classifier, trained.examples, trained.labelled) == ("linear", 24, 24)
            assert corpus.label() == 24
            assert corpus.classify(TEA)[0].path == ("Food", "Tea")
            assert corpus.export(tmp_path / "pages.txt", format="fasttext", include_all=True).exported == 24
            result = corpus.export(tmp_path / "pages.jsonl", language="en", include_all=True)
            assert (result.exported, result.left_out) == (12, {"in another language": 12})
            return list(corpus.pages(language="en", include_all=True))

    pages = run(work)
    assert pages == [json.loads(line) for line in (tmp_path / "pages.jsonl").read_text().splitlines()]
    assert capfd.readouterr() == ("", "") and "Labelled 24 pages." in caplog.messages


class Retitle:
    """Holds a connection that only the thread which made it may use."""

    def open_spider(self):
        self.db = sqlite3.connect(":memory:")

    def process_item(self, item):
        return replace(item, content=replace(item.content, title=self.db.execute("SELECT 'mine'").fetchone()[0]))

    def close_spider(self):
        self.db.close()


def test_import_passes_own_pipelines(tmp_path, rows, run):
    corpus = Corpus(tmp_path / "shiwake.db", {"ITEM_PIPELINES": {Retitle: 150}})
    assert run(lambda: corpus.import_files([rows])).problems == ()
    assert {page["title"] for page in corpus.pages()} == {"mine"}


def test_import_returns_its_problems(corpus, tmp_path):
    (path := tmp_path / "more.jsonl").write_text('{"url": "http://new.test/", "text": "Bicycles."}\n{broken\n')
    result = corpus.import_files(path)
    assert (result.pages["new"], result.problem_count) == (1, 1) and "more.jsonl" in result.problems[0]
    with pytest.raises(ShiwakeError, match="no format 'xls'"):
        corpus.import_files(path, format="xls")


def test_classifying_many_is_classifying_each(corpus):
    corpus.train()
    texts = [TEA, STARS, "", "火山とマグマ"]
    assert corpus.classify(iter(texts * 60)) == [corpus.classify(text) for text in texts] * 60
    assert corpus.classify([]) == []
    html = f"<script>{TEA} {TEA}</script><p>{STARS}</p>"
    assert corpus.classify(html=html)[0].path == ("Science", "Stars")
    assert corpus.classify(html=[html]) == [corpus.classify(html=html)]


@pytest.mark.parametrize(
    "arguments", [{}, {"text": "a", "html": "b"}, {"text": b"a"}, {"text": ["a", None]}, {"text": "a", "url": "?"}]
)
def test_classify_refuses_bad_arguments(corpus, arguments):
    corpus.train(label=False)
    with pytest.raises(ShiwakeError):
        corpus.classify(**arguments)


def test_the_model_is_kept_until_there_is_a_new_one(corpus):
    with pytest.raises(ShiwakeError, match="no model"):
        corpus.classify(TEA)
    corpus.train()
    assert corpus.labeller() is corpus.labeller()
    other = Corpus(corpus.location, {"SHIWAKE_CLASSIFIER": "centroid"})
    newer = other.train("bayes")
    assert corpus.labeller().card.id == other.labeller().card.id == newer.model_id


def test_files_are_classified_and_a_bad_one_stops_nothing(corpus, tmp_path, run):
    corpus.train()
    (path := tmp_path / "tea.txt").write_text(TEA)
    missing, tea, stored = run(lambda: list(corpus.classify_files([tmp_path / "gone", path, "http://s2-0.test/"])))
    assert missing.error and not tea.error
    assert (tea.predicted[0].path, stored.predicted[0].path) == (("Food", "Tea"), ("Science", "Stars"))


def test_filters_take_one_value_or_a_list(corpus):
    def count(**filters):
        return len(list(corpus.pages(include_all=True, **filters)))

    assert count(category="Food") == count(category=["Food/Tea", ("Science", "Stars")]) == 12
    assert count(category=("Food", "Tea")) == count(category=[["Food", "Tea"]]) == 6
    assert count(language=["ja", "EN"], source="listed", split="test", split_ratio=(0, 0, 1)) == 24
    assert next(corpus.pages(vectors=True)).keys() == PageRecord.__annotations__.keys()
    with pytest.raises(ShiwakeError, match="did you mean Food/Tea"):
        corpus.pages(category="Food/Tee")


@pytest.mark.parametrize(
    "settings", [{"SHIWAKE_CLASIFIER": "x"}, {"classifier": "x"}, {"SHIWKE_DEPTH": 1}, {"SHIWAKE_WORKERS": -1}]
)
def test_bad_settings_are_refused_at_once(settings):
    with pytest.raises(ShiwakeError, match="SHIWAKE_"):
        Corpus(settings=settings)


def test_the_location_outranks_settings_and_those_the_environment(monkeypatch, tmp_path):
    assert Corpus().location == "shiwake.db"
    monkeypatch.setenv("SHIWAKE_STORE", "a.db")
    assert Corpus().location == "a.db"
    assert Corpus(settings={"SHIWAKE_STORE": tmp_path / "b.db"}).location == str(tmp_path / "b.db")
    assert Corpus("c.db", {"SHIWAKE_STORE": "b.db"}).location == "c.db"
    with pytest.raises(ShiwakeError):
        Corpus(tmp_path / "missing.db").pages()
    assert not list(tmp_path.iterdir())


def test_importing_the_api_loads_nothing_slow():
    code = "import sys, crawler.api; print(*{'scrapy', 'numpy', 'aiohttp', 'pymongo'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip() == ""


def test_a_store_of_the_last_release_opens(location, run):
    restore("crawled", location, 54321)
    corpus = Corpus(location)
    assert len(run(lambda: list(corpus.pages()))) == 6
    assert run(lambda: corpus.classify("planet orbit comet telescope"))[0].path == ("Stars",)
