"""Telling a table of data from one that lays out a page, and placing its cells in a grid."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import groupby

from pipelines.text.elements import CELLS, HEADINGS, PREFORMATTED
from pipelines.text.markdown.blocks import Table
from pipelines.text.markdown.tree import Node

Row = list[tuple[int, Node]]
"""The cells that have text, each after its column."""
Places = dict[int, tuple[int, tuple[int, ...]]]
"""For each line in a cell, `Line.row` and `Line.columns`."""

_NEVER_IN_A_CELL = PREFORMATTED | {"table"}
# Every row is written as wide as the widest, so this keeps the output linear.
_MOST_COLUMNS = 100
# In lines and in characters. A cell of Markdown is one line, so a larger one reads better as blocks.
_LARGEST_CELL, _LARGEST_UNDER_A_HEADER = (6, 600), (20, 2000)


def data_table(table: Node, lines: Sequence[str], row_edges: Sequence[tuple[int, int]]) -> tuple[Table, Places] | None:
    if table.attr("role") in ("presentation", "none") or any(table.find(_NEVER_IN_A_CELL)):
        return None
    rows = [row for row in _grid(table, row_edges) if row]
    cells = [cell for row in rows for _, cell in row]
    if len(rows) < 2 or len({column for row in rows for column, _ in row}) > _MOST_COLUMNS:
        return None
    has_header = any(table.find(["thead"])) or all(map(_is_label, (cell for _, cell in rows[0])))
    if any(table.find(["th", "thead", "caption"])):
        is_data = _are_within(cells, *_LARGEST_UNDER_A_HEADER) and any(len(row) > 1 for row in rows)
    else:
        is_data = _are_within(cells, *_LARGEST_CELL) and _looks_like_data(rows, cells)
    if not is_data:
        return None
    places = {line: (number, columns) for number, row in enumerate(rows) for line, columns in _columns(row, lines)}
    return Table(0 if has_header else None), places


def _are_within(cells: Sequence[Node], lines: int, characters: int) -> bool:
    return all(cell.lines <= lines and cell.size <= characters for cell in cells)


def _looks_like_data(rows: Sequence[Row], cells: Sequence[Node]) -> bool:
    """Its rows have cells side by side, few of those are tall, and none is a section: a heading with text under it."""
    return (
        sum(len(row) > 1 for row in rows) >= max(2, len(rows) / 3)
        and sum(cell.lines > 3 for cell in cells) < len(cells) / 5
        and not any(cell.lines > 1 and any(cell.find(HEADINGS)) for cell in cells)
    )


def _grid(table: Node, row_edges: Sequence[tuple[int, int]]) -> Iterator[Row]:
    spanning: list[tuple[int, int, int]] = []  # The first column, the one after the last, and the row after the last.
    for number, (_, row) in enumerate(groupby(table.find(CELLS), lambda cell: bisect(row_edges, cell.position))):
        spanning = [span for span in spanning if span[2] > number][:_MOST_COLUMNS]
        taken, column, placed = sorted(spanning, reverse=True), 0, []
        for cell in row:
            while taken and taken[-1][0] <= column:
                column = max(column, taken.pop()[1])
            if cell.size:
                placed.append((column, cell))
            start, column = column, column + max(cell.number("colspan", 1), 1)
            if (height := cell.number("rowspan", 1)) > 1:
                spanning.append((start, column, number + height))
        yield placed


def _is_label(cell: Node) -> bool:
    return cell.tag == "th" or sum(bold.size for bold in cell.find(HEADINGS | {"b", "strong"})) == cell.size


def _columns(row: Row, lines: Sequence[str]) -> Iterator[tuple[int, tuple[int, ...]]]:
    if len(row) == 1 or row[0][1].first != row[-1][1].first:
        yield from ((line, (column,)) for column, cell in row for line in range(cell.first, cell.last))
        return
    # The row is one line, with a tab after each cell, empty or not.
    line, columns, filled = row[0][1].first, [], 0
    for part in lines[line].split("\t"):
        columns.append(row[min(filled, len(row) - 1)][0])
        filled += bool(part)
    yield line, tuple(columns)
