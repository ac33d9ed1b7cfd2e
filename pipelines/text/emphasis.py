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

_Outer = tuple[float | None, "_Outer | None"]
"""The weight that a tag had before it was opened again, and the same for the opening before that."""


class Emphasis:
    def __init__(self, weights: Mapping[str, float]) -> None:
        self.open: dict[str, float] = {}
        """The weight of each open tag or group that has one. Text takes the largest."""
        self._weights = weights
        self._outer: dict[str, _Outer | None] = {}
        self._outside_tables: list[tuple[dict[str, float], dict[str, _Outer | None]]] = []

    def start(self, tag: str, token: Token) -> None:
        if group := _GROUP.get(tag):
            if (weight := self._weights.get(tag)) is None:
                self.open.pop(group, None)
            else:
                self.open[group] = weight
        elif tag in _NESTING:
            largest = self.open.get(tag)
            self._outer[tag] = largest, self._outer.get(tag)
            for name in _font_names(token) if tag == "font" else (tag,):
                if (weight := self._weights.get(name)) is not None and (largest is None or weight > largest):
                    self.open[tag] = largest = weight
        elif tag == "table":
            self._outside_tables.append((self.open.copy(), self._outer.copy()))
        else:
            self._leave_cell()

    def end(self, tag: str) -> None:
        if group := _GROUP.get(tag):
            self.open.pop(group, None)
        elif tag in _NESTING:
            weight, self._outer[tag] = self._outer.get(tag) or (None, None)
            if weight is None:
                self.open.pop(tag, None)
            else:
                self.open[tag] = weight
        elif tag == "table" and self._outside_tables:
            self.open, self._outer = self._outside_tables.pop()
        else:
            self._leave_cell()

    def _leave_cell(self) -> None:
        """As in a browser, what is left open in a table cell ends with it."""
        if self._outside_tables:
            weights, outer = self._outside_tables[-1]
            self.open, self._outer = weights.copy(), outer.copy()


def _font_names(font: Token) -> list[str]:
    names = ["font_color"] if font.attr("color") else []
    if match := _FONT_SIZE.match(font.attr("size") or ""):
        size = int(match[1] + match[2]) + (_NORMAL_FONT_SIZE if match[1] else 0)
        if size > _NORMAL_FONT_SIZE:
            names.append(_FONT_SIZES[min(size, max(_FONT_SIZES))])
    return names
