from math import log, sqrt

import numpy as np
import pytest

from classifiers.bayes import Bayes, BayesOptions
from classifiers.conformance_kit import lesson
from classifiers.documents import Example
from classifiers.training import train
from tests.classifiers.samples import page

MUSIC, JAZZ, OPERA, FOOD = ("Music",), ("Music", "Jazz"), ("Music", "Opera"), ("Food",)
# Two terms, so m is 2. At the root, P(a) = (4 + 1) / (8 + 2) = 1/2.
EXAMPLES = [Example(page(words), (path,)) for words, path in [("aaa", JAZZ), ("ab", OPERA), ("b", MUSIC), ("bb", FOOD)]]
A_IN_MUSIC = (4 + 2 * 0.5) / (6 + 2)
CHANCE_OF_A = {
    FOOD: (0 + 2 * 0.5) / (2 + 2),
    JAZZ: (3 + 2 * A_IN_MUSIC) / (3 + 2),
    OPERA: (1 + 2 * A_IN_MUSIC) / (2 + 2),
    MUSIC: (0 + 2 * A_IN_MUSIC) / (1 + 2),
    ("Sports", "Sumo"): 0.5,
}


@pytest.mark.parametrize(("path", "chance"), CHANCE_OF_A.items())
def test_each_node_is_smoothed_towards_its_parent(path, chance):
    examples = lesson(EXAMPLES, keep_text=False)
    scores = Bayes.train(examples, BayesOptions(smoothing=1)).score(examples.pages.take(np.array([1])))
    expected = (log(chance / 0.5) + log((1 - chance) / 0.5)) / sqrt(2)
    assert scores[0, examples.tree.category_numbers[path]] == pytest.approx(expected, abs=1e-6)


def test_a_term_is_explained_by_its_log_likelihood_ratio():
    model = train(EXAMPLES, "bayes", {"smoothing": 1}).model
    assert model.explain(page("aabz"), JAZZ) == [("a", pytest.approx(2 * log(CHANCE_OF_A[JAZZ] / 0.5)))]
    assert model.explain(page("aabz"), MUSIC) == [("a", pytest.approx(2 * log(A_IN_MUSIC / 0.5)))]
