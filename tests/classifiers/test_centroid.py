from dataclasses import replace
from math import log, sqrt

import msgspec
import numpy as np
import pytest
from scipy import sparse

from classifiers.centroid import Centroid
from classifiers.centroid.descent import descend, measure_precisions
from classifiers.centroid.thresholds import HeldOutScores, best_threshold, fit_thresholds, relative_to_best
from classifiers.centroid.vectors import Centroids
from classifiers.errors import ShiwakeError
from classifiers.siblings import Siblings
from classifiers.training import train
from classifiers.tree import Tree
from tests.classifiers.samples import JAZZ, JUDO, LEAVES, directory, listings, page, paths_of, topic, words_about

A, AX, AY, B = ("A",), ("A", "X"), ("A", "Y"), ("B",)
# The members are A, A/X, A/Y, B, and then A's own pages.
SIBLINGS = Siblings(Tree([A, AX, AY, B]))


def matrix(rows):
    return sparse.csr_array(np.array(rows, np.float32))


def test_tf_idf_is_taken_among_siblings_of_which_own_pages_are_one():
    counts = matrix([[2, 1, 0], [1, 0, 0], [1, 0, 1], [1, 1, 0], [0, 0, 4]])
    centroids = Centroids.fit(SIBLINGS, SIBLINGS.mark([[AX], [AX], [AY], [A], [B]]), counts)
    assert centroids.weights.T.toarray() == pytest.approx(
        np.array(
            [
                [5 / 8 * (log(2) + 1), 2 / 8 * (log(2) + 1), 1 / 8],
                [3 / 4, 1 / 4 * (log(3 / 2) + 1), 0],
                [1 / 2, 0, 1 / 2 * (log(3) + 1)],
                [0, 0, 1],
                [1 / 2, 1 / 2 * (log(3 / 2) + 1), 0],
            ]
        )
    )


@pytest.mark.parametrize(
    ("similarity", "expected"),
    [
        ("inner_product", 1.25),
        ("dice", 2 * 1.25 / (5 + 0.625)),
        ("cosine", 1.25 / sqrt(5 * 0.625)),
        ("jaccard", 1.25 / (5 + 0.625 - 1.25)),
        ("euclid", 1 - sqrt(0.25**2 + 1.75**2)),
    ],
)
def test_similarities(similarity, expected):
    # The page is (3/4, 1/4), since its third term is in no category.
    values = Centroids(matrix([[1], [2], [0]])).compare(matrix([[3, 1, 9], [0, 0, 9]]), similarity)
    assert values.ravel() == pytest.approx([expected, -np.inf])


@pytest.mark.parametrize(
    ("similarities", "expected"),
    [
        pytest.param([0.7, 0.6, 0.6, 0.8, 0.1], {AX, AY, B}, id="every child above its threshold"),
        pytest.param([0.7, 0.6, 0.1, 0.2, 0.8], {A}, id="own pages rank first"),
        pytest.param([0.7, 0.9, 0.1, 0.2, 0.8], {AX}, id="own pages pass but rank second"),
        pytest.param([0.7, 0.1, 0.1, 0.2, 0.1], {A}, id="no child passes"),
        pytest.param([0.5, 0.9, 0.9, 0.2, 0.9], set(), id="nothing passes at the top"),
    ],
)
def test_descent(similarities, expected):
    stops = descend(SIBLINGS, np.array(similarities), np.full(5, 0.5))
    assert {SIBLINGS.tree.nodes[stop.node] for stop in stops} == expected


@pytest.mark.parametrize(("beta", "expected"), [(0.5, 0.8), (2, 0.2)])
def test_beta_trades_precision_for_recall(beta, expected):
    # Accepting one gives P = 1 and R = 1/2; accepting four gives P = 1/2 and R = 1.
    values, wanted = np.array([0.3, 0.9, 0.5, 0.1, 0.7]), np.array([True, True, False, False, False])
    assert best_threshold(values, wanted, beta) == pytest.approx(expected)


def test_a_threshold_never_falls_between_equal_values():
    assert best_threshold(np.array([0.8, 0.8, 0.2]), np.array([True, False, False]), 1) == pytest.approx(0.5)


def test_thresholds_are_fitted_on_the_pages_of_the_parents_branch():
    similarities = np.array([[0.9, 0.4, 0.1, 0.1, 0], [0.7, 0.2, 0.7, 0.2, 0], [0.5, 0.9, 0.9, 0.6, 0]])
    trial = HeldOutScores(similarities, SIBLINGS.mark([[AX], [AY], [B]]).toarray() > 0)
    # A has no pages of its own to try, so they take the shared threshold.
    assert fit_thresholds(trial, SIBLINGS, 1, "per_category") == pytest.approx([0.6, 0.3, 0.4, 0.4, 0.3])
    assert fit_thresholds(trial, SIBLINGS, 1, "shared") == pytest.approx([0.3] * 5)
    assert fit_thresholds(trial, SIBLINGS, 1, "per_parent") == pytest.approx([0.55, 0.3, 0.3, 0.55, 0.3])


def test_a_relative_similarity_is_a_share_of_the_best_siblings():
    similarities = np.array([[0.02, 0.1, 0.4, 0.01, -np.inf], [-0.2, 0, 0, -0.3, 0]])
    expected = [[1, 0.25, 1, 0.5, -np.inf], [1, -np.inf, -np.inf, 0.5, -np.inf]]
    assert relative_to_best(similarities, SIBLINGS) == pytest.approx(np.array(expected))


def test_a_relative_threshold_counts_the_steps_after_a_wrong_turn():
    # Taking the runner-up finds the second page's B, and leads the first into A and A/X.
    similarities = np.array([[0.9, 1, 0, 1, 0], [1, 1, 0, 0.8, 0], [1, 1, 0, 0.1, 0]])
    trial = HeldOutScores(similarities, SIBLINGS.mark([[B], [B], [AX]]).toarray() > 0)
    assert fit_thresholds(trial, SIBLINGS, 0.5, "relative") == pytest.approx([1] * 5, abs=1e-5)
    assert fit_thresholds(trial, SIBLINGS, 3, "relative") == pytest.approx([0.8] * 5, abs=1e-5)


def test_a_page_of_mostly_common_words_gets_just_its_category():
    faint = page([topic(JAZZ)[0], *(f"filler{number}" for number in range(40))])
    relative, absolute = (train(directory(), "centroid", {"thresholds": each}).model for each in ("relative", "shared"))
    assert paths_of(relative.predict([faint])) == [[JAZZ]]
    assert paths_of(absolute.predict([faint])) != [[JAZZ]]


def test_a_model_that_saved_no_weighting_is_read_as_the_thesis_has_it():
    model = train(directory(), "centroid", {"weighting": "counts", "thresholds": "per_category"}, quick=True).model
    saved = msgspec.msgpack.decode(model.plugin.to_bytes())
    del saved["weighting"], saved["relative"]
    old = replace(model, plugin=Centroid.from_bytes(msgspec.msgpack.encode(saved), model.tree))
    pages = [page(words_about(path, seed=100)) for path in LEAVES]
    assert old.plugin.weighting == "counts"
    assert old.predict(pages) == model.predict(pages)


def test_a_page_is_never_tried_against_its_own_site():
    # Each site has a term to itself, twice over, and all share the last.
    sites = np.repeat(np.arange(4), 2)
    counts = matrix(np.hstack([np.eye(4)[sites], np.ones((8, 1))]))
    trial = HeldOutScores.run(SIBLINGS, SIBLINGS.mark([[B]] * 8), counts, sites, "inner_product")
    assert trial.similarities[:, 3] == pytest.approx([0.5] * 8)


def test_a_score_is_the_smoothed_precision_of_like_assignments():
    trial = HeldOutScores(np.array([[0, 0, 0, 1, 0]] * 4), SIBLINGS.mark([[B], [B], [B], [AX]]).toarray() > 0)
    assert measure_precisions(trial, SIBLINGS, np.full(5, 0.5))[3] == pytest.approx([0.5, (3 + 5 * 4 / 6) / (4 + 5)])


@pytest.mark.parametrize("similarity", ["inner_product", "dice", "cosine", "jaccard", "euclid"])
def test_every_similarity_learns(similarity):
    model = train(directory(20), "centroid", {"similarity": similarity}, quick=True).model
    wanted = LEAVES * 10
    found = paths_of(model.predict([page(words_about(path, seed=100 + n)) for n, path in enumerate(wanted)]))
    assert sum(paths == [path] for paths, path in zip(found, wanted, strict=True)) >= 30


def test_a_fixed_threshold_decides_how_many_categories_a_page_gets():
    both = page(word for node in (JAZZ[:1], JAZZ, JUDO[:1], JUDO) for word in topic(node))
    low, high = (train(directory(), "centroid", {"threshold": value}).model for value in (0.3, 0.99))
    assert {JAZZ, JUDO} <= set(paths_of(low.predict([both]))[0])
    assert high.predict([both]) == [[]]


def test_one_page_in_each_category_is_enough():
    examples = listings(JAZZ, count=1) + listings(JUDO, count=1)
    model = train(examples, "centroid").model
    assert paths_of(model.predict([example.document for example in examples])) == [[JAZZ], [JUDO]]


def test_explains_with_the_terms_of_the_category():
    model = train(directory(), "centroid", quick=True).model
    assert [term for term, _ in model.explain(page([topic(JAZZ)[0], topic(JUDO)[0]]), JAZZ)] == [topic(JAZZ)[0]]


@pytest.mark.parametrize("options", [{"similarity": "manhattan"}, {"beta": 0}, {"threshold": "nan"}])
def test_bad_options_are_refused(options):
    with pytest.raises(ShiwakeError, match="Bad classifier option"):
        train(directory(), "centroid", options)
