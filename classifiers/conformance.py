"""Tests that every plugin should pass. Subclass the suite in a file that pytest collects:

class TestMine(conformance.ClassifierSuite):
    classifier = "mine"
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from classifiers.arrays import Floats
from classifiers.calibration import Calibration
from classifiers.conformance_kit import directory, fingerprint, lesson, page, uses_pickle
from classifiers.documents import CategoryPath, Example, Guess
from classifiers.model import Model
from classifiers.plugin import Classifier, TrainingSet
from classifiers.registry import find_classifier, read_options
from classifiers.training import train
from classifiers.tree import most_specific


class ClassifierSuite:
    classifier: ClassVar[str]
    """An entry point's name, or the dotted path of a class."""
    options: ClassVar[Mapping[str, object]] = {}

    def _train(self, examples: TrainingSet) -> Classifier[Any]:
        plugin = find_classifier(self.classifier)
        return plugin.train(examples, read_options(plugin, self.options))

    def _lesson(self, examples: Sequence[Example] | None = None) -> TrainingSet:
        return lesson(directory() if examples is None else examples, find_classifier(self.classifier).reads_text)

    def _check_scores(self, examples: TrainingSet) -> None:
        plugin, pages = self._train(examples), examples.pages
        scores = np.asarray(plugin.score(pages))
        views, *flat = shape = len(plugin.view_weights), len(pages), len(examples.tree.categories)
        assert scores.shape == shape or (views == 1 and list(scores.shape) == flat), (
            f"scores have shape {scores.shape}, not {shape} (views, pages, categories)"
        )
        assert np.isfinite(scores).all(), "scores must be finite"

    def test_scores_have_the_right_shape_and_are_finite(self) -> None:
        self._check_scores(self._lesson())

    def test_copes_with_empty_pages(self) -> None:
        empty = Example(page("", "empty.example"), directory()[0].paths)
        self._check_scores(self._lesson([*directory(), empty]))
        self._check_scores(self._lesson([empty]))

    def test_copes_with_categories_that_have_one_example_or_none(self) -> None:
        self._check_scores(self._lesson(directory()[:1]))

    def test_copes_with_a_tree_of_one_category(self) -> None:
        examples = directory()[:1]
        model = train(examples, self.classifier, self.options).model
        assert np.allclose(model.probabilities([examples[0].document]), 1), "the only category must be certain"

    def test_learns_an_easy_directory(self) -> None:
        model = Model.from_bytes(train(directory(), self.classifier, self.options, quick=True).model.to_bytes())
        unseen = [example for example in directory(seed=1) if len(example.paths) == 1]
        # Calibration would make up for scores that run the wrong way, but it needs sites to hold out.
        for each in model, replace(model, calibration=Calibration.unfitted(model.plugin.view_weights)):
            guesses = each.predict([example.document for example in unseen])
            right = [bool(g) and g[0].path[0] == e.paths[0][0] for g, e in zip(guesses, unseen, strict=True)]
            assert np.mean(right) >= 0.8, "too few easy pages reach the right top-level category"

    def test_leaves_its_input_alone(self) -> None:
        examples = self._lesson()
        before = fingerprint(examples)
        plugin = self._train(examples)
        plugin.score(examples.pages)
        plugin.decide(examples.pages)
        plugin.explain(examples.pages.take(np.arange(1)), examples.tree.nodes[0])
        assert fingerprint(examples) == before, "the plugin changed its input"

    def test_saves_without_pickle(self) -> None:
        examples = self._lesson()
        plugin = self._train(examples)
        data = plugin.to_bytes()
        assert isinstance(data, bytes), "to_bytes must give bytes"
        assert not uses_pickle(data, lambda: plugin.from_bytes(data, examples.tree)), "a pickle can run any code"

    def test_results_survive_saving(self) -> None:
        examples = self._lesson()
        plugin, pages = self._train(examples), examples.pages
        loaded = plugin.from_bytes(plugin.to_bytes(), examples.tree)
        assert _close(loaded.score(pages), plugin.score(pages)), "scores change across save and load"
        assert _paths(loaded.decide(pages)) == _paths(plugin.decide(pages)), "decisions change across save and load"

    def test_results_do_not_depend_on_the_batch(self) -> None:
        examples = self._lesson()
        plugin, pages = self._train(examples), examples.pages
        singles = [pages.take(np.array([row])) for row in range(len(pages))]
        scores = np.concatenate([plugin.score(single) for single in singles], axis=-2)
        assert _close(scores, plugin.score(pages)), "scores change with the batch size"
        decisions = [paths for single in singles for paths in _paths(plugin.decide(single))]
        assert decisions == _paths(plugin.decide(pages)), "decisions change with the batch size"

    def test_decisions_are_well_formed(self) -> None:
        examples = self._lesson()
        decisions = self._train(examples).decide(examples.pages)
        assert decisions is None or len(decisions) == len(examples.pages), "decide must give a list for each page"
        for guesses in decisions or []:
            paths, scores = [guess.path for guess in guesses], [guess.score for guess in guesses]
            assert set(paths) <= set(examples.tree.nodes), "a guess is not in the tree"
            assert most_specific(paths) == paths, "a guess repeats another, or is its ancestor"
            assert all(0 <= score <= 1 for score in scores), "a guess's score must be a probability"
            assert scores == sorted(scores, reverse=True), "guesses must come best first"

    def test_explanations_are_finite_votes_by_column(self) -> None:
        examples = self._lesson()
        plugin, first = self._train(examples), examples.pages.take(np.arange(1))
        for node in examples.tree.nodes:
            votes = plugin.explain(first, node)
            assert set(votes) <= set(range(len(first.vocabulary))), "explain's keys must be columns"
            assert np.isfinite(list(votes.values())).all(), "explain's votes must be finite"


def _close(left: Floats, right: Floats) -> bool:
    # Loose enough for weights that are saved in single precision.
    return np.shape(left) == np.shape(right) and np.allclose(left, right, rtol=1e-3, atol=1e-4)


def _paths(decisions: list[list[Guess]] | None) -> list[list[CategoryPath]]:
    return [[guess.path for guess in guesses] for guesses in decisions or []]
