import contextlib
import json
import random
import shutil
from datetime import datetime, timedelta, timezone

import pytest

from classifiers.errors import ShiwakeError
from crawler.api import Corpus
from crawler.importing.formats import PAGE_READERS
from pipelines.formats.compression import zstd
from pipelines.formats.incoming import Problem
from pipelines.formats.readers.detection import open_detected

BLOCKS = ["京都市営バス横大路営業所二十二号系統の南工業団地行きの時刻表", "京都駅前から乗車して終点で下車"]
ROWS = [
    {"url": "http://a.test/", "text": "Nobody has listed this page about bicycles."},
    {"url": "http://b.test/", "html": "<title>007</title><p>" + "<p>".join(BLOCKS), "labels": [["バス", "A/B"]]},
    {"url": "http://c.test/", "text": "On tea.", "published": "2024-05-06", "labels": "Tea", "fetched_at": "2020-1-2"},
]


def new_corpus(folder):
    return Corpus(folder / "shiwake.db", settings={"SHIWAKE_WORKERS": 1})


def read(path):
    with open_detected(str(path), None) as (kind, file):
        return list(PAGE_READERS[kind](file, str(path)))


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    (folder / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in ROWS))
    (corpus := new_corpus(folder)).import_files(folder / "rows.jsonl")
    return corpus


@pytest.mark.parametrize(("name", "arguments"), [("a.parquet", {}), ("a", {"dataset": True, "format": "jsonl.zst"})])
def test_an_export_imports_back_whole(source, tmp_path, name, arguments):
    source.export(tmp_path / name, **arguments)
    again = new_corpus(tmp_path)
    assert not again.import_files(tmp_path / name).problems
    pages = [list(each.pages()) for each in (source, again)]
    assert pages[0] == pages[1] and pages[1][1]["text"].splitlines() == BLOCKS


def test_other_programs_parquet(tmp_path):
    import pyarrow as pa
    from pyarrow.parquet import write_table

    moment = datetime(2026, 1, 31, 18, tzinfo=timezone(timedelta(hours=9)))
    columns = {
        "text": ["茶".encode(), b"b"],
        "URL": pa.array(["http://a.test/", None]).dictionary_encode(),
        "fetched_at": pa.array([moment, None], pa.timestamp("ns", "+09:00")),
        "depth": [1.0, float("nan")],
        "embedding": [[0.5], [0.5]],
    }
    write_table(pa.table(columns), tmp_path / "a")
    (tmp_path / "packed").write_bytes(zstd.compress((tmp_path / "a").read_bytes()))
    for name in ("a", "packed"):
        page, problem = read(tmp_path / name)
        assert (page.body.decode(), page.fetched_at, page.depth) == ("茶", "2026-01-31T09:00:00Z", 1)
        assert problem == Problem(f"{tmp_path / name}, row 2", 'no "url"')
    write_table(pa.table({"link": ["http://a.test/"]}), tmp_path / "a")
    with pytest.raises(ShiwakeError, match=r"needs the columns `url` .* it has link"):
        read(tmp_path / "a")


@pytest.mark.parametrize("name", ["a.parquet", "a.jsonl.zst", "a.warc.zst"])
def test_damage_is_an_error_and_never_a_crash(source, tmp_path, name):
    source.export(path := tmp_path / name)
    whole, chance = path.read_bytes(), random.Random(0)
    path.write_bytes(whole[:-9])
    with pytest.raises(ShiwakeError, match="cannot read"):
        read(path)
    for _ in range(100):
        at = chance.randrange(len(whole))
        path.write_bytes(whole[:at] + chance.randbytes(1) + whole[at + 1 :])
        with contextlib.suppress(ShiwakeError):
            read(path)


def test_a_zstd_warc_has_a_frame_for_each_record_and_may_have_a_dictionary(source, tmp_path):
    source.export(path := tmp_path / "a.warc.zst")
    before, rest, records = read(path), path.read_bytes(), []
    while rest:
        records.append((frame := zstd.ZstdDecompressor()).decompress(rest))
        rest = frame.unused_data
    assert [record[:8] for record in records] == [b"WARC/1.1"] * 4
    words = zstd.train_dict(records * 20, 1024)
    packed = zstd.compress(words.dict_content)
    frames = b"".join(zstd.compress(record, zstd_dict=words) for record in records)
    path.write_bytes(b"\x5d\x2a\x4d\x18" + len(packed).to_bytes(4, "little") + packed + frames)
    assert read(path) == before


def test_an_empty_export_is_still_zstd(source, tmp_path):
    source.export(path := tmp_path / "a.jsonl.zst", language="fr")
    assert path.read_bytes().startswith(b"\x28\xb5\x2f\xfd") and read(path) == []


def test_a_table_of_pages_is_not_taken_for_listings(source, tmp_path):
    source.export(tmp_path / "a.tsv")
    source.export(tmp_path / "set", dataset=True, format="csv")
    (tmp_path / "b.csv").write_text("url,text\nhttp://a.test/,On tea\n")
    for name in ("a.tsv", "b.csv", "set"):
        with pytest.raises(ShiwakeError, match="JSON Lines or Parquet"):
            new_corpus(tmp_path).import_files(tmp_path / name)


def test_a_data_set_must_match_its_manifest(source, tmp_path):
    source.export(folder := tmp_path / "set", dataset=True, format="parquet")
    next(folder.glob("data/*")).write_bytes(b"PAR1")
    with pytest.raises(ShiwakeError, match="damaged, or was edited"):
        new_corpus(tmp_path).import_files(folder)
    shutil.rmtree(folder / "data")
    with pytest.raises(ShiwakeError, match="lacks the shard"):
        new_corpus(tmp_path).import_files(folder)
