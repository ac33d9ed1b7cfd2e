"""Categories that go together: the examples of one are often filed under another as well."""

from collections.abc import Sequence

import numpy as np

from classifiers.arrays import Floats, Sparse, scale_rows
from classifiers.documents import CategoryPath
from classifiers.tree import Tree


def count_companions(tree: Tree, paths: Sequence[Sequence[CategoryPath]]) -> Sparse:
    """By category and node, the share of the category's examples that are also under a node off its own path."""
    members = tree.mark_categories(paths)
    sizes = members.sum(axis=0)
    others = (members.T @ tree.mark_nodes(paths)).tocsr() - scale_rows(tree.category_lineages, sizes)
    return scale_rows(others, 1 / (sizes + 1))


def node_shares(shares: Floats, companions: Sparse, tree: Tree) -> tuple[Floats, Floats]:
    """From the categories' shares, each node's: first as it is, and then with what the companions imply."""
    own = np.minimum(shares @ tree.category_lineages, 1)
    return own, np.minimum(own + shares @ companions, 1) if companions.nnz else own
