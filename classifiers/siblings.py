"""The tree as groups of siblings, in which an inner category's own pages are one more child of it."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from classifiers.arrays import Floats, Sparse
from classifiers.documents import CategoryPath
from classifiers.tree import Tree

ROOT = -1


class Siblings:
    """Members are the tree's nodes, each with all the pages below it, and then the inner categories' own pages.

    A parent always has a lower number than its children.
    """

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        branches = {node[:-1] for node in tree.nodes}
        self._inner = [path for path in tree.categories if path in branches]
        above = [*(node[:-1] for node in tree.nodes), *self._inner]
        self.parents = np.array([tree.node_numbers.get(path, ROOT) for path in above])
        self.groups = {int(parent): np.flatnonzero(self.parents == parent) for parent in np.unique(self.parents)}
        self.routes = self.mark([[path] for path in tree.categories])
        """A row for each category, with 1 under the members on the way down to its pages."""

    def __len__(self) -> int:
        return len(self.parents)

    def is_own_pages(self, member: int) -> bool:
        return member >= len(self.tree.nodes)

    def best_in_group(self, values: Floats) -> Floats:
        """In each row, which has a column for each member, the highest value among the member and its siblings."""
        _, groups, sizes = np.unique(self.parents, return_inverse=True, return_counts=True)
        return np.maximum.reduceat(values[:, np.argsort(groups)], sizes.cumsum() - sizes, axis=1)[:, groups]

    def mark(self, paths: Sequence[Sequence[CategoryPath]]) -> Sparse:
        """A row for each example, with 1 under the members that it belongs to."""
        own = self.tree.mark_categories(paths)[:, [self.tree.category_numbers[path] for path in self._inner]]
        return sparse.hstack([self.tree.mark_nodes(paths), own], format="csr")
