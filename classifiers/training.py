"""Training a model, and predicting each example from the other sites."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import chain, islice

import msgspec
import numpy as np

from classifiers.arrays import Indices
from classifiers.batch import Batch
from classifiers.corpus import ExampleMatrix
from classifiers.documents import CategoryPath, Document, Example, Guess
from classifiers.emphasis import Emphasis
from classifiers.emphasis_fit import fit_emphasis
from classifiers.errors import ShiwakeError
from classifiers.folds import calibrate, hold_out_sites, predict_held_out
from classifiers.model import Model
from classifiers.names.queries import Name, standing
from classifiers.novelty import NoveltyThresholds
from classifiers.outliers import Outliers
from classifiers.outliers_fit import fit_outliers
from classifiers.policy import DEFAULT_POLICY, Policy
from classifiers.registry import find_classifier, read_options
from classifiers.threads import in_threads
from classifiers.trainer import Trainer
from classifiers.tree import Tree
from classifiers.url_rules import check_rules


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
    names: Mapping[CategoryPath, Name] | None = None,
    unlabelled: Iterable[Document] = (),
    analysis: str = "",
    threads: int = 1,
) -> Training:
    """Reads `examples` once. One with no category teaches nothing, and still gets its held-out prediction.

    `quick` calibrates on one fold rather than five, which takes about a third of the time. It is meant for
    a tree that is still growing, so it lets a URL rule name a category that is not there yet.

    `categories` join the tree for a plugin that `knows_names`, and so do the nodes in `names`. A plugin with
    `pseudo_examples` learns from the names too. The `unlabelled` pages give it those, and give any plugin its
    latent topics, its outliers and the calibration of inner pages.

    The model keeps `policy` and `analysis`. A plugin that `is_thread_safe` has `threads` of its folds fitted at once.
    """
    plugin = find_classifier(classifier)
    plugin_options = read_options(plugin, options or {})
    corpus = ExampleMatrix.read(
        examples, plugin.reads_text, policy, names if plugin.pseudo_examples else None, unlabelled
    )
    labelled = np.flatnonzero([bool(paths) for paths in corpus.paths])
    tree = Tree(
        chain(*corpus.paths, corpus.named, chain(categories, standing(names or {})) if plugin.knows_names else ())
    )
    if not tree.categories:
        raise ShiwakeError(
            "There are no labelled pages to train on. Crawl a directory, import some, or give a tree with --categories."
        )
    if not quick:
        check_rules(policy.url_rules, tree)
    # A plugin that reads the text may know any language and any word.
    reads_terms = not plugin.reads_text
    emphasis = fit_emphasis(corpus, labelled) if reads_terms else Emphasis()
    corpus = corpus.under(emphasis)
    outliers = fit_outliers(corpus, tree, labelled) if reads_terms and policy.none_of_these else None
    trainer = Trainer(classifier, plugin_options, corpus, tree, emphasis, policy)
    candidates = _candidates(corpus, outliers)
    splits = list(islice(hold_out_sites(corpus, labelled, candidates), 1 if quick else None))
    lessons = [(labelled, candidates), *((split.labelled, split.unlabelled) for split in splits)]
    threads = threads if vars(plugin).get("is_thread_safe") else 1
    model, *others = in_threads(lambda rows: trainer.fit(*rows), lessons, threads)
    folds = [split.fold(corpus, other) for split, other in zip(splits, others, strict=True)]
    calibration = calibrate(corpus, folds, model, threads)
    if trainer.pseudo and not calibration.floors and trainer.pseudo.cosine_views:
        floors = NoveltyThresholds.on_cosine(trainer.pseudo.cosine_views, len(plugin.view_weights))
        calibration = msgspec.structs.replace(calibration, floors=floors)
    held_out = [] if quick else predict_held_out(corpus, folds, calibration, threads)
    return Training(replace(model, calibration=calibration, outliers=outliers, analysis=analysis), held_out)


def _candidates(corpus: ExampleMatrix, outliers: Outliers | None) -> Indices:
    """The rows that may become pseudo-examples. Outliers stay where they may be of a category with no examples."""
    rows = corpus.unlabelled_rows
    if outliers and outliers.sparing.all():
        rows = rows[~outliers.among(Batch(corpus.counts, rows, outliers.vocabulary))]
    return np.concatenate([rows, corpus.inner_rows])
