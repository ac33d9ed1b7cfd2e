import hashlib
import json

import pytest
from msgspec.structs import replace

from classifiers.documents import Guess
from classifiers.errors import ShiwakeError
from pipelines.corpus.selection import Selection
from pipelines.corpus.splits import SplitRatio
from pipelines.db.tables import Directory, ListingSource, Page, Prediction
from pipelines.exporting.dataset import write_dataset
from pipelines.exporting.export import Export, Form
from pipelines.formats.jsonl import write_jsonl
from pipelines.options import Options
from tests.support.exports import export_records

EVERYTHING = Selection(everything=True, ratio=SplitRatio(1, 1, 1))


def write(store, folder, selection=EVERYTHING, size=5, **more):
    write_dataset(Export(store, Options(workers=1), selection, Form(**more)), str(folder), size)
    return json.loads((folder / "manifest.json").read_text())


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def datasets(monkeypatch, tmp_path):
    for name in ("HF_HUB_OFFLINE", "HF_DATASETS_OFFLINE", "HF_HUB_DISABLE_TELEMETRY"):
        monkeypatch.setenv(name, "1")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "home"))
    import datasets

    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    return datasets


@pytest.mark.parametrize("size", [1, 1000])
def test_it_loads_with_datasets_and_pandas(own_corpus, tmp_path, datasets, size):
    import pandas

    last = own_corpus.find(Page, {}, ("key",))[-1]
    own_corpus.write([Prediction(last.key, (Guess(("Science", "火山"), 0.5),), "m", False)])
    own_corpus.write([replace(last, headline="Lava", published="2024-05-06")])
    rows = json.loads(json.dumps(list(export_records(own_corpus, EVERYTHING, vectors=True))))
    manifest, cache = write(own_corpus, tmp_path / "set", size=size, vectors=True), str(tmp_path / "cache")
    write_jsonl(single := str(tmp_path / "one.jsonl.gz"), rows)

    def plain(loaded):
        return [
            {
                **row,
                "fetched_at": f"{row['fetched_at']:%Y-%m-%dT%H:%M:%SZ}",
                "published": row["published"] and str(row["published"]),
            }
            for row in loaded
        ]

    splits = datasets.load_dataset(str(tmp_path / "set"), cache_dir=cache)
    assert list(splits) == ["train", "validation", "test", "unassigned"]
    for name, split in splits.items():
        assert plain(split) == [row for row in rows if (row["split"] or "unassigned") == name]
    for features in (None, splits["train"].features):
        loaded = datasets.load_dataset("json", data_files=single, features=features, cache_dir=cache)["train"]
        assert [(row["id"], row["labels"], row["predicted"]) for row in loaded] == [
            (row["id"], row["labels"], row["predicted"]) for row in rows
        ]
    for files in ([single], [tmp_path / "set" / shard["path"] for shard in manifest["shards"]]):
        frame = pandas.concat(pandas.read_json(file, lines=True, dtype=False) for file in files)
        assert dict(zip(frame.id, frame.labels, strict=True)) == {row["id"]: row["labels"] for row in rows}


def test_the_manifest_adds_up_and_the_same_store_gives_the_same_files(corpus, tmp_path):
    manifest = write(corpus, tmp_path / "a", Selection(languages=["en"]))
    assert manifest["pages"] + sum(manifest["left_out"].values()) == corpus.count(Page, {})
    assert manifest["left_out"].keys() >= {"duplicate", "empty", "in another language"}
    assert max(shard["pages"] for shard in manifest["shards"]) == 5
    for shard in manifest["shards"]:
        assert hashlib.sha256((tmp_path / "a" / shard["path"]).read_bytes()).hexdigest() == shard["sha256"]
    write(corpus, tmp_path / "b", size=2)
    write(corpus, tmp_path / "b", Selection(languages=["en"]))
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "b"]


def test_the_card_credits_and_keeps_secrets(own_corpus, tmp_path):
    own_corpus.write([Directory("d", "https://me:hush@curlie.org/Arts"), ListingSource("s", "/hush/dump.rdf", "dmoz")])
    options = Options("mongodb://me:hush@localhost/db", "hush@example.org", classifier_options={"api_key": "hush"})
    write_dataset(Export(own_corpus, options, Selection()), str(tmp_path / "set"))
    card = (tmp_path / "set/README.md").read_text()
    assert "hush" not in card + (tmp_path / "set/manifest.json").read_text()
    assert card.count("CC BY 3.0") == 2 and "| duplicate | 11 |" in card and "\n  - 火山 (" in card
    assert r"- \<b\>AC/DC\</b\> \| \[x\]\(y\) \# 100% (1)" in card


@pytest.mark.parametrize("earlier", [False, True])
@pytest.mark.parametrize("name", ["notes.txt", "data/mine.jsonl", "manifest.json"])
def test_other_files_are_never_touched(corpus, tmp_path, earlier, name):
    if earlier:
        write(corpus, tmp_path)
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("{}")
    before = contents(tmp_path)
    with pytest.raises(ShiwakeError, match="no part of an earlier data set"):
        write(corpus, tmp_path)
    assert contents(tmp_path) == before


def test_a_failure_leaves_the_earlier_data_set(corpus, tmp_path):
    class Interrupted(Export):
        def records(self):
            yield from super().records()
            raise KeyboardInterrupt

    write(corpus, tmp_path / "set")
    before = contents(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        write_dataset(Interrupted(corpus, Options(), Selection()), str(tmp_path / "set"), 3)
    with pytest.raises(ShiwakeError, match="no page"):
        write(corpus, tmp_path / "set", Selection(languages=["fr"]))
    assert contents(tmp_path) == before


def test_the_command(own_corpus, shiwake):
    run = shiwake.run("export", "set", "--dataset", "--main-text", "--split", "test", "--split-ratio", "1,1,2")
    manifest = json.loads((shiwake.folder / "set/manifest.json").read_text())
    assert list(manifest["splits"]) == ["test"] and manifest["split_ratio"]["test"] == 2
    assert f"Exported {manifest['pages']} pages." in run.stderr
    assert sum(manifest["text_kinds"].values()) == manifest["pages"]


@pytest.mark.parametrize("form", ["parquet", "jsonl.zst", "csv", "tsv.gz"])
def test_other_formats_load_with_datasets(own_corpus, tmp_path, datasets, form):
    from crawler.api import Corpus

    own_corpus.write([replace(own_corpus.find(Page, {}, ("key",))[-1], title="NA", published="2024-05-06")])
    corpus = Corpus(own_corpus.name)
    corpus.export(tmp_path / "set", dataset=True, format=form, split_ratio="1,0,0")
    loaded = datasets.load_dataset(str(tmp_path / "set"), cache_dir=str(tmp_path / "cache"))["train"]
    assert [(row["id"], row["text"], row["depth"]) for row in loaded] == [
        (row["id"], row["text"], row["depth"]) for row in corpus.pages()
    ]
    assert (loaded[0]["depth"], loaded[-1]["title"], str(loaded[-1]["published"])) == (None, "NA", "2024-05-06")
