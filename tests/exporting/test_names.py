import os
import sys

import pytest

from classifiers.errors import ShiwakeError
from crawler.api import Corpus
from pipelines.formats.kinds import file_format, shard_format


@pytest.mark.parametrize(
    ("name", "asked", "chosen"),
    [
        ("a.PARQUET", None, "parquet"),
        ("v1.2/a.Csv.ZST", None, "csv.zst"),
        ("a.ndjson", None, "jsonl"),
        ("a.json.xz", "jsonl", "jsonl.xz"),
        ("a.gz", None, "jsonl.gz"),
        ("v1.2/a", None, "jsonl"),
        ("-", None, "jsonl"),
        ("-", "JSONL.zst", "jsonl.zst"),
        ("train.txt", "fasttext", "fasttext"),
        ("train.txt.gz", "fasttext", "fasttext.gz"),
    ],
)
def test_the_name_or_the_option_chooses(name, asked, chosen):
    assert str(file_format(name, asked)) == chosen


@pytest.mark.parametrize(
    ("name", "asked", "chosen"),
    [("a", None, "jsonl.gz"), ("v1.2", "jsonl", "jsonl.gz"), ("a", "csv", "csv"), ("a.parquet", None, "parquet")],
)
def test_shards(name, asked, chosen):
    assert str(shard_format(name, asked)) == chosen


def test_a_pipe_may_have_any_name(tmp_path):
    os.mkfifo(tmp_path / "a.fifo")
    assert str(file_format(str(tmp_path / "a.fifo"))) == "jsonl"


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("a.parqet", {}, r"\.parqet; use \.jsonl.*\.parquet.*\.zst"),
        ("a.txt.gz", {}, "fasttext"),
        ("a.jsonl.bz2", {"format": "jsonl"}, r"\.bz2"),
        ("a.parquet.gz", {}, "compressed already"),
        ("a.csv", {"format": "parquet"}, "says csv"),
        ("a.jsonl", {"format": "jsonl.zst"}, "says jsonl,"),
        ("a", {"format": "arrow"}, "no format 'arrow'"),
        ("a", {"format": "warc", "dataset": True}, "for this export"),
        ("a.warc", {"by_site": True}, "for this export"),
        ("a.csv", {"vectors": True}, "--vectors"),
        ("a", {"format": "xlsx", "dataset": True, "shard_size": 2**20}, "smaller --shard-size"),
    ],
)
def test_refusals_write_nothing(corpus, tmp_path, name, arguments, message):
    with pytest.raises(ShiwakeError, match=message):
        Corpus(corpus.name).export(tmp_path / name, **arguments)
    assert not list(tmp_path.iterdir())


def test_the_extra_is_named_before_any_work(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    (file := tmp_path / "a.parquet").write_bytes(b"PAR1\0")
    for call in (Corpus(tmp_path / "new.db").export, Corpus(tmp_path / "new.db").import_files):
        with pytest.raises(ShiwakeError, match=r"shiwake\[parquet\]"):
            call(file)
    assert list(tmp_path.iterdir()) == [file]
