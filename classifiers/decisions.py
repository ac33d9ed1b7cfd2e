"""Chooses the categories to accept from their probabilities, by maximising expected hierarchical F1."""

from collections.abc import Iterable

import numpy as np

from classifiers.arrays import Flags, Floats
from classifiers.documents import CategoryPath, Guess
from classifiers.tree import Tree, most_specific

# A further category is accepted when it is likelier than not.
FURTHER_CHANCE = 0.5


def accepted_nodes(probabilities: Floats, tree: Tree, several: bool) -> Flags:
    """Like `probabilities`, it has a row for each page and a column for each node.

    F1 is twice the nodes shared by the guessed and the true paths, over the nodes on both. The node with
    the best expected F1 is accepted; with `several`, so is any other that is likely enough.
    """
    expected_shared = (tree.node_lineages @ probabilities.T).T
    expected_true = probabilities.sum(axis=1, keepdims=True)
    best_nodes = np.argmax(expected_shared / (tree.depths + expected_true), axis=1)
    accepted = (probabilities > FURTHER_CHANCE) & several
    accepted[np.arange(len(accepted)), best_nodes] = True
    if several:
        # A node with an accepted descendant is implied.
        accepted &= (accepted @ tree.node_lineages) == 1
    return np.asarray(accepted)


def decide(probabilities: Floats, tree: Tree, several: bool, scores: Floats | None = None) -> list[list[Guess]]:
    """Each page's accepted nodes, with their `scores` where those differ from the probabilities that decide."""
    rows = zip(accepted_nodes(probabilities, tree, several), probabilities if scores is None else scores, strict=True)
    return [ranked((tree.nodes[node] for node in np.flatnonzero(nodes)), row, tree) for nodes, row in rows]


def ranked(paths: Iterable[CategoryPath], probabilities: Floats, tree: Tree) -> list[Guess]:
    """The most specific of one page's paths, best first."""
    guesses = [Guess(path, float(probabilities[tree.node_numbers[path]])) for path in most_specific(paths)]
    return sorted(guesses, key=lambda guess: -guess.score)


def back_off(path: CategoryPath, probabilities: Floats, tree: Tree, minimum: float) -> CategoryPath:
    """The deepest node on the way to `path` that is likely enough for one page, or else the root."""
    while path and float(probabilities[tree.node_numbers[path]]) < minimum:
        path = path[:-1]
    return path
