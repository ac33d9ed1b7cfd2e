import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from classifiers.documents import Guess
from classifiers.evaluation import margins, metrics
from classifiers.evaluation.curves import CurveTally
from classifiers.evaluation.metrics import Answer
from classifiers.evaluation.results import Bin, Confusion, Figures, Point
from classifiers.tree import Tree


def answer(true, predicted, score=0.5, site="a", language="en"):
    """A path is written as its letters: "ax by" is a/x and b/y."""
    guesses = [Guess(tuple(path), score) for path in predicted.split()]
    return Answer(site, language, [tuple(path) for path in true.split()], guesses)


PAGES = [
    answer("ax", "ax", 1.0),
    answer("ax", "a", 0.9),
    answer("ax", "bx", 0.25),
    answer("ay bxz", "bxq", 0.25, language="ja"),
    answer("b", "", language="ja"),
]


def test_summary():
    summary = metrics.summarise(PAGES)
    assert (summary.pages, summary.coverage, summary.top_accuracy) == (5, 4 / 5, 3 / 5)
    assert summary.hierarchical == Figures(5 / 8, 5 / 12, 1 / 2, correct=5, predicted=8, true=12)


@pytest.mark.parametrize(("depth", "correct"), [(1, 3), (2, 2), (3, 1), (None, 1)])
def test_paths_are_cut_at_a_depth(depth, correct):
    assert metrics.at_depth(PAGES, depth) == Figures.of(correct, predicted=4, true=6)


def test_reliability_counts_a_parent_as_right():
    found = metrics.reliability(PAGES)
    assert found.bins == (Bin(0.2, 0.3, 2, 0.25, 0), Bin(0.9, 1, 2, 0.95, 1))
    assert found.error == approx((0.25 + 0.05) / 2)


def test_a_category_is_its_full_path():
    figures = {"".join(each.path): each.figures for each in metrics.by_category(PAGES)}
    assert (figures["ax"], figures["bx"]) == (Figures.of(1, 1, 3), Figures.of(1, 2, 1))


def test_languages():
    found = [(each.code, each.summary.pages, each.summary.coverage) for each in metrics.by_language(PAGES)]
    assert found == [("en", 3, 1), ("ja", 2, 0.5)]


def test_a_confusion_names_the_nearest_label():
    assert metrics.confusions([*PAGES, PAGES[3]]) == (
        Confusion(tuple("bxz"), tuple("bxq"), 2),
        Confusion(tuple("ax"), tuple("bx"), 1),
    )


def test_no_predictions_divide_by_nothing():
    silent = [answer("a", "")]
    assert metrics.summarise(silent).hierarchical == Figures(0, 0, 0, 0, 0, 1)
    assert metrics.reliability(silent).bins == ()


def test_a_curve_counts_categories_that_the_model_lacks():
    tally = CurveTally()
    tally.add(Tree([("a",), ("b",)]), np.array([[1, 0], [0.75, 0.25], [0, 0]]), [[("a",)], [("b",)], [("c",)]])
    assert tally.curves()[0].points == (
        Point(0.99, 1, 1 / 3),
        Point(0.75, 1 / 2, 1 / 3),
        Point(0.25, 2 / 3, 2 / 3),
        Point(0, 2 / 6, 2 / 3),
    )


def test_the_margin_counts_sites_rather_than_pages():
    pages = [answer("a", guess, site=str(number)) for number, guess in enumerate("aabb")]
    pulls = margins.influences(pages)
    assert margins.margin(pulls) == approx(1.96 * np.std([1, 1, 0, 0], ddof=1) / 2)
    assert margins.margin(margins.influences(pages * 10)) == approx(margins.margin(pulls))
    assert margins.margin(pulls, less=pulls) == 0


paths = st.lists(st.text("ab", min_size=1, max_size=3), min_size=1, max_size=3).map(" ".join)


@given(st.lists(st.tuples(paths, paths | st.just("")), min_size=1))
def test_categories_add_up_to_hierarchical_f1(pairs):
    pages = [answer(*pair) for pair in pairs]
    figures = [each.figures for each in metrics.by_category(pages)]
    f1 = 2 * sum(each.correct for each in figures) / sum(each.true + each.predicted for each in figures)
    assert metrics.summarise(pages).hierarchical.f1 == approx(f1)


@given(st.lists(paths, min_size=1), st.sampled_from([1, 2, 3, None]))
def test_the_truth_scores_full_marks(labels, depth):
    pages = [answer(each, each) for each in labels]
    assert metrics.at_depth(pages, depth).f1 == 1
    assert metrics.confusions(pages) == ()
