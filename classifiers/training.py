"""Training a model, and predicting each example from the other sites."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import chain, islice

import msgspec
import numpy as np

from classifiers.arrays import Indices
from classifiers.batch import Batch
from classifiers.calibration import Calibration
from classifiers.corpus import ExampleMatrix
from classifiers.documents import CategoryPath, Document, Example, Guess
from classifiers.emphasis import Emphasis
from classifiers.emphasis_fit import fit_emphasis
from classifiers.errors import ShiwakeError
from classifiers.folds import calibrate, hold_out_sites, predict_held_out
from classifiers.languages import languages_of
from classifiers.model import Model
from classifiers.multi_label import count_companions
from classifiers.names.queries import Name, standing
from classifiers.novelty import NoveltyThresholds
from classifiers.outliers_fit import fit_outliers
from classifiers.plugin import TrainingSet
from classifiers.policy import DEFAULT_POLICY, Policy
from classifiers.pseudo_examples import starting_weights, with_pseudo_examples
from classifiers.registry import find_classifier, read_options
from classifiers.topics import Topics
from classifiers.tree import Tree
from classifiers.url_rules import check_rules
from classifiers.vocabulary import Vocabulary

MOST_TOPIC_PAGES = 8000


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
) -> Training:
    """Reads `examples` once. One with no category teaches nothing, and still gets its held-out prediction.

    `quick` calibrates on one fold rather than five, which takes about a third of the time. It is meant for
    a tree that is still growing, so it lets a URL rule name a category that is not there yet.

    `categories` join the tree for a plugin that `knows_names`, and so do the nodes in `names`. A plugin with
    `pseudo_examples` learns from the names too. The `unlabelled` pages give it those, and give any plugin its
    latent topics, its outliers and the calibration of inner pages.

    The model keeps `policy` and `analysis`.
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
    corpus = replace(corpus, counts=corpus.counts.under(emphasis))
    outliers = fit_outliers(corpus, tree, labelled) if reads_terms and policy.none_of_these else None
    spare = corpus.unlabelled_rows
    if outliers and not outliers.spared:
        spare = spare[~outliers.among(Batch(corpus.counts, spare, outliers.vocabulary))]
    spare = np.concatenate([spare, corpus.inner_rows])
    taught = set(chain(*corpus.paths))
    bare_names = [names[path].text for path in corpus.named if names and path in names and path not in taught]
    topics = _topics(corpus) if plugin.reads_topics else Topics.none()
    pseudo = plugin.pseudo_examples if corpus.named else None
    unfitted = Calibration.unfitted(starting_weights(pseudo, tree) if pseudo else plugin.view_weights)

    def fit(rows: Indices, unlabelled_rows: Indices) -> Model:
        paths = [corpus.paths[row] for row in rows]
        if pseudo:
            lesson = with_pseudo_examples(corpus, tree, rows, unlabelled_rows)
        else:
            pages = Batch(corpus.counts, rows, Vocabulary.fit(corpus.terms, corpus.counts, rows))
            lesson = TrainingSet(tree, pages, paths, corpus.sites[rows])
        return Model(
            classifier=classifier,
            plugin=plugin.train(replace(lesson, topics=topics, emphasis=emphasis), plugin_options),
            tree=tree,
            category_sizes=np.bincount(tree.mark_categories(lesson.paths).indices, minlength=len(tree.categories)),
            vocabulary=lesson.pages.vocabulary,
            calibration=unfitted,
            companions=count_companions(tree, paths),
            emphasis=emphasis,
            languages=languages_of(lesson.pages, bare_names) if reads_terms else (),
            policy=policy,
            analysis=analysis,
        )

    model = fit(labelled, spare)
    folds = list(islice(hold_out_sites(corpus, labelled, spare, fit), 1 if quick else None))
    calibration = calibrate(corpus, folds, model)
    if pseudo and not calibration.floors and pseudo.cosine_views:
        floors = NoveltyThresholds.on_cosine(pseudo.cosine_views, len(plugin.view_weights))
        calibration = msgspec.structs.replace(calibration, floors=floors)
    held_out = [] if quick else predict_held_out(corpus, folds, calibration)
    return Training(replace(model, calibration=calibration, outliers=outliers), held_out)


def _topics(corpus: ExampleMatrix) -> Topics:
    """They read no label, so the folds share them."""
    pages = np.concatenate([corpus.page_rows, corpus.unlabelled_rows, corpus.inner_rows])
    rows = np.sort(np.random.default_rng(0).permutation(pages)[:MOST_TOPIC_PAGES])
    return Topics.fit(Batch(corpus.counts, rows, Vocabulary.fit(corpus.terms, corpus.counts, rows)).features)
