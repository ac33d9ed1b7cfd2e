"""Tracks the tag weight at each point of a stream of tags, closed properly or not."""

import re
from collections.abc import Mapping

from turbohtml import Token

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_NESTING = frozenset(["strong", "center", "blink", "b", "i", "s", "tt", "u", "big", "em", "note", "font"])
# These do not nest: each tag, opening or closing, ends the one open in its group.
_GROUP = {
    **dict.fromkeys(_HEADINGS, "heading"),
    **dict.fromkeys(["li", "ul", "ol", "menu", "dir"], "li"),
    **dict.fromkeys(["dt", "dd", "dl"], "dt"),
}
_CELLS = frozenset(["td", "th", "tr", "caption"])
_FONT_SIZE = re.compile(r"\s*([+-]?)([0-9]{1,3})")
_NORMAL_FONT_SIZE = 3
_FONT_SIZES = {4: "font_large", 5: "font_larger", 6: "font_largest"}

EMPHASIS_TAGS = frozenset([*_NESTING, *_GROUP, *_CELLS, "table"])

_Open = tuple[float | None, "_Open | None"]
"""The largest weight of a tag and of those of the same name around it, and the nearest of those."""


class Emphasis:
    def __init__(self, weights: Mapping[str, float]) -> None:
        self.weight = 1.0
        self._weights = weights
        self._open: dict[str, _Open] = {}
        self._outside_tables: list[dict[str, _Open]] = []

    def start(self, tag: str, token: Token) -> None:
        if tag in _NESTING:
            outer = self._open.get(tag)
            names = _font_names(token) if tag == "font" else [tag]
            found = [self._weights[name] for name in names if name in self._weights]
            if outer and outer[0] is not None:
                found.append(outer[0])
            self._open[tag] = (max(found, default=None), outer)
        elif tag in _GROUP:
            self._open[_GROUP[tag]] = (self._weights.get(tag), None)
        elif tag == "table":
            self._outside_tables.append(self._open.copy())
        else:
            self._leave_cell()
        self._update()

    def end(self, tag: str) -> None:
        if tag in _NESTING or tag in _GROUP:
            closed = self._open.pop(_GROUP.get(tag, tag), None)
            if closed and closed[1]:
                self._open[tag] = closed[1]
        elif tag == "table" and self._outside_tables:
            self._open = self._outside_tables.pop()
        else:
            self._leave_cell()
        self._update()

    def _leave_cell(self) -> None:
        """As in a browser, what is left open in a table cell ends with it."""
        if self._outside_tables:
            self._open = self._outside_tables[-1].copy()

    def _update(self) -> None:
        largest = None
        for weight, _ in self._open.values():
            if weight is not None and (largest is None or weight > largest):
                largest = weight
        self.weight = 1.0 if largest is None else largest


def _font_names(font: Token) -> list[str]:
    names = ["font_color"] if font.attr("color") else []
    if match := _FONT_SIZE.match(font.attr("size") or ""):
        size = int(match[1] + match[2]) + (_NORMAL_FONT_SIZE if match[1] else 0)
        if size > _NORMAL_FONT_SIZE:
            names.append(_FONT_SIZES[min(size, max(_FONT_SIZES))])
    return names
