import random
from dataclasses import replace

import numpy as np
import pytest

from classifiers import corpus
from classifiers.documents import Example, Terms
from classifiers.errors import ShiwakeError
from classifiers.model import Model
from classifiers.training import train
from tests.classifiers.samples import (
    JAZZ,
    JUDO,
    LEAVES,
    OPERA,
    SUMO,
    directory,
    listings,
    page,
    paths_of,
    terms,
    topic,
    words_about,
)


def test_threads_change_nothing():
    alone, threaded = train(directory()), train(directory(), threads=3)
    assert (alone.held_out, alone.model.to_bytes()) == (threaded.held_out, threaded.model.to_bytes())


def test_a_stream_gives_aligned_held_out_predictions():
    examples = directory()
    training = train(iter(examples))
    assert paths_of(training.held_out) == [list(example.paths) for example in examples]
    assert training.model.categories == LEAVES
    assert training.model.classifier == "linear"


def test_quick_training_holds_nothing_out():
    training = train(directory(), quick=True)
    assert training.held_out == []
    assert paths_of(training.model.predict([page(words_about(SUMO))])) == [[SUMO]]


def test_training_is_repeatable():
    first, second = train(directory()), train(directory())
    assert first.held_out == second.held_out
    assert first.model.to_bytes() == second.model.to_bytes()


def test_a_site_never_helps_to_predict_itself():
    misfiled = [Example(page([*words_about(JAZZ), *topic(("Logo",))], "one.example"), (JUDO,))] * 10
    training = train(directory() + misfiled)
    assert paths_of(training.held_out[-10:]) == [[JAZZ]] * 10
    assert paths_of(training.model.predict([page(topic(("Logo",)))])) == [[JUDO]]


def test_descriptions_teach_but_are_never_tested():
    blank = [Example(page(site=f"{n}.example"), (("Food",),), terms(words_about(("Food",), seed=n))) for n in range(10)]
    training = train(blank + directory())
    assert training.held_out[:10] == [[]] * 10
    assert paths_of(training.held_out[10:]) == [list(example.paths) for example in directory()]
    assert paths_of(training.model.predict([page(words_about(("Food",)))])) == [[("Food",)]]


def test_scores_match_how_often_the_guess_is_right():
    chance, flat = random.Random(0), [(name,) for name in "abcd"]
    noisy = [
        replace(example, paths=(chance.choice(flat),)) if chance.random() < 0.4 else example
        for path in flat
        for example in listings(path, count=150)
    ]
    guesses = train(noisy).model.predict([page(words_about(flat[n % 4], seed=-n)) for n in range(100)])
    assert np.mean([guess.score for [guess] in guesses]) == pytest.approx(0.7, abs=0.05)


def test_a_page_gets_several_categories_where_the_directory_gives_several():
    model = train(directory(20) + listings(JAZZ, JUDO) + listings(OPERA, SUMO)).model
    both, one = paths_of(model.predict([page(words_about(JAZZ, JUDO)), page(words_about(OPERA))]))
    assert (sorted(both), one) == ([JAZZ, JUDO], [OPERA])


def test_an_inner_category_holds_pages_of_its_own():
    model = train(directory() + listings(("Arts",))).model
    assert paths_of(model.predict([page(words_about(("Arts",))), page(words_about(JAZZ))])) == [[("Arts",)], [JAZZ]]


def test_one_category():
    assert paths_of(train(listings(JAZZ)).held_out) == [[JAZZ]] * 10


def test_one_page_for_each_category():
    model = train(directory(count=1)).model
    assert paths_of(model.predict([page(topic(path)) for path in LEAVES])) == [[path] for path in LEAVES]


def test_one_site_is_held_out_by_page():
    training = train(replace(each, document=replace(each.document, site="one")) for each in directory())
    assert paths_of(training.held_out) == [list(example.paths) for example in directory()]
    assert paths_of(training.model.predict([page(words_about(JUDO))])) == [[JUDO]]


def test_on_one_site_a_page_never_helps_to_predict_itself():
    misfiled = Example(page([*words_about(JAZZ), *topic(("Logo",))]), (JUDO,))
    examples = [replace(each, document=replace(each.document, site="one")) for each in directory() + [misfiled] * 10]
    assert paths_of(train(examples).held_out[-10:]) == [[JAZZ]] * 10


def test_a_single_page_leaves_nothing_to_hold_out():
    training = train(listings(JAZZ, count=1))
    assert training.held_out == [[]]
    assert paths_of(training.model.predict([page(words_about(JAZZ))])) == [[JAZZ]]


def test_a_model_keeps_its_own_tree_when_the_directory_changes():
    saved, moved = train(directory()).model.to_bytes(), ("Music", "Jazz")
    changed = [replace(each, paths=(moved,)) for each in listings(JAZZ)] + listings(JUDO)
    models = Model.from_bytes(saved), train(changed).model
    assert [paths_of(model.predict([page(words_about(JAZZ))])) for model in models] == [[[JAZZ]], [[moved]]]
    assert models[1].categories == (moved, JUDO)


def test_only_empty_pages_give_a_model_that_knows_nothing():
    training = train(Example(page(site=str(path)), (path,)) for path in LEAVES)
    assert training.held_out == [[]] * 4
    assert training.model.predict([page(["anything"])]) == [[]]


def test_an_example_with_no_category_is_predicted_and_not_learned():
    unfiled = [Example(page(words_about(JAZZ), "a"), ()), Example(page(words_about(SUMO), "b"), ((),))]
    training = train(unfiled + directory())
    assert training.model.categories == LEAVES
    assert paths_of(training.held_out[:2]) == [[JAZZ], [SUMO]]


@pytest.mark.parametrize("examples", [[], [Example(page(["word"]), ((),))]])
def test_nothing_to_learn_from_is_an_error(examples):
    with pytest.raises(ShiwakeError, match="no labelled pages"):
        train(examples)


def test_senseless_weights_are_ignored():
    broken = replace(page(), terms=Terms(["a", "b", "c", "d"], [float("nan"), float("inf"), -3.0, 0.0]))
    model = train([Example(broken, (JAZZ,)), *directory()]).model
    assert paths_of(model.predict([broken, page(words_about(JUDO))])) == [[], [JUDO]]


def test_the_rarest_terms_go_when_there_are_too_many(monkeypatch):
    monkeypatch.setattr(corpus, "MAX_VOCABULARY", 100)
    model = train([Example(page(["rare"]), (JAZZ,)), *directory(30)]).model
    assert paths_of(model.predict([page(["rare"]), page(words_about(OPERA))])) == [[], [OPERA]]
