"""A tree in columns: tiers, whole paths, or names with their parents, levels or codes."""

import re
from collections.abc import Iterable, Iterator, Sequence

from classifiers.documents import CategoryPath
from classifiers.errors import ShiwakeError
from pipelines.formats.readers.delimited import SheetRow
from pipelines.formats.trees.entries import Entry
from pipelines.formats.trees.headings import Headings
from pipelines.formats.trees.lines import Line, from_lines, from_outline
from pipelines.formats.trees.parents import Node, paths_by_code, paths_by_parent
from pipelines.formats.trees.paths import splitter_for

_ITEM = re.compile(r"[^,;|、，；\n\u2028]+")
_CODE = re.compile(r"[A-Z]?[\d.-]*")
_ADVICE = "head the columns `tier 1`, `tier 2` and so on, or `id`, `parent` and `name`, or `path` and `description`"


def from_table(rows: Sequence[SheetRow], headings: Headings) -> Iterator[Entry]:
    roles, tiers = headings.roles, headings.tiers
    for row, path in zip(rows, _paths(rows, headings), strict=True):
        names = [*_cells(row, roles.get("name", [])), *_items(row, roles.get("other_names", []))]
        names += [
            splitter_for([cell])(row.where, cell)[-1]
            for cell in _cells(row, roles.get("path", [])[1:])
            if cell.strip("/> ")
        ]
        description = " ".join(_cells(row, roles.get("description", [])))
        yield Entry(row.where, path, description, _items(row, roles.get("keywords", [])), tuple(names))
        for depth, columns in enumerate(tiers[: len(path)], 1):
            if translations := _cells(row, columns[1:]):
                yield Entry(row.where, path[:depth], other_names=tuple(translations))


def from_bare_table(rows: Sequence[SheetRow]) -> list[Entry]:
    """With no headings, columns can only be tiers, and must look it: the first repeats itself or has gaps."""
    columns = sorted({column for row in rows for column, cell in enumerate(row.cells) if cell})
    firsts = [_cell(row, columns[0]) for row in rows]
    has_codes = any(all(_CODE.fullmatch(_cell(row, column)) for row in rows) for column in columns)
    if (
        has_codes
        or (all(firsts) and len(set(firsts)) == len(firsts))
        or 2 * sum("/" in each for each in firsts) > len(rows)
    ):
        where = next((row.where for row in rows if sum(map(bool, row.cells)) > 1), rows[0].where)
        raise ShiwakeError(f"{where}: cannot tell what the columns hold; {_ADVICE}")
    return [Entry(row.where, path) for row, path in zip(rows, _paths_by_tier(rows, columns), strict=True)]


def _paths(rows: Sequence[SheetRow], headings: Headings) -> list[CategoryPath]:
    column = {role: columns[0] for role, columns in headings.roles.items()}
    tiers = [columns[0] for columns in headings.tiers]
    if len(tiers) > 1 or (tiers and not column.keys() & {"parent", "path"}):
        if {"id", "parent", "name"} <= column.keys():
            nodes = [Node(row.where, *(_cell(row, column[role]) for role in ("id", "parent", "name"))) for row in rows]
            return list(_completed(nodes, _paths_by_tier(rows, tiers)))
        return list(_paths_by_tier(rows, tiers + _last_tier(rows, tiers, column.get("name"))))
    own = column.get("name", column.get("path", tiers[0] if tiers else 0))
    if "parent" in column:
        return paths_by_parent([_node(row, column, own) for row in rows])
    texts = [_named(row, column.get("path", own)) for row in rows]
    entries = from_lines([Line(row.where, 0, text) for row, text in zip(rows, texts, strict=True)])
    paths = [entry.path for entry in entries]
    parents = [path[:-1] for path in paths if len(path) > 1]
    # A column headed `category` may as well hold names, a few of them with a slash.
    if "path" in column and parents and (2 * len(parents) > len(paths) or set(parents) <= set(paths)):
        return paths
    if "level" in column:
        return [entry.path for entry in from_outline([_levelled(row, column["level"], own) for row in rows])]
    if "id" in column:
        return list(paths_by_code([_node(row, column, own) for row in rows]))
    return paths if "path" in column else [(text,) for text in texts]


def _completed(nodes: Sequence[Node], paths: Iterable[CategoryPath]) -> Iterator[CategoryPath]:
    """Of the two ways in one table, the tiers count. Where they stop at the parent, the row's name comes next."""
    by_id: dict[str, CategoryPath] = {}
    for node, path in zip(nodes, paths, strict=True):
        stops_short = node.name and (not path or (node.parent and path == by_id.get(node.parent)))
        by_id[node.id] = whole = (*path, node.name) if stops_short else path
        yield whole


def _last_tier(rows: Sequence[SheetRow], tiers: list[int], name: int | None) -> list[int]:
    """A column of names mostly repeats or translates the row's last tier. Where rows share their tiers, it is one."""
    if name is None:
        return []
    if all(_CODE.fullmatch(_cell(row, tier)) for row in rows for tier in tiers):
        raise ShiwakeError(f"{rows[0].where}: the tiers hold codes and no names; {_ADVICE}")
    full = [tuple(_cells(row, tiers)) for row in rows if _cell(row, name) not in ("", *_cells(row, tiers))]
    return [name] if 2 * len(full) > len(rows) and len(set(full)) < len(full) else []


def _paths_by_tier(rows: Sequence[SheetRow], columns: Sequence[int]) -> Iterator[CategoryPath]:
    """An empty cell before a name repeats the one above it, as a merged cell does."""
    above: CategoryPath = ()
    for row in rows:
        names = [_cell(row, column) for column in columns]
        while names and names[-1] in ("", "-"):
            names.pop()
        for depth, name in enumerate(names):
            if not name:
                if len(above) <= depth or tuple(names[:depth]) != above[:depth]:
                    raise ShiwakeError(f"{row.where}: tier {depth + 1} is empty, so {names[-1]!r} has no parent")
                names[depth] = above[depth]
        above = tuple(names) or above
        yield tuple(names)


def _node(row: SheetRow, column: dict[str, int], own: int) -> Node:
    return Node(row.where, _cell(row, column.get("id")), _cell(row, column.get("parent")), _named(row, own))


def _levelled(row: SheetRow, column: int, own: int) -> Line:
    if not (level := re.search(r"\d{1,9}", _cell(row, column))):
        raise ShiwakeError(f"{row.where}: the level must be a number, not {_cell(row, column)!r}")
    return Line(row.where, int(level[0]), _named(row, own))


def _named(row: SheetRow, column: int) -> str:
    if not (name := _cell(row, column)):
        raise ShiwakeError(f"{row.where}: the category has no name")
    return name


def _cell(row: SheetRow, column: int | None) -> str:
    return row.cells[column] if column is not None and column < len(row.cells) else ""


def _cells(row: SheetRow, columns: Sequence[int]) -> list[str]:
    return [cell for column in columns if (cell := _cell(row, column))]


def _items(row: SheetRow, columns: Sequence[int]) -> tuple[str, ...]:
    return tuple(item.strip() for cell in _cells(row, columns) for item in _ITEM.findall(cell) if item.strip())
