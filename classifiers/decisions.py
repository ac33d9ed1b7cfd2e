"""From probabilities to accepted categories: as deep as pays, by expected hierarchical F1."""

import numpy as np

from classifiers.arrays import Floats
from classifiers.documents import Guess
from classifiers.tree import Tree, most_specific


def decide(probabilities: Floats, tree: Tree, several: bool) -> list[list[Guess]]:
    """`probabilities` has a row for each page and a column for each node.

    F1 is twice the nodes shared by the guessed and the true paths, over the nodes on both. The node with
    the best expected F1 is accepted; with `several`, so is any other that is more likely right than not.
    """
    expected_shared = (tree.node_lineages @ probabilities.T).T
    expected_true = probabilities.sum(axis=1, keepdims=True)
    best_nodes = np.argmax(expected_shared / (tree.depths + expected_true), axis=1)
    decisions = []
    for best, row in zip(best_nodes, probabilities, strict=True):
        nodes = [best, *np.flatnonzero(row > 0.5)] if several else [best]
        paths = most_specific(tree.nodes[node] for node in nodes)
        guesses = [Guess(path, float(row[tree.node_numbers[path]])) for path in paths]
        decisions.append(sorted(guesses, key=lambda guess: -guess.score))
    return decisions
