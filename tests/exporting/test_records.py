from collections import Counter

import pytest

from classifiers.errors import ShiwakeError
from pipelines.corpus.selection import Selection
from pipelines.corpus.splits import SplitRatio, page_id
from pipelines.db.contract import Update
from pipelines.db.tables import Outcome, UrlRecord
from pipelines.formats.jsonl import write_jsonl
from tests.support.exports import export_records


def test_the_hashes_never_change():
    assert page_id("abc") == "ba7816bf8f01cfea414140de5dae2223"
    # 0xba78… is 72.8% of the way.
    ratios = [SplitRatio(73, 1, 26), SplitRatio(72, 1, 27), SplitRatio(71, 1, 28)]
    assert [ratio.split_of("abc") for ratio in ratios] == ["train", "validation", "test"]


def test_sites_are_shared_out_by_the_ratio():
    counts = Counter(SplitRatio.parse("0.7,0,0.3").split_of(f"s{number}.jp") for number in range(5000))
    assert counts.keys() == {"train", "test"} and 1400 < counts["test"] < 1600


@pytest.mark.parametrize("text", ["", "80,20", "a,b,c", "0,0,0", "-1,1,1", "nan,1,1", "inf,1,1"])
def test_a_bad_ratio(text):
    with pytest.raises(ShiwakeError, match="80,10,10"):
        SplitRatio.parse(text)


def test_duplicates_do_not_span_splits(corpus):
    ratio = SplitRatio(1, 1, 1)
    rows = list(export_records(corpus, Selection(everything=True, ratio=ratio)))
    copies = {row["split"] for row in rows if row["site"].startswith("copy")}
    assert len(copies) == 2 and None in copies
    assert all(row["split"] == ratio.split_of(row["site"]) for row in rows if row["split"] or not row["left_out"])
    tests = list(export_records(corpus, Selection(everything=True, splits=["test"], ratio=ratio)))
    assert tests and tests == [row for row in rows if row["split"] == "test"]


def test_what_the_queue_knows_of_a_page(own_corpus):
    own_corpus.write(
        [
            Update(UrlRecord, {"url": "http://a.test/"}, {"topic_changed": True}),
            Update(UrlRecord, {"url": "http://odd.test/"}, {"outcome": Outcome.OPTED_OUT}),
        ]
    )
    rows = list(export_records(own_corpus, Selection(everything=True)))
    assert [row["site"] for row in rows if row["topic_changed"]] == ["a.test"]
    assert "odd.test" not in {row["site"] for row in rows}


@pytest.mark.parametrize("everything", [False, True])
def test_an_export_imported_into_an_empty_store_gives_the_same(corpus, fill, tmp_path, everything):
    rows = list(export_records(corpus, Selection(everything=everything)))
    write_jsonl(str(tmp_path / "out.jsonl"), rows)
    with fill(tmp_path / "new.db", tmp_path / "out.jsonl") as store:
        assert list(export_records(store, Selection(everything=everything))) == rows
