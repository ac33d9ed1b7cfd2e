"""From a tree file's bytes to its categories, whichever layout it has."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import islice

from classifiers.errors import ShiwakeError
from pipelines.db.tables import Category
from pipelines.formats.incoming import Problem, open_input
from pipelines.formats.readers.delimited import Layout, SheetRow, data_rows, sample_tables
from pipelines.formats.readers.xlsx import is_workbook
from pipelines.formats.trees.entries import MOST_CATEGORIES, Entry, whole_tree
from pipelines.formats.trees.headings import find_headings
from pipelines.formats.trees.lines import Line, from_lines
from pipelines.formats.trees.tables import from_bare_table, from_table
from pipelines.formats.trees.workbooks import workbook_text
from pipelines.text.decoding import decode_file

_MOST_ROWS, _MOST_BYTES = 4 * MOST_CATEGORIES, 32 * 2**20
# A comment, a fence or rule, or the line by which Excel names the delimiter. A lone # heads a column of numbers.
_COMMENT = re.compile(r"^[ \t]*(#(?![,;\t]).*|```.*|sep=.[ \t]*|[|: -]*---[|: -]*)$", re.M)


def read_tree(name: str) -> list[Category]:
    """Every category, parents first. Any fault is an error that names its line, since half a tree is of no use."""
    with open_input(name) as file:
        data = file.read(_MOST_BYTES + 1)
    if len(data) > _MOST_BYTES:
        raise ShiwakeError(f"{name} is larger than {_MOST_BYTES // 2**20} MiB, which is too much for a tree")
    text = workbook_text(io.BytesIO(data), name) if is_workbook(data, name) else decode_file(data)
    tree = whole_tree(_from_text(text, name))
    if not tree:
        raise ShiwakeError(f"{name} names no category; write a path such as Arts/Music on each line")
    return tree


def _from_text(text: str, name: str) -> Iterable[Entry]:
    if re.match(r'\s*(<[?!a-zA-Z]|\{\s*"|\[\s*\{|%PDF|shiwake model|SQLite format)', text):
        raise ShiwakeError(f"{name} is not a list or a table; save the tree as text, CSV, TSV or xlsx")
    text = _COMMENT.sub("", re.sub(r"\r\n?", "\n", text.rstrip("\x1a")))
    tables = sample_tables(text)
    headed = [(found, mark) for mark, rows in tables.items() if (found := find_headings(rows))]
    if headed:
        headings, mark = max(headed, key=lambda each: (each[0].count, len(tables[each[1]][each[0].row])))
        *titles, heading = tables[mark][: headings.row + 1]
        # A column may be headed in a row above.
        heading += [""] * (max(map(len, titles), default=0) - len(heading))
        if sum(map(bool, heading)) > 1:
            return from_table(_table_rows(text, name, Layout(mark, headings.row + 1, heading)), headings)
        text = "\n" * (headings.row + 1) + "".join(text.split("\n", headings.row + 1)[headings.row + 1 :])
    # Only a file that says it is CSV is divided at commas, which names often hold.
    for mark in "\t,;" if re.search(r"\.csv(\.gz|\.xz)?$", name, re.I) else "\t":
        if any(sum(map(bool, row)) > 1 or (mark != "\t" and any(row[1:])) for row in sample_tables(text)[mark]):
            return from_bare_table(_table_rows(text, name, Layout(mark)))
    lines = ((f"{name}, line {number}", line.rstrip(" \t\u3000,;")) for number, line in enumerate(text.split("\n"), 1))
    rows = _checked(SheetRow(where, [_unquoted(line)]) for where, line in lines if line.strip())
    return from_lines([Line.of(row.where, row.cells[0]) for row in rows])


def _table_rows(text: str, name: str, layout: Layout) -> Sequence[SheetRow]:
    """A description may have several lines, but a stray quotation mark must not swallow categories."""
    rows = _checked(data_rows(text, name, layout))
    reader = csv.reader(io.StringIO(text), delimiter=layout.delimiter, skipinitialspace=True, strict=True)
    while True:
        first = reader.line_num + 1
        try:
            if next(reader, None) is None:
                return rows
        except csv.Error:
            if reader.line_num > first:
                raise ShiwakeError(f"{name}, line {first}: a quotation mark is not closed") from None


def _checked(rows: Iterable[SheetRow | Problem]) -> Sequence[SheetRow]:
    sound = []
    for row in islice(rows, _MOST_ROWS + 1):
        if isinstance(row, Problem):
            raise ShiwakeError(str(row))
        sound.append(row)
    if len(sound) > _MOST_ROWS:
        raise ShiwakeError(f"{sound[-1].where}: more than {_MOST_ROWS:,} rows are too many for a tree")
    return sound


def _unquoted(line: str) -> str:
    """A spreadsheet quotes a cell that holds a comma, even where there is only one column."""
    return line[1:-1].replace('""', '"') if len(line) > 1 and line[0] == line[-1] == '"' else line
