"""From probabilities to accepted categories: as deep as pays, by expected hierarchical F1."""

import numpy as np

from classifiers.arrays import Floats
from classifiers.documents import Guess
from classifiers.tree import Tree


def decide(probabilities: Floats, tree: Tree) -> list[list[Guess]]:
    """`probabilities` has a row for each page and a column for each node."""
    expected_hits = (tree.node_lineages @ probabilities.T).T
    expected_size = probabilities.sum(axis=1, keepdims=True)
    best = np.argmax(expected_hits / (tree.depths + expected_size), axis=1)
    return [
        [Guess(tree.nodes[node], min(1.0, float(row[node])))]
        for node, row in zip(best, probabilities, strict=True)
    ]
