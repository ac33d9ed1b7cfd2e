"""A tree with one category on each line: whole paths, or an indented outline."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from classifiers.errors import ShiwakeError
from pipelines.formats.trees.entries import Entry, check_path
from pipelines.formats.trees.paths import splitter_for

_MARGIN = re.compile(r"(\s*)([-*+]\s+|[•・]\s*)?")
_ID = re.compile(r"^\d+ - ")


class Line(NamedTuple):
    where: str
    indent: int
    text: str
    is_bulleted: bool = False

    @classmethod
    def of(cls, where: str, raw: str) -> "Line":
        margin = _MARGIN.match(raw)
        assert margin
        indent = len(margin[1].replace("\u3000", "  ").expandtabs(4))
        return cls(where, indent, raw[margin.end() :].strip(), bool(margin[2]))


def from_lines(lines: Sequence[Line]) -> list[Entry]:
    if all(_ID.match(line.text) for line in lines):
        lines = [line._replace(text=_ID.sub("", line.text)) for line in lines]
    split = splitter_for([line.text for line in lines])
    paths = [Entry(line.where, split(line.where, line.text)) for line in lines]
    margin = min((line.indent for line in lines), default=0)
    if lines and not lines[0].is_bulleted and any(line.is_bulleted and line.indent == margin for line in lines):
        # Below a plain line, a bullet does the work of an indent.
        lines = [line._replace(indent=line.indent + (line.is_bulleted or line.indent > margin)) for line in lines]
    indented = [entry.path for line, entry in zip(lines, paths, strict=True) if line.indent > margin]
    tops = {entry.path[:1] for line, entry in zip(lines, paths, strict=True) if line.indent == margin}
    # Whole paths may be indented too, for looks or by a slip.
    if all(len(entry.path) > 1 for entry in paths) or all(len(path) > 1 and path[:1] in tops for path in indented):
        return paths
    return list(from_outline(lines))


def from_outline(lines: Sequence[Line]) -> Iterator[Entry]:
    """Each line is one name, below the nearest line above it that is indented less."""
    above: list[Line] = []
    for line in lines:
        closed = None
        while above and above[-1].indent >= line.indent:
            closed = above.pop()
        if closed and closed.indent != line.indent:
            raise ShiwakeError(f"{line.where}: {line.text!r} lines up with no category above it; correct its level")
        above.append(line)
        check_path(line.where, path := tuple(each.text for each in above))
        yield Entry(line.where, path)
