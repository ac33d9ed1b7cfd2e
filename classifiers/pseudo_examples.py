"""A training set of real examples, names, and the unlabelled pages chosen for categories that have few."""

import numpy as np

from classifiers.arrays import Indices
from classifiers.batch import Batch
from classifiers.corpus import ExampleMatrix
from classifiers.names import feedback
from classifiers.plugin import TrainingSet
from classifiers.tree import Tree
from classifiers.vocabulary import Vocabulary


def with_pseudo_examples(corpus: ExampleMatrix, tree: Tree, labelled: Indices, unlabelled: Indices) -> TrainingSet:
    """Reads only the rows given, and the names, so a fold learns nothing from the sites that it holds out."""
    vocabulary = Vocabulary.fit(corpus.terms, corpus.counts, np.concatenate([labelled, unlabelled, corpus.name_rows]))
    paths = [corpus.paths[row] for row in labelled]
    members = tree.mark_categories(paths)
    chosen = np.full(len(unlabelled), -1)
    if len(unlabelled):
        examples, names, pages = (
            Batch(corpus.counts, rows, vocabulary).features for rows in (labelled, corpus.name_rows, unlabelled)
        )
        sizes = np.bincount(members.indices, minlength=len(tree.categories))
        chosen = feedback.choose_pages(pages, names, members.T @ examples, sizes)
    taken = np.flatnonzero(chosen >= 0)
    rows = np.concatenate([labelled, corpus.name_rows, unlabelled[taken]])
    paths += [[path] for path in tree.categories] + [[tree.categories[number]] for number in chosen[taken]]
    weights = np.ones(len(rows), np.float32)
    weights[len(rows) - len(taken) :] = feedback.PSEUDO_WEIGHT
    return TrainingSet(tree, Batch(corpus.counts, rows, vocabulary), paths, corpus.sites[rows], weights)
