"""Training a model, and predicting each example from the other sites."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np

from classifiers.arrays import Indices
from classifiers.batch import Batch
from classifiers.calibration import Calibration
from classifiers.corpus import ExampleMatrix
from classifiers.documents import CategoryPath, Example, Guess
from classifiers.errors import ShiwakeError
from classifiers.folds import calibrate, hold_out_sites, predict_held_out
from classifiers.model import Model
from classifiers.plugin import TrainingSet
from classifiers.policy import DEFAULT_POLICY, Policy
from classifiers.registry import find_classifier, read_options
from classifiers.tree import Tree
from classifiers.url_rules import check_rules
from classifiers.vocabulary import Vocabulary


@dataclass(frozen=True, slots=True)
class Training:
    """A trained model, and each example's prediction by a model that did not see its site."""

    model: Model
    held_out: list[list[Guess]]
    """For each example, the prediction of a model that did not train on its site, or on its page where
    there is only one site. The whole list is empty after quick training."""


def train(
    examples: Iterable[Example],
    classifier: str = "linear",
    options: Mapping[str, object] | None = None,
    quick: bool = False,
    *,
    policy: Policy = DEFAULT_POLICY,
    categories: Iterable[CategoryPath] = (),
    analysis: str = "",
) -> Training:
    """Reads `examples` once. One with no category teaches nothing, and still gets its held-out prediction.

    `quick` calibrates on one fold rather than five, which takes about a third of the time. It is meant for
    a tree that is still growing, so it lets a URL rule name a category that is not there yet.

    `categories` join the tree for a plugin that `knows_names`. The model keeps `policy` and `analysis`.
    """
    plugin = find_classifier(classifier)
    plugin_options = read_options(plugin, options or {})
    corpus = ExampleMatrix.read(examples, plugin.reads_text, policy)
    labelled = np.flatnonzero([bool(paths) for paths in corpus.paths])
    tree = Tree(chain(*corpus.paths, categories if plugin.knows_names else ()))
    if not tree.categories:
        raise ShiwakeError("There are no labelled pages to train on. Crawl a directory, or import some.")
    if not quick:
        check_rules(policy.url_rules, tree)
    unfitted = Calibration.unfitted(plugin.view_weights)

    def fit(rows: Indices) -> Model:
        vocabulary = Vocabulary.fit(corpus.terms, corpus.counts, rows)
        paths = [corpus.paths[row] for row in rows]
        lesson = TrainingSet(tree, Batch(corpus.counts, rows, vocabulary), paths, corpus.sites[rows])
        sizes = np.bincount(tree.mark_categories(paths).indices, minlength=len(tree.categories))
        trained = plugin.train(lesson, plugin_options)
        return Model(classifier, trained, tree, sizes, vocabulary, unfitted, policy, analysis)

    model = fit(labelled)
    folds = list(islice(hold_out_sites(corpus, labelled, fit), 1 if quick else None))
    calibration = calibrate(corpus, folds, model)
    held_out = [] if quick else predict_held_out(corpus, folds, calibration)
    return Training(replace(model, calibration=calibration), held_out)
