import sys
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pytest

from classifiers import conformance
from classifiers.conformance_kit import directory, page
from classifiers.documents import Example
from classifiers.embedding import EmbeddingOptions, encoder
from classifiers.errors import ShiwakeError
from classifiers.model import Model
from classifiers.training import train
from tests.classifiers.samples import paths_of

FOOD, SPORTS, MUSIC = ("Food",), ("Sports",), ("Music",)


@pytest.fixture(scope="module")
def sentence_model():
    if find_spec("sentence_transformers") is None:
        pytest.skip("sentence-transformers is not installed: uv sync --extra embedding")
    return encoder.load_encoder(EmbeddingOptions().model)._model


needs_model = pytest.mark.usefixtures("sentence_model")


def label(model, *texts):
    return paths_of(model.predict([page(text, "new.example") for text in texts]))


@needs_model
class TestConformance(conformance.ClassifierSuite):
    classifier = "embedding"


@needs_model
def test_labels_both_languages_from_names_alone():
    model = Model.from_bytes(train([], "embedding", categories=[FOOD, SPORTS, MUSIC]).model.to_bytes())
    found = label(model, "Recipes for soup and bread", "サッカーと野球の試合の結果", "ピアノの演奏会と新しい歌", "")
    assert found == [[FOOD], [SPORTS], [MUSIC], []]


@needs_model
def test_japanese_examples_teach_english_pages_beside_a_category_with_none():
    texts = {("A",): ["カレーの作り方", "おいしいパンを焼く"], ("B",): ["サッカーの試合", "野球の選手"]}
    examples = [Example(page(text, text), (path,)) for path, each in texts.items() for text in each]
    model = train(examples, "embedding", categories=[MUSIC]).model
    found = label(model, "How to bake bread and cook curry", "Football and baseball players", "Music and songs")
    assert found == [[("A",)], [("B",)], [MUSIC]]


@needs_model
def test_explains_with_the_terms_that_suit_the_category():
    model = train(directory(), "embedding", quick=True).model
    document = page("soup tennis home", "new.example")
    assert [model.explain(document, path)[0][0] for path in (FOOD, SPORTS)] == ["soup", "tennis"]


@needs_model
def test_cross_validation_embeds_each_text_once(monkeypatch):
    sentence_model = encoder.load_encoder(EmbeddingOptions().model)._model
    seen, encode = [], sentence_model.encode
    monkeypatch.setattr(sentence_model, "encode", lambda texts, **rest: seen.extend(texts) or encode(texts, **rest))
    examples = [replace(e, document=replace(e.document, text=f"{e.document.text} once")) for e in directory()[::3]]
    train(examples * 2, "embedding")
    assert sorted(text for text in seen if text.endswith("once")) == sorted(e.document.text for e in examples)


def test_only_the_latest_texts_are_remembered(sentence_model, monkeypatch):
    monkeypatch.setattr(encoder, "REMEMBERED_TEXTS", 2)
    fresh = encoder.Encoder(sentence_model)
    assert np.linalg.norm(fresh.embed(["a", "b", "broken \ud800", "a"]), axis=1) == pytest.approx([1] * 4, abs=1e-5)
    assert len(fresh._vectors) == 2


@needs_model
def test_a_sentence_model_that_has_changed_is_refused():
    model = train([], "embedding", categories=[FOOD]).model
    stale = replace(model, plugin=replace(model.plugin, probe=model.plugin.probe[::-1]))
    with pytest.raises(ShiwakeError, match="has changed since training"):
        label(stale, "Soup")


@needs_model
def test_a_folder_with_no_model_is_one_clear_line(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ShiwakeError, match=r"cannot be loaded.*shiwake\[embedding\]") as caught:
        train([], "embedding", {"model": "."}, categories=[FOOD])
    assert str(tmp_path) in str(caught.value)
    assert "\n" not in str(caught.value)


@needs_model
def test_nothing_reaches_the_terminal(capfd, caplog):
    caplog.set_level("INFO")
    encoder.load_encoder.cache_clear()
    train([], "embedding", categories=[FOOD])
    assert (*capfd.readouterr(), caplog.text) == ("", "", "")


def test_a_missing_extra_is_named(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(ShiwakeError, match=r"needs sentence-transformers.*shiwake\[embedding\]"):
        train([], "embedding", {"model": str(tmp_path)}, categories=[FOOD])
