"""A tree in Markdown, whose headings are levels. In other files, a line that begins with `#` is a comment."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from classifiers.errors import ShiwakeError
from pipelines.formats.trees.entries import Entry
from pipelines.formats.trees.lines import Line, from_outline
from pipelines.formats.trees.paths import splitter_for

HEADING = re.compile(r" {0,3}(#{1,6})[ \t\u3000]+([^\s#].*)")
_NUMBER = re.compile(r"\d+[.)]\s+")
_TITLE = re.compile(
    r"categor|taxonom|classification|\b(tree|topics|outline|list|version|v\d+)\b|\d{4}|:|カテゴリ|分類|一覧|ツリー",
    re.I,
)


class _Section(NamedTuple):
    heading: Line
    """Its `indent` is its level."""
    body: list[Line]


def from_markdown(lines: Sequence[Line]) -> list[Entry] | None:
    """None where the lines with `#` are comments or a title, so that the others are the whole tree."""
    top, sections = _sections(lines)
    body = [*top, *(line for each in sections for line in each.body)]
    if not sections or _are_comments(top, sections, body):
        return None
    if top and any(map(_is_item, top)):
        raise _doubt(sections[0].heading, "a comment", "delete the line, or put a heading above every list")
    count = len(sections)
    while sections and _is_title(sections):
        if any(map(_is_item, sections[0].body)) and len(sections) > 1:
            raise _doubt(sections[0].heading, "a title", "delete the line, or put a heading above every list")
        sections = sections[1:]
    if not sections:
        return None
    first, *rest = sections
    is_over_all = len(sections) == count and all(each.heading.indent > first.heading.indent for each in rest)
    if is_over_all and not (rest and any(map(_is_item, first.body))):
        raise _doubt(first.heading, "a title", "delete the line, or write the tree as an indented outline")
    return list(_entries(sections))


def _sections(lines: Sequence[Line]) -> tuple[list[Line], list[_Section]]:
    """With the lines above the first heading."""
    top: list[Line] = []
    sections: list[_Section] = []
    for line in lines:
        if not line.is_bulleted and (match := HEADING.fullmatch(line.text)):
            sections.append(_Section(Line(line.where, len(match[1]), _name(re.sub(r" #+$", "", match[2]))), []))
        else:
            (sections[-1].body if sections else top).append(line)
    return top, sections


def _are_comments(top: list[Line], sections: list[_Section], body: list[Line]) -> bool:
    if not body:
        return len(sections) == 1
    split = splitter_for([line.text for line in body])
    paths = [split(line.where, line.text) for line in body]
    is_one_level = len({each.heading.indent for each in sections}) == 1
    are_above = not top and not any(each.body for each in sections[:-1])
    if any(map(_is_item, body)):
        names = {each.heading.text for each in sections}
        are_paths = all(len(path) > 1 and (are_above or path[0] in names) for path in paths)
        are_below = not any(each.body for each in sections)
        return are_paths or (is_one_level and (are_below or (are_above and len(sections) > 1)))
    is_nested = len({line.indent for line in body}) > 1
    return 2 * sum(len(path) > 1 for path in paths) > len(paths) or (
        is_one_level and bool(are_above or top or is_nested)
    )


def _is_title(sections: list[_Section]) -> bool:
    """It reads like one, and is above all the others or has nothing below it."""
    first, *rest = sections
    is_over = [each.heading.indent > first.heading.indent for each in rest]
    return bool(_TITLE.search(first.heading.text)) and (all(is_over) or not (first.body or is_over[0]))


def _entries(sections: Sequence[_Section]) -> Iterator[Entry]:
    for parent, (heading, body) in zip(from_outline([each.heading for each in sections]), sections, strict=True):
        yield parent
        if text := next((line for line in body if not _is_item(line)), None):
            raise ShiwakeError(
                f"{text.where}: cannot tell whether {text.text[:60]!r} is a category below {heading.text!r};"
                " begin it with `- ` if it is, or else delete it or the lines that begin with `#`"
            )
        for item in from_outline([line._replace(text=_name(line.text)) for line in body]):
            yield Entry(item.where, parent.path + item.path)


def _is_item(line: Line) -> bool:
    return line.is_bulleted or bool(_NUMBER.match(line.text))


def _name(text: str) -> str:
    """Without its number and emphasis."""
    text = text[number.end() :] if (number := _NUMBER.match(text)) else text
    return re.sub(r"^(\*\*|__|`)(.+)\1$", r"\2", text.strip())


def _doubt(heading: Line, other: str, advice: str) -> ShiwakeError:
    return ShiwakeError(f"{heading.where}: the heading {heading.text!r} could be a category or {other}; {advice}")
