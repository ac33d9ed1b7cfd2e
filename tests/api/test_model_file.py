"""A model as a file: it travels whole, tells no page's text, and a bad one is refused."""

import json
import random
import sys
import tracemalloc
import zlib
from dataclasses import replace

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifiers.embedding.classifier import Embedding
from classifiers.model import Model
from classifiers.model_file import SIGNATURE, seal, unseal, zstd
from crawler.api import Corpus, ModelFile, ShiwakeError
from pipelines.db.models import CURRENT_MODEL
from pipelines.formats.model_file import read_model_file, write_model_file
from pipelines.labels.categories import stored_categories
from pipelines.stores.opening import open_store
from tests.support.sample import sample_directory, sample_rows, write_rows
from tests.support.web import page

TEXTS = ["The telescope and the comet orbit", "matcha kettle and tea leaves", "溶岩と噴火"]


def imported(folder, rows, settings=None):
    (folder / "pages.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    corpus = Corpus(folder / "pages.db", {"SHIWAKE_WORKERS": 1, **(settings or {})})
    corpus.import_files(folder / "pages.jsonl")
    return corpus


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """A model with settings of its own, whose files are gone, and what it said in its own store."""
    folder = tmp_path_factory.mktemp("origin")
    files = {"USER_DICTIONARY": "comet orbit", "STOP_WORDS": "matcha", "URL_RULES": "ac.jp Science"}
    for name, text in files.items():
        (folder / name).write_text(text)
    settings = {f"SHIWAKE_{name}": folder / name for name in files}
    corpus = imported(
        folder, sample_rows(), settings | {"SHIWAKE_TAG_WEIGHTS": {"title": 9}, "SHIWAKE_MIN_PRECISION": 0.2}
    )
    (folder / "tree.csv").write_text("path,description\nSports/Judo,Throws and holds\n")
    corpus.train(categories=folder / "tree.csv")
    corpus.save_model(folder / "topics.model")
    verdicts = corpus.classify(TEXTS)
    for name in files:
        (folder / name).unlink()
    return folder / "topics.model", verdicts


def test_a_file_classifies_as_its_store_did(saved):
    path, verdicts = saved
    model = ModelFile(path)
    assert model.classify(TEXTS) == verdicts
    assert ("Sports", "Judo") in model.categories
    assert ("Science",) in [each.path[:1] for each in model.classify("tea", url="http://u.ac.jp/")]
    for setting in ({"SHIWAKE_MIN_PRECISION": 0.9}, {"SHIWAKE_STOP_WORDS": '["tea"]'}):
        with pytest.raises(ShiwakeError, match=f"another {next(iter(setting))}"):
            ModelFile(path, setting)


def test_loading_analyses_the_pages_as_the_model_needs(saved, location, shiwake, tmp_path):
    path, verdicts = saved
    corpus = Corpus(location)
    rows = [{"url": f"http://new{number}.test/", "text": text} for number, text in enumerate(TEXTS)]
    corpus.import_files(tmp_path / write_rows(shiwake, rows))
    assert corpus.load_model(path).labelled == 3
    assert corpus.classify(TEXTS) == verdicts
    pages = list(corpus.pages(vectors=True))
    assert "comet orbit" in pages[0]["vector"]["terms"]
    assert [tuple(each["predicted"][0]["path"]) for each in pages] == [each[0].path for each in verdicts]
    with open_store(location) as store:
        assert "Throws and holds" in [row.description for row in stored_categories(store)]
    corpus.save_model(tmp_path / "again.model")
    assert read_model_file(str(tmp_path / "again.model"))[0] == read_model_file(str(path))[0]
    corpus.export(tmp_path / "set", dataset=True)


def test_a_loaded_model_stays_until_the_user_trains(saved, shiwake, web):
    def card():
        with shiwake.store() as store:
            return CURRENT_MODEL.read(store)

    shiwake.run("model", "load", saved[0])
    loaded = card()
    assert "Kept the loaded model" in shiwake.crawl(sample_directory(web, 3)).stderr
    pages = list(Corpus(shiwake.location).pages())
    assert all(each["predicted"] for each in pages)
    assert "loaded model stays" in shiwake.run("block", pages[0]["url"].split("/")[2].partition(":")[0]).stderr
    shiwake.run("recrawl", "--all")
    assert card() == loaded
    Corpus(shiwake.location).train()
    assert not card().loaded


def test_the_command_classifies_a_url_and_makes_no_store(saved, shiwake, web):
    url = web.site("stars", {"/": page(TEXTS[0])}).url()
    result = json.loads(shiwake.run("classify", "--model", saved[0], "--json", url, DOWNLOAD_DELAY=0).stdout)
    assert result["predicted"][0]["path"] == ["Science", "Stars"]
    assert not list(shiwake.folder.glob("*.db"))


@pytest.mark.parametrize("classifier", ["linear", "centroid", "bayes"])
def test_the_file_has_no_text_no_address_and_no_order_of_words(tmp_path, classifier):
    words = ["".join(random.Random(seed).choices("bcdfgkmpz", k=8)) for seed in range(30)]
    private = {"url": "http://hidden.test/diary", "text": " ".join(words), "labels": "Food/Tea"}
    corpus = imported(tmp_path, [*sample_rows(), private])
    corpus.train(classifier)
    corpus.save_model(path := tmp_path / "m")
    header, data = read_model_file(str(path))
    plain = msgspec.json.encode(header) + unseal(data)
    assert not [each for each in ("hidden.test", "s0-0", " and the ", " ".join(words[:2])) if each.encode() in plain]
    assert [term for term in Model.from_bytes(data).vocabulary.terms if term in words] == sorted(words)


@given(st.data())
def test_any_damage_is_refused(saved, data):
    whole = saved[0].read_bytes()
    at = data.draw(st.integers(0, len(whole) - 1))
    flipped = whole[:at] + bytes([whole[at] ^ data.draw(st.integers(1, 255))]) + whole[at + 1 :]
    (path := saved[0].with_name("damaged")).write_bytes(
        data.draw(st.sampled_from([whole[:at], flipped, whole + b"\n"]))
    )
    with pytest.raises(ShiwakeError, match=r"is damaged|is not a shiwake model|upgrade shiwake"):
        ModelFile(path)


def forged(saved, data=None, **fields):
    """With a checksum that holds."""
    header, real = read_model_file(str(saved[0]))
    data = data or seal(msgspec.msgpack.encode(msgspec.msgpack.decode(unseal(real)) | fields))
    write_model_file(str(path := saved[0].with_name("forged")), header, data)
    return path


@given(st.data())
def test_a_forged_file_works_or_is_refused(saved, data):
    def altered(value):
        if isinstance(value, dict) and value:
            key = data.draw(st.sampled_from(list(value)))
            return value | {key: altered(msgspec.msgpack.decode(value[key]) if key == "plugin" else value[key])}
        odd = [None, 0, -1, 2**31, 2**63, float("nan"), "", [], [0], [[]], b""]
        return data.draw(st.sampled_from(odd + ([value[:-4], value * 2] if isinstance(value, list | bytes) else [])))

    fields = altered(msgspec.msgpack.decode(unseal(read_model_file(str(saved[0]))[1])))
    if not isinstance(fields["plugin"], bytes):
        fields["plugin"] = msgspec.msgpack.encode(fields["plugin"])
    try:
        model = ModelFile(forged(saved, **fields))
    except ShiwakeError:
        return
    model.classify(TEXTS[:2])


def test_a_newer_or_foreign_file_is_refused_before_a_store_is_made(saved, tmp_path):
    newer = saved[0].read_bytes().replace(b"file 1\n", b"file 2\n", 1)
    for content, complaint in ((newer, "format 2 .* upgrade shiwake"), (b"\x80\x04K\x01.", "not a shiwake model")):
        (tmp_path / "m").write_bytes(content)
        with pytest.raises(ShiwakeError, match=complaint):
            Corpus(tmp_path / "new.db").load_model(tmp_path / "m")
    with pytest.raises(ShiwakeError, match="other terms"):
        ModelFile(forged(saved, analysis="of another release"))
    assert not (tmp_path / "new.db").exists()


def test_a_file_names_no_code_that_the_user_has_not(saved, tmp_path, monkeypatch):
    (tmp_path / "their_module.py").write_text("from classifiers.linear import Linear")
    monkeypatch.syspath_prepend(tmp_path)
    path = forged(saved, classifier="their_module.Linear")
    with pytest.raises(ShiwakeError, match="not an installed plugin"):
        ModelFile(path)
    assert "their_module" not in sys.modules
    assert ModelFile(path, {"SHIWAKE_CLASSIFIER": "their_module.Linear"}).classify(TEXTS) == saved[1]

    model = Model.from_bytes(read_model_file(str(saved[0]))[1])
    shape = (2, len(model.categories))
    plugin = Embedding(model.tree, str(tmp_path), np.ones(1), np.ones((*shape, 1)), np.ones(shape))
    with pytest.raises(ShiwakeError, match="needs the sentence model"):
        ModelFile(forged(saved, replace(model, classifier="embedding", plugin=plugin).to_bytes()))


@pytest.mark.parametrize(("version", "compress"), [(b"\1\0", zlib.compress), (b"\2\0", zstd.compress)])
def test_a_small_file_cannot_take_much_memory(saved, version, compress):
    bomb = forged(saved, SIGNATURE + version + compress(bytes(200 * 2**20), 1))
    tracemalloc.start()
    with pytest.raises(ShiwakeError, match="damaged"):
        ModelFile(bomb)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 150 * 2**20
    with pytest.raises(ShiwakeError, match="tree is too large"):
        ModelFile(forged(saved, categories=[["a"] * 50_000]))
    assert unseal(seal(bytes(40 * 2**20))) == bytes(40 * 2**20)
