import subprocess
import sys
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifiers import model as model_module
from classifiers import model_file
from classifiers.documents import Example
from classifiers.errors import ShiwakeError
from classifiers.model import Model
from classifiers.training import train
from classifiers.tree import most_specific
from tests.classifiers.samples import JAZZ, JUDO, LEAVES, SUMO, directory, page, paths_of, terms, topic, words_about

MODEL = train(directory()).model
SAVED = MODEL.to_bytes()

word_lists = st.lists(st.sampled_from(["", "a", "b", "c", "寺", "\0"]), max_size=5)
pages = st.builds(
    page, word_lists, st.sampled_from("stuvwx"), st.text(max_size=5), linked=st.lists(word_lists.map(terms), max_size=2)
)
paths = st.lists(st.sampled_from(["A", "B/C", "芸術"]), max_size=3).map(tuple)
examples = st.builds(Example, pages, st.lists(paths, max_size=2).map(tuple), st.none() | word_lists.map(terms))


def test_no_known_terms_means_no_guess():
    assert MODEL.predict([page(), page(["unheard"])]) == [[], []]
    assert MODEL.predict([]) == []


def test_probabilities_cover_every_node_and_agree_with_the_guess():
    documents = [page(words_about(JAZZ)), page()]
    jazz, empty = (dict(zip(MODEL.tree.nodes, row, strict=True)) for row in MODEL.probabilities(documents))
    assert jazz[JAZZ] == MODEL.predict(documents)[0][0].score
    assert jazz[("Arts",)] + jazz[("Sports",)] == pytest.approx(1, abs=0.01)
    assert not any(empty.values())
    assert MODEL.probabilities([]).shape == (0, 6)


def test_a_page_that_fits_any_child_stops_at_the_parent():
    model = train(
        Example(page(words_about((top,), seed=number), f"{top}{number}"), ((top, str(number % 6)),))
        for top in "AB"
        for number in range(60)
    ).model
    assert paths_of(model.predict([page(words_about(("A",), seed="new"))])) == [[("A",)]]


def test_links_speak_for_a_page_with_little_text_but_not_for_a_full_one():
    linked = [terms(words_about(SUMO)[:8])]
    splash, frameset = page(topic(JAZZ)[:1], linked=linked), page(further=linked)
    full = page(topic(JAZZ) + topic(("Arts",)), linked=linked)
    assert paths_of(MODEL.predict([splash, frameset, full])) == [[SUMO], [SUMO], [JAZZ]]


def test_a_prediction_does_not_depend_on_its_batch(monkeypatch):
    batch = [page(words_about(path)) for path in LEAVES] + [page(), page(linked=[terms(topic(JUDO))])]
    singly = [MODEL.predict([document])[0] for document in batch]
    monkeypatch.setattr(model_module, "CELLS_AT_ONCE", 25)
    together = MODEL.predict(batch)
    assert paths_of(together) == paths_of(singly)
    scores = [guess.score for guesses in singly for guess in guesses]
    assert [guess.score for guesses in together for guess in guesses] == pytest.approx(scores)


def test_explanations_name_the_terms_that_decided():
    document = page([topic(JAZZ)[0], topic(JUDO)[0], "unheard"])
    assert [term for term, _ in MODEL.explain(document, JAZZ)] == topic(JAZZ)[:1]
    assert [term for term, _ in MODEL.explain(document, ("Sports",))] == topic(JUDO)[:1]
    with pytest.raises(ShiwakeError, match="no category 'Food'"):
        MODEL.explain(document, ("Food",))


def test_pages_that_were_read_together_give_the_answers_of_each_alone():
    documents = [page(topic(JAZZ)), page(), page(topic(JUDO)[:2], linked=[terms(topic(SUMO))])]
    counted = MODEL.read(documents)
    assert MODEL.predict(counted) == MODEL.predict(documents)
    explanations = [MODEL.explain(each, ("Sports",)) for each in counted.singly()]
    assert explanations == [MODEL.explain(each, ("Sports",)) for each in documents] and explanations[2]


@settings(max_examples=40)
@given(st.lists(examples, max_size=8).filter(lambda all_: any(any(each.paths) for each in all_)))
def test_any_model_predicts_soundly_and_the_same_after_saving(examples):
    training, documents = train(examples), [example.document for example in examples]
    loaded = Model.from_bytes(training.model.to_bytes())
    assert loaded.categories == training.model.categories
    assert loaded.predict(documents) == training.model.predict(documents)
    assert len(training.held_out) == len(examples)
    for guesses in loaded.predict(documents) + training.held_out:
        assert all(0 < guess.score <= 1 for guess in guesses)
        assert len(most_specific(guess.path for guess in guesses)) == len(guesses)


@given(st.integers(0, len(SAVED) - 1))
def test_a_cut_or_altered_model_is_refused(at):
    for damaged in (SAVED[:at], SAVED[:at] + bytes([SAVED[at] ^ 0xFF]) + SAVED[at + 1 :]):
        with pytest.raises(ShiwakeError, match="shiwake train"):
            Model.from_bytes(damaged)


@given(st.binary())
def test_other_data_is_refused(data):
    for candidate in (data, model_file.seal(data)):
        with pytest.raises(ShiwakeError, match="damaged"):
            Model.from_bytes(candidate)


def test_a_model_of_format_1_loads():
    older = model_file.SIGNATURE + b"\1\0" + zlib.compress(model_file.unseal(SAVED))
    assert Model.from_bytes(older).to_bytes() == SAVED


def test_a_newer_format_says_to_upgrade(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(model_file, "FORMAT_VERSION", model_file.FORMAT_VERSION + 1)
        newer = MODEL.to_bytes()
    with pytest.raises(ShiwakeError, match="Upgrade shiwake"):
        Model.from_bytes(newer)


def test_loading_a_model_imports_no_solver():
    script = (
        "import sys; from classifiers.model import Model; Model.from_bytes(sys.stdin.buffer.read());"
        "print({'sklearn', 'scipy.optimize', 'scipy.special'} & set(sys.modules))"
    )
    result = subprocess.run([sys.executable, "-c", script], input=SAVED, capture_output=True, check=True)
    assert result.stdout.strip() == b"set()"
