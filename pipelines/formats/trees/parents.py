"""A tree whose rows each give one name, and point to their parent."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from classifiers.documents import CategoryPath
from classifiers.errors import ShiwakeError
from pipelines.formats.trees.entries import check_path

_NO_PARENT = ("", "0", "-1", "-", "null", "none", "nan", "n/a", "root", "なし")


class Node(NamedTuple):
    where: str
    id: str
    parent: str
    name: str


def paths_by_parent(nodes: Sequence[Node]) -> list[CategoryPath]:
    """A parent is given by its id or its name, and may come before or after its children."""
    by_id: dict[str, Node] = {}
    by_name: defaultdict[str, dict[tuple[str, str], Node]] = defaultdict(dict)
    for node in nodes:
        if node.id and (first := by_id.setdefault(_plain(node.id), node))[2:] != node[2:]:
            raise ShiwakeError(f"{node.where}: the id {node.id} is already that of {first.name!r} ({first.where})")
        by_name[_plain(node.name)].setdefault((node.id, node.parent), node)
    # Two columns of names, parent and child, have no rows for the top categories.
    are_pairs = not by_id and all(_plain(node.parent) not in _NO_PARENT for node in nodes)

    def parent_of(node: Node) -> Node | None:
        if (wanted := _plain(node.parent)) in by_id:
            # Some tables mark a top category as its own parent.
            return None if wanted == _plain(node.id) else by_id[wanted]
        named = [each for each in by_name.get(wanted, {}).values() if each != node]
        if len(named) > 1:
            raise ShiwakeError(
                f"{node.where}: the parent {node.parent!r} could be that of {named[0].where} or {named[1].where};"
                " give the categories ids"
            )
        if named or wanted in _NO_PARENT:
            return named[0] if named else None
        if are_pairs:
            return Node(node.where, "", "", node.parent)
        raise ShiwakeError(f"{node.where}: no row has the id or name {node.parent!r}, the parent of {node.name!r}")

    def path_of(node: Node) -> CategoryPath:
        chain = [node]
        while parent := parent_of(chain[0]):
            if parent in chain:
                circle = " > ".join(each.name for each in (parent, *chain[: chain.index(parent) + 1]))
                raise ShiwakeError(f"{parent.where}: {parent.name!r} is its own ancestor: {circle}")
            chain.insert(0, parent)
            check_path(node.where, tuple(each.name for each in chain))
        return tuple(each.name for each in chain)

    return [path_of(node) for node in nodes]


def paths_by_code(nodes: Sequence[Node]) -> Iterator[CategoryPath]:
    """With no parent column, a code that extends one just above it is below that: 01, 011, 0111."""
    above: list[Node] = []
    for node in nodes:
        while above and not _extends(_plain(node.id), _plain(above[-1].id)):
            above.pop()
        above.append(node)
        check_path(node.where, path := tuple(each.name for each in above))
        yield path


def _extends(code: str, parent: str) -> bool:
    if span := re.fullmatch(r"(\d+)-(\d+)", parent):
        # NAICS has sectors such as 31-33.
        if len(code) > len(span[1]) and code.isdigit():
            return span[1] <= code[: len(span[1])] <= span[2]
    elif re.fullmatch("[a-z]", parent) and code[:1].isdigit():
        # ISIC and its national versions have lettered sections above numbered divisions.
        return True
    return bool(parent) and code != parent and code.startswith(parent)


def _plain(cell: str) -> str:
    """A spreadsheet may write the id 7 as 7.0 in a column that has blanks."""
    return re.sub(r"^(\d+)\.0+$", r"\1", unicodedata.normalize("NFKC", cell).casefold())
