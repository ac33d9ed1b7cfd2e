"""Fits a plugin to any of a corpus's rows: all of them, or a fold's. The model is not yet calibrated."""

from dataclasses import replace
from itertools import chain, compress

import numpy as np

from classifiers.arrays import Indices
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
        # Guessed pages go to the thinnest categories, so they say nothing of how common a category is.
        counted = examples.paths if examples.guessed is None else list(compress(examples.paths, ~examples.guessed))
        return Model(
            classifier=self._classifier,
            plugin=plugin.train(replace(examples, topics=self._topics, emphasis=self._emphasis), self._options),
            tree=tree,
            category_sizes=np.bincount(tree.mark_categories(counted).indices, minlength=len(tree.categories)),
            vocabulary=examples.pages.vocabulary,
            calibration=Calibration.unfitted(
                starting_weights(self.pseudo, tree) if self.pseudo else plugin.view_weights
            ),
            companions=count_companions(tree, paths),
            emphasis=self._emphasis,
            languages=() if plugin.reads_text else languages_of(sure, bare),
            policy=self._policy,
        )


def _fit_topics(corpus: ExampleMatrix) -> Topics:
    pages = np.concatenate([corpus.page_rows, corpus.unlabelled_rows, corpus.inner_rows])
    return Topics.fit(corpus.batch(np.sort(np.random.default_rng(0).permutation(pages)[:MOST_TOPIC_PAGES])).features)
