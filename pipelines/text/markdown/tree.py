"""A page's elements as a tree over its lines."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from turbohtml import Token

from pipelines.text.elements import CELLS, Element
from pipelines.text.runs import Runs


@dataclass(eq=False, slots=True)
class Node:
    tag: str
    token: Token
    first: int
    last: int
    """Its first line, and the line after its last."""
    size: int
    """In characters."""
    whole: bool
    """Whether it has its lines to itself."""
    children: list["Node"]

    @property
    def position(self) -> tuple[int, int]:
        return self.token.line, self.token.col

    @property
    def lines(self) -> int:
        return self.last - self.first

    def attr(self, name: str) -> str:
        return self.token.attr(name) or ""

    def number(self, name: str, default: int) -> int:
        given = self.attr(name).strip()
        return int(given) if given.isdecimal() and len(given) < 9 else default

    def find(self, tags: Collection[str], barriers: Collection[str] = ()) -> Iterator["Node"]:
        """The outermost elements of these kinds below it, in order, apart from those inside a barrier."""
        waiting = self.children[::-1]
        while waiting:
            if (node := waiting.pop()).tag in tags:
                yield node
            elif node.tag not in barriers:
                waiting += reversed(node.children)


def tree_of(
    elements: Sequence[Element], openings: Sequence[Token], runs: Runs, starts: Sequence[int]
) -> tuple[list[Node], list[Node]]:
    """The outermost nodes, and all of them, each after those inside it. `starts` are an `Outline`'s."""
    # By what is written before it, since a hidden run at an element's edge makes no difference.
    written = list(accumulate(map(len, runs.texts), initial=0))
    edges = [written[run] for run in starts]
    roots: list[Node] = []
    nodes: list[Node] = []
    for (tag, _, start, end), token in zip(elements, openings, strict=True):
        # Runs cannot tell an empty cell before an element from one inside it; places in the source can.
        opened, inside = (token.line, token.col), len(roots)
        while inside and roots[inside - 1].position > opened:
            inside -= 1
        children = roots[inside:]
        del roots[inside:]
        before, after = written[start], written[end]
        if before < after or tag in CELLS:
            first, last = bisect_right(edges, before) - 1, bisect_left(edges, after)
            whole = before < after and (edges[first], edges[last]) == (before, after)
            nodes.append(Node(tag, token, first, last, after - before, whole, children))
            roots.append(nodes[-1])
    return roots, nodes
