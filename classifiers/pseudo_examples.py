"""A training set of real examples, names, and the unlabelled pages chosen for categories that have few."""

from collections.abc import Sequence
from math import log

import numpy as np

from classifiers.arrays import Flags, Floats, Indices, ranks_within
from classifiers.batch import Batch
from classifiers.corpus import ExampleMatrix
from classifiers.documents import CategoryPath
from classifiers.names.feedback import ENOUGH_EXAMPLES, MOST_PAGES, NOWHERE, Feedback
from classifiers.plugin import PseudoExamples, TrainingSet
from classifiers.tree import Tree
from classifiers.vocabulary import Vocabulary

# Of a real example. For a category with none it rises to 1 as the others fill, or they would outweigh it.
LEAST_WEIGHT = 0.3
# A category's chosen pages count half when they are this few: a lone page would only vouch for itself.
HALF_TRUST_PAGES = 10
# A term on fewer unlabelled pages carries nothing over to others, and lets the model learn its guesses by heart.
FEWEST_HOLDERS = 3
# The size of tree up to which a plugin's starting weights hold.
USUAL_CATEGORIES = 150


def with_pseudo_examples(corpus: ExampleMatrix, tree: Tree, labelled: Indices, unlabelled: Indices) -> TrainingSet:
    """Reads only the rows given, and the names, so a fold learns nothing from the sites that it holds out."""
    vocabulary = _vocabulary(corpus, np.concatenate([labelled, corpus.name_rows]), unlabelled)
    paths = [corpus.paths[row] for row in labelled]
    members = tree.mark_categories(paths)
    sizes = np.bincount(members.indices, minlength=len(tree.categories))
    chosen = np.full(len(unlabelled), NOWHERE)
    if len(unlabelled) and sizes.min() < ENOUGH_EXAMPLES:
        examples, names, pages = (
            Batch(corpus.counts, rows, vocabulary).features for rows in (labelled, corpus.name_rows, unlabelled)
        )
        chosen = Feedback(pages, names).choose(members.T @ examples, sizes, _untaught(tree, paths))
    found, categories = unlabelled[chosen != NOWHERE], chosen[chosen != NOWHERE]
    rows = np.concatenate([labelled, corpus.name_rows, found])
    paths += [[path] for path in tree.categories] + [[tree.categories[number]] for number in categories]
    weights = np.concatenate([np.ones(len(rows) - len(found)), _weights(categories, sizes)], dtype=np.float32)
    lesson, name_pages = (Batch(corpus.counts, some, vocabulary) for some in (rows, corpus.name_rows))
    guessed = np.isin(rows, found[~_promoted(categories, sizes)])
    return TrainingSet(tree, lesson, paths, corpus.sites[rows], weights, name_pages, guessed)


def starting_weights(pseudo: PseudoExamples, tree: Tree) -> tuple[float, ...]:
    """In a large tree they are sharper, or hundreds of categories that do not match would outvote the one that does."""
    sharpness = max(1, log(len(tree.categories), USUAL_CATEGORIES))
    return tuple(sharpness * weight for weight in pseudo.view_weights)


def _vocabulary(corpus: ExampleMatrix, given: Indices, unlabelled: Indices) -> Vocabulary:
    rarity = Vocabulary.fit(corpus.terms, corpus.counts, np.concatenate([given, unlabelled])).rarity
    useful = (corpus.counts.presence(given) > 0) | (corpus.counts.presence(unlabelled) >= FEWEST_HOLDERS)
    return Vocabulary(corpus.terms, rarity * useful)


def _untaught(tree: Tree, paths: Sequence[Sequence[CategoryPath]]) -> Flags:
    """For each category, whether its whole branch has no example."""
    below = tree.mark_nodes(paths).sum(axis=0)
    return np.asarray(below[[tree.node_numbers[path] for path in tree.categories]] == 0)


def _mean_size(sizes: Indices) -> float:
    """Of the categories that have examples."""
    return float(sizes.sum() / max(1, np.count_nonzero(sizes)))


def _promoted(categories: Indices, sizes: Indices) -> Flags:
    """A category with no examples would never win, so as many of its pages as others have examples count as real."""
    ranks = ranks_within(categories, np.arange(len(categories)))
    return np.asarray((sizes[categories] == 0) & (ranks < _mean_size(sizes)))


def _weights(categories: Indices, sizes: Indices) -> Floats:
    fullness = min(1, _mean_size(sizes) / MOST_PAGES)
    fellows = np.bincount(categories)[categories]
    return np.asarray(
        (LEAST_WEIGHT + (1 - LEAST_WEIGHT) * fullness / (1 + sizes[categories]))
        * fellows
        / (fellows + HALF_TRUST_PAGES)
    )
