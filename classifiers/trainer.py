"""Fits a plugin to any of a corpus's rows: all of them, or a fold's. The model is not yet calibrated."""

from dataclasses import replace
from itertools import chain

import numpy as np

from classifiers.arrays import Flags, Indices
from classifiers.calibration import Calibration
from classifiers.corpus import ExampleMatrix
from classifiers.emphasis import Emphasis
from classifiers.languages import languages_of
from classifiers.model import Model
from classifiers.multi_label import count_companions
from classifiers.plugin import Options, TrainingSet
from classifiers.policy import Policy
from classifiers.pseudo_examples import starting_weights, with_pseudo_examples
from classifiers.registry import find_classifier
from classifiers.topics import Topics
from classifiers.tree import Tree

MOST_TOPIC_PAGES = 8000


class Trainer:
    def __init__(
        self, classifier: str, options: Options, corpus: ExampleMatrix, tree: Tree, emphasis: Emphasis, policy: Policy
    ) -> None:
        self._classifier, self._options, self._corpus, self._tree = classifier, options, corpus, tree
        self._emphasis, self._policy = emphasis, policy
        self._plugin = find_classifier(classifier)
        self.pseudo = self._plugin.pseudo_examples if corpus.named else None
        # They read no label, so the folds share them.
        self._topics = _fit_topics(corpus) if self._plugin.reads_topics else Topics.none()

    def fit(self, labelled: Indices, unlabelled: Indices) -> Model:
        corpus, tree, plugin = self._corpus, self._tree, self._plugin
        paths = [corpus.paths[row] for row in labelled]
        if self.pseudo:
            examples = with_pseudo_examples(corpus, tree, labelled, unlabelled)
        else:
            examples = TrainingSet(tree, corpus.batch(labelled), paths, corpus.sites[labelled])
        taught = set(chain(*paths))
        bare = [
            corpus.counts.titles[row]
            for row, path in zip(corpus.name_rows, corpus.named, strict=True)
            if path not in taught
        ]
        # A page in another language may be guessed for a stray word.
        sure = examples.pages.take(np.arange(len(labelled) or len(examples.pages)))
        return Model(
            classifier=self._classifier,
            plugin=plugin.train(replace(examples, topics=self._topics, emphasis=self._emphasis), self._options),
            tree=tree,
            category_sizes=_sizes(examples, np.array([path in taught for path in tree.categories])),
            vocabulary=examples.pages.vocabulary,
            calibration=Calibration.unfitted(
                starting_weights(self.pseudo, tree) if self.pseudo else plugin.view_weights
            ),
            companions=count_companions(tree, paths),
            emphasis=self._emphasis,
            languages=() if plugin.reads_text else languages_of(sure, bare),
            policy=self._policy,
        )


def _sizes(examples: TrainingSet, taught: Flags) -> Indices:
    """Calibration weighs size on the categories that have examples, so one with none is given their usual size."""
    sizes = np.bincount(examples.tree.mark_categories(examples.paths).indices, minlength=len(taught))
    return np.where(taught | (sizes == 0), sizes, int(np.median(sizes[taught]))) if taught.any() else sizes


def _fit_topics(corpus: ExampleMatrix) -> Topics:
    pages = np.concatenate([corpus.page_rows, corpus.unlabelled_rows, corpus.inner_rows])
    return Topics.fit(corpus.batch(np.sort(np.random.default_rng(0).permutation(pages)[:MOST_TOPIC_PAGES])).features)
