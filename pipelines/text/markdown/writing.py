"""Lines that know their blocks, as CommonMark with GFM's tables."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise, takewhile
from operator import attrgetter

from pipelines.text.markdown.blocks import Code, Container, Heading, Item, Line, Paragraph, Table
from pipelines.text.markdown.escaping import escape_cell, escape_heading, escape_paragraph
from pipelines.text.markdown.gutters import has_numbers_between, is_number

_BACKTICKS = re.compile("`+")
_HARD_BREAK = "  \n"
_PLACE = attrgetter("containers", "block")


def write(lines: Iterable[Line]) -> str:
    written: list[str] = []
    previous: tuple[Container, ...] = ()
    delimiters: dict[int, str] = {}
    opened_item = False  # An item of several blocks is set off from the next.
    for (containers, _), group in groupby((line for line in lines if line.text.strip()), _PLACE):
        shared = len(list(takewhile(lambda pair: pair[0] is pair[1], zip(previous, containers, strict=False))))
        left, entered = next(iter(previous[shared:]), None), next(iter(containers[shared:]), None)
        if isinstance(left, Item) and isinstance(entered, Item) and left.of is not entered.of:
            # With the same delimiter, it would go on counting from the list above.
            delimiters[id(entered.of)] = ")" if delimiters.get(id(left.of), ".") == "." else "."
        markers = [_marker(each, delimiters) for each in containers]
        indents = [marker if marker == "> " else " " * len(marker) for marker in markers]
        if written and not (opened_item and _is_tight(previous[:shared], left, entered)):
            written.append("".join(indents[:shared]).rstrip())
        first, *others = _block(list(group)).split("\n")
        indent = "".join(indents)
        written.append("".join(indents[:shared] + markers[shared:]) + first)
        written += [indent + line if line else indent.rstrip() for line in others]
        previous, opened_item = containers, any(isinstance(each, Item) for each in containers[shared:])
    return "\n".join(written)


def _marker(container: Container, delimiters: dict[int, str]) -> str:
    if not isinstance(container, Item):
        return "> "
    return "- " if container.number is None else f"{container.number}{delimiters.get(id(container.of), '.')} "


def _is_tight(shared: Sequence[Container], left: Container | None, entered: Container | None) -> bool:
    """Whether a block needs no blank line above it: it starts a list's next item, or a list inside an item."""
    if not isinstance(entered, Item):
        return False
    if left:
        return isinstance(left, Item) and left.of is entered.of
    return bool(shared) and isinstance(shared[-1], Item) and entered.number in (None, 1)


def _block(lines: list[Line]) -> str:
    match lines[0].block:
        case Heading(level):
            return f"{'#' * level} {escape_heading(' '.join(_trimmed(line.text) for line in lines))}"
        case Code(language):
            return _code(lines, language)
        case Table(header):
            return _table(lines, header)
        case Paragraph(separator):
            return _paragraph(lines, separator)


def _paragraph(lines: list[Line], separator: str) -> str:
    return escape_paragraph(separator.join(_trimmed(line.text) for line in lines)).replace("\n", _HARD_BREAK)


def _trimmed(text: str) -> str:
    return " ".join(filter(None, text.strip().split("\t")))


def _code(lines: list[Line], language: str) -> str:
    pieces = [lines[0].text.rstrip()]
    has_gutter = has_numbers_between(lines)
    for above, line in pairwise(lines):
        is_beside = has_gutter and is_number(above) and not is_number(line)
        pieces += ["\t" if is_beside else "\n" * (1 + (0 if has_gutter else line.blanks)), line.text.rstrip()]
    code = "".join(pieces)
    fence = "`" * max([3, *(len(run) + 1 for run in _BACKTICKS.findall(code))])
    return f"{fence}{language}\n{code}\n{fence}"


def _table(lines: list[Line], header: int | None) -> str:
    rows: dict[int, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for line in lines:
        for number, part in enumerate(line.text.split("\t")):
            if part.strip():
                rows[line.row][line.columns[min(number, len(line.columns) - 1)]].append(part.strip())
    columns = sorted({column for row in rows.values() for column in row})
    if len(columns) < 2:
        return _paragraph(lines, "\n")
    cells = [[escape_cell(" ".join(row.get(column, ()))) for column in columns] for row in rows.values()]
    # GFM has no table without a header, and a row of data would be a false one.
    names = cells.pop(0) if lines[0].row == header else [""] * len(columns)
    return "\n".join(f"| {' | '.join(row)} |" for row in [names, ["---"] * len(columns), *cells])
