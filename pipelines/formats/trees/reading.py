"""From a tree file's bytes to its categories, whichever layout it has."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import islice

from classifiers.errors import ShiwakeError
from pipelines.db.tables import Category
from pipelines.formats.compression import split_compression
from pipelines.formats.incoming import Problem, open_input
from pipelines.formats.readers.delimited import Layout, SheetRow, data_rows, sample_tables
from pipelines.formats.readers.xlsx import is_workbook
from pipelines.formats.trees.entries import MOST_CATEGORIES, Entry, whole_tree
from pipelines.formats.trees.headings import find_headings
from pipelines.formats.trees.lines import Line, from_lines
from pipelines.formats.trees.markdown import HEADING, from_markdown
from pipelines.formats.trees.tables import from_bare_table, from_table
from pipelines.formats.trees.workbooks import workbook_text
from pipelines.text.decoding import decode_file

_MOST_ROWS, _MOST_BYTES = 4 * MOST_CATEGORIES, 32 * 2**20
# A comment, a fence or rule, or the line by which Excel names the delimiter. Cells such as `#`, `# 2` and
# `# of sites` start rows of a table.
_COMMENT = re.compile(
    r"^[ \t]*(#(?![,;\t]| ?(?:\d+|of [^,;\t\n]*)[,;\t](?! )).*|```.*|sep=.[ \t]*|[|: -]*---[|: -]*|={3,} *)$", re.M
)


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
    whole = re.sub(r"\r\n?", "\n", text.rstrip("\x1a"))
    text = _COMMENT.sub("", whole)
    tables = sample_tables(text)
    headed = [(found, mark) for mark, rows in tables.items() if (found := find_headings(rows))]
    if headed:
        headings, mark = max(headed, key=lambda each: (each[0].count, len(tables[each[1]][each[0].row])))
        *titles, heading = tables[mark][: headings.row + 1]
        # A column may be headed in a row above.
        heading += [""] * (max(map(len, titles), default=0) - len(heading))
        if sum(map(bool, heading)) > 1:
            return from_table(_table_rows(text, name, Layout(mark, headings.row + 1, heading)), headings)
        if not _is_in_outline(text.split("\n"), headings.row):
            text = "\n" * (headings.row + 1) + "".join(text.split("\n", headings.row + 1)[headings.row + 1 :])
            whole = text
    # Only a file that says it is CSV is divided at commas, which names often hold.
    for mark in "\t,;" if split_compression(name.lower())[0].endswith(".csv") else "\t":
        if any(sum(map(bool, row)) > 1 or (mark != "\t" and any(row[1:])) for row in sample_tables(text)[mark]):
            return from_bare_table(_table_rows(text, name, Layout(mark)))
    pairs = zip(whole.split("\n"), text.split("\n"), strict=True)
    marked = _lines((raw if HEADING.match(raw) else line for raw, line in pairs), name)
    return from_markdown(marked) or from_lines(_lines(text.split("\n"), name))


def _lines(texts: Iterable[str], name: str) -> list[Line]:
    lines = ((f"{name}, line {number}", line.rstrip(" \t\u3000,;")) for number, line in enumerate(texts, 1))
    rows = _checked(SheetRow(where, [_unquoted(line)]) for where, line in lines if line.strip())
    return [Line.of(row.where, row.cells[0]) for row in rows]


def _is_in_outline(texts: Sequence[str], row: int) -> bool:
    """A word such as `Industry` is a category and no heading where it has a bullet, a parent or children."""
    # An empty cell indents, too.
    lines = [Line.of("", re.sub(r"^[,;]+", lambda run: "\t" * len(run[0]), text)) for text in texts]
    own, above, below = lines[row], [each for each in lines[:row] if each.text], [e for e in lines[row + 1 :] if e.text]
    if own.is_bulleted or any(each.is_bulleted or each.indent != above[0].indent for each in above):
        return True
    if above and own.indent > above[0].indent and lines[row - 1].text:
        return True
    has_peer = any(each.indent == own.indent and not each.is_bulleted for each in below)
    return bool(below) and (below[0].indent > own.indent or (below[0].is_bulleted and has_peer))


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
