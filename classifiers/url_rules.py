"""What an address says about a page: a university's top page is also classified starting from Education."""

from collections.abc import Sequence
from urllib.parse import urlsplit

import numpy as np

from classifiers.arrays import Floats
from classifiers.decisions import back_off, decide
from classifiers.documents import CategoryPath
from classifiers.errors import ShiwakeError
from classifiers.policy import UrlRule
from classifiers.tree import Tree, lineage


def check_rules(rules: Sequence[UrlRule], tree: Tree) -> None:
    for rule in rules:
        if rule.category not in tree.node_numbers:
            raise ShiwakeError(
                f"The URL rule for {rule.domain} names the category {'/'.join(rule.category)!r}, "
                "which the tree does not have. Correct the rule, or remove it."
            )


def starting_points(rules: Sequence[UrlRule], url: str, tree: Tree) -> list[CategoryPath]:
    """The categories of the rules that match, but for any that a growing tree still lacks."""
    if not rules:
        return []
    try:
        address = urlsplit(url)
    except ValueError:
        return []
    host = _dotted(address.hostname or "")
    depth = sum(bool(folder) for folder in address.path.split("/")[:-1])
    return [
        rule.category
        for rule in rules
        if host.endswith(_dotted(rule.domain))
        and (rule.max_path_depth is None or depth <= rule.max_path_depth)
        and rule.category in tree.node_numbers
    ]


def descend(start: CategoryPath, shares: Floats, tree: Tree, min_precision: float) -> CategoryPath:
    """The usual choice of depth, from one page's shares of the nodes, given that it belongs under `start`."""
    branch = tree.branch(start)
    given = np.zeros_like(shares)
    given[branch] = shares[branch] / max(shares[branch.start], 1e-35)
    given[[tree.node_numbers[node] for node in lineage(start)]] = 1
    [[best]] = decide(given[None], tree, several=False)
    return back_off(best.path, given, tree, min_precision)


def _dotted(domain: str) -> str:
    """With a dot in front, so that one name ends another only at a dot."""
    name = domain.strip(".").lower()
    try:
        return "." + (name if name.isascii() else name.encode("idna").decode())
    except UnicodeError:
        return "." + name
