"""Backslashes wherever CommonMark or GFM would read text as markup, and as few others as can be told cheaply."""

import re
from collections.abc import Iterator
from string import punctuation

_PUNCTUATION = frozenset(punctuation)
_SPACE = frozenset(["", " ", "\t", "\n"])
_INLINE = re.compile(
    rf"""
    \\(?=[{re.escape(punctuation)}]|$)
    | <(?=[A-Za-z/!?]|[^\s<>@]*+@)   # A tag or an autolink
    | &(?=\#?[A-Za-z0-9]{{1,32}};)
    """,
    re.M | re.X,
)
_BLOCK_START = re.compile(
    r"""
    ^(?:
        (\#)\#{0,5}(?![^ \t\n])
      | (>)
      | ([-+*])(?![^ \t\n])
      | [0-9]{1,9}([.)])(?![^ \t\n])
      | (~{3,})
      | (\*++)[* \t]*+$ | (_++)[_ \t]*+$ | (=)=*+$   # A thematic break, or a heading's underline
      | (?=[|: \t]*+-)([-|:])[-|: \t]*+$             # Either of those, or the row under a table's header
      | (\[)[ xX]\](?![^ \t\n])                      # A task
    )
    """,
    re.M | re.X,
)
_DELIMITERS = {mark: re.compile(f"{re.escape(mark)}+") for mark in "*_~"}
_LINK_MIDDLE = re.compile(r"\]\(")


def escape_paragraph(text: str) -> str:
    """Its lines must have no white space at their ends."""
    places = set(_inline(text))
    firsts = {mark: text.find(mark) for mark in _DELIMITERS}
    for match in _BLOCK_START.finditer(text):
        start, end = match.span(match.lastindex or 0)
        # After an escaped mark, the rest of a row of them could close emphasis that an earlier line opened.
        places.update(range(start, end) if firsts.get(text[start], start) < start else [start])
    if text.startswith("[") and "]:" in text:
        places.add(0)
    return _with_backslashes(text, places)


def escape_heading(text: str) -> str:
    places, before_hashes = set(_inline(text)), text.rstrip("#")
    if before_hashes != text and before_hashes[-1:] in _SPACE:
        places.add(len(before_hashes))
    return _with_backslashes(text, places)


def escape_cell(text: str) -> str:
    return _with_backslashes(text, set(_inline(text))).replace("|", "\\|")


def _inline(text: str) -> Iterator[int]:
    yield from (match.start() for match in _INLINE.finditer(text))
    if text.count("`") > 1:
        yield from (place for place, character in enumerate(text) if character == "`")
    if (bracket := text.find("[")) >= 0:
        yield from (match.start() for match in _LINK_MIDDLE.finditer(text, bracket))
    for mark in _DELIMITERS:
        if text.count(mark) > 1:
            yield from _openers(text, mark)


def _openers(text: str, mark: str) -> Iterator[int]:
    """The marks that could open emphasis which a later one could close. Without those, the others are plain text."""
    closed_later = False
    for start, end in reversed([match.span() for match in _DELIMITERS[mark].finditer(text)]):
        before, after = text[max(start - 1, 0) : start], text[end : end + 1]
        if closed_later and _flanks(mark, after, before):
            yield from range(start, end)
        closed_later = closed_later or _flanks(mark, before, after)


def _flanks(mark: str, inside: str, outside: str) -> bool:
    return inside not in _SPACE and not (outside.isalnum() and (mark == "_" or inside in _PUNCTUATION))


def _with_backslashes(text: str, places: set[int]) -> str:
    edges = sorted(places)
    return "\\".join(text[start:end] for start, end in zip([0, *edges], [*edges, len(text)], strict=True))
