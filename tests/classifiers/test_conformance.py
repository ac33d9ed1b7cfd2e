import json
import pickle
import subprocess
import sys
import zlib

import numpy as np
import pytest

from classifiers import conformance
from classifiers.documents import Guess
from classifiers.plugin import Classifier


class TestLinear(conformance.ClassifierSuite):
    classifier = "linear"


class TestBayes(conformance.ClassifierSuite):
    classifier = "bayes"


class TestCentroid(conformance.ClassifierSuite):
    classifier = "centroid"


class Sound(Classifier):
    def __init__(self, sums):
        self.sums = sums

    @classmethod
    def train(cls, examples, options):
        return cls((examples.pages.vectors.T @ examples.tree.mark_categories(examples.paths)).toarray())

    def score(self, pages):
        return pages.vectors @ self.sums

    def to_bytes(self):
        return json.dumps(self.sums.tolist()).encode()

    @classmethod
    def from_bytes(cls, data, tree):
        return cls(np.array(json.loads(data)))


class TestSound(conformance.ClassifierSuite):
    classifier = f"{__name__}.Sound"


class PicklesLists(Sound):
    def to_bytes(self):
        return pickle.dumps(self.sums.tolist())

    @classmethod
    def from_bytes(cls, data, tree):
        return cls(np.array(pickle.loads(data)))


class HidesAPickle(Sound):
    def to_bytes(self):
        return zlib.compress(pickle.dumps(self.sums))

    @classmethod
    def from_bytes(cls, data, tree):
        return cls(pickle.loads(zlib.decompress(data)))


class Transposes(Sound):
    def score(self, pages):
        return super().score(pages).T


class TakesLogOfZero(Sound):
    def score(self, pages):
        with np.errstate(divide="ignore"):
            return np.log(super().score(pages))


class ScalesInPlace(Sound):
    def score(self, pages):
        pages.vectors.data *= 2
        return super().score(pages)


class SortsInPlace(Sound):
    @classmethod
    def train(cls, examples, options):
        examples.paths.sort()
        return super().train(examples, options)


class RoundsOnSaving(Sound):
    def to_bytes(self):
        return json.dumps(self.sums.round().tolist()).encode()


class CentresOnTheBatch(Sound):
    def score(self, pages):
        scores = super().score(pages)
        return scores - scores.mean(axis=0)


class GivesDistances(Sound):
    def score(self, pages):
        return -super().score(pages)


class InventsACategory(Sound):
    def decide(self, pages):
        return [[Guess(("Elsewhere",), 1.0)]] * len(pages)


class ExplainsByWord(Sound):
    def explain(self, page, path):
        return {"jazz": 1.0}


@pytest.mark.parametrize(
    ("plugin", "check", "message"),
    [
        (PicklesLists, "saves_without_pickle", "pickle"),
        (HidesAPickle, "saves_without_pickle", "pickle"),
        (Transposes, "scores_have_the_right_shape_and_are_finite", "shape"),
        (TakesLogOfZero, "copes_with_empty_pages", "finite"),
        (ScalesInPlace, "leaves_its_input_alone", "changed its input"),
        (SortsInPlace, "leaves_its_input_alone", "changed its input"),
        (RoundsOnSaving, "results_survive_saving", "save and load"),
        (CentresOnTheBatch, "results_do_not_depend_on_the_batch", "batch size"),
        (GivesDistances, "learns_an_easy_directory", "too few"),
        (InventsACategory, "decisions_are_well_formed", "not in the tree"),
        (ExplainsByWord, "explanations_are_finite_votes_by_column", "columns"),
    ],
)
def test_a_broken_plugin_is_caught(plugin, check, message):
    class Suite(conformance.ClassifierSuite):
        classifier = f"{__name__}.{plugin.__name__}"

    with pytest.raises(AssertionError, match=message):
        getattr(Suite(), f"test_{check}")()


def test_importing_the_suite_or_a_plugin_needs_no_optional_package():
    code = "import sys, classifiers.conformance, classifiers.embedding; print({'pytest', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
