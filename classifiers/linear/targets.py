"""Which functions the tree needs: one for each category's own pages, and one for each whole branch."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from classifiers.arrays import Sparse
from classifiers.documents import CategoryPath
from classifiers.tree import Tree


class Targets:
    """Categories come first, in the tree's order, so that close rivals are fitted in the same block."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        # By depth, which gathers the few branches that span most of the pages into one block.
        self._branches = sorted({node[:-1] for node in tree.nodes} - {()}, key=lambda node: (len(node), node))
        self._branch_numbers = {node: at for at, node in enumerate(self._branches, len(tree.categories))}
        self.views = np.array([self._levels(path) for path in tree.categories]).T
        """The targets that speak for each category: its own, its parent, and its top two ancestors."""

    def __len__(self) -> int:
        return len(self._tree.categories) + len(self._branches)

    def of_node(self, node: CategoryPath) -> int:
        return self._branch_numbers.get(node) or self._tree.category_numbers[node]

    def mark(self, paths: Sequence[Sequence[CategoryPath]]) -> Sparse:
        """A row for each target, with 1 under the examples that belong to it."""
        tree = self._tree
        branches = tree.mark_nodes(paths)[:, [tree.node_numbers[node] for node in self._branches]]
        return sparse.hstack([tree.mark_categories(paths), branches]).T.tocsr()

    def _levels(self, path: CategoryPath) -> list[int]:
        ancestors = [path[:-1] or path, path[:1], path[:2]]
        return [self._tree.category_numbers[path], *map(self.of_node, ancestors)]
