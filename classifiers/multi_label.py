"""Probabilities for a tree whose pages may have several categories. A softmax gives two sure ones a half each."""

from collections.abc import Sequence

import msgspec
import numpy as np

from classifiers.arrays import Floats, Sparse, scale_rows
from classifiers.documents import CategoryPath
from classifiers.evidence import Evidence
from classifiers.tree import Tree

# Under a node's summed scores, which are often zero.
LEAST_SCORE = 0.02


def count_companions(tree: Tree, paths: Sequence[Sequence[CategoryPath]]) -> Sparse:
    """By category and node, the share of the category's examples that are also under a node off its own path."""
    members = tree.mark_categories(paths)
    sizes = members.sum(axis=0)
    others = (members.T @ tree.mark_nodes(paths)).tocsr() - scale_rows(tree.category_lineages, sizes)
    return scale_rows(others, 1 / (sizes + 1))


def signs_of(shares: Floats, evidence: Evidence, companions: Sparse, tree: Tree) -> Floats:
    """From the categories' shares, four signs by page and node. None is higher for a child than for its parent."""
    own = tree.sum_up(shares)
    best, implied = own[:, tree.leaves].max(axis=1, keepdims=True), np.minimum(own + shares @ companions, 1)

    def log_odds(part: Floats, taken: Floats) -> Floats:
        return np.asarray(np.log(np.maximum(part, 1e-30) / np.maximum(1 - taken, 1e-6)))

    return np.stack(
        [
            log_odds(own, own),
            # A runner-up that stands clear of the rest, however far ahead the winner is.
            log_odds(own, best),
            # A node that the examples of the page's likely categories are often under as well.
            log_odds(implied, implied),
            # The plugin's first view, in which categories do not compete.
            np.log(np.maximum(evidence.views[0], 0) @ tree.category_lineages + LEAST_SCORE),
        ]
    )


class MultiLabelScaling(msgspec.Struct, frozen=True):
    """A logistic regression on the first of `signs_of`, as many as there are slopes."""

    slopes: tuple[float, ...]
    offset: float

    def apply(self, signs: Floats) -> Floats:
        return logistic(self.slopes, self.offset, signs[: len(self.slopes)])


def logistic(slopes: Sequence[float], offset: float, signs: Floats) -> Floats:
    logits = np.tensordot(np.array(slopes, np.float32), signs, 1) + offset
    return np.asarray(1 / (1 + np.exp(np.minimum(-logits, 80))))
