"""A page's text as the runs between its tags. Elements and images name their places by the number of a run."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate, compress, count, pairwise
from operator import add, ne

from pipelines.text.content import Span
from pipelines.text.scripts import JAPANESE
from pipelines.text.spans import one_line, printable

_LINE_BREAK = re.compile("\r\n?|[\n\v\f\x1c-\x1e\x85\u2028\u2029]")
_MID_SENTENCE = re.compile(f"[{JAPANESE}]\n[{JAPANESE}、。]")
# A shorter line of plain text is a heading or a list item, and was not broken by a margin.
_SHORTEST_WRAPPED_LINE = 25


def split_lines(text: str) -> list[str]:
    return _LINE_BREAK.split(printable(text).replace("\xa0", " "))


class Runs:
    """Parallel lists, so that a whole page is joined or measured with no loop in Python."""

    def __init__(self) -> None:
        self.texts: list[str] = []
        self.gaps: list[str] = []
        """The white space before each text. Every line, the first too, starts with a newline."""
        self.weights: list[float] = []
        self.linked: list[bool] = []
        self.gap = "\n"
        """What will come before the next text."""

    def space(self) -> None:
        self.gap = self.gap or " "

    def write(self, text: str, weight: float, linked: bool = False) -> None:
        # Most runs are clean already, and this is much quicker than cleaning them.
        if not (words := text.strip()).isprintable() or "  " in words:
            words = one_line(text)
        gap = self.gap or (" " if text[:1].isspace() else "")
        if words:
            self.texts.append(words)
            self.gaps.append(gap)
            self.weights.append(weight)
            self.linked.append(linked)
            gap = " " if text[-1].isspace() else ""
        self.gap = gap

    def write_lines(self, text: str, weight: float, linked: bool = False) -> None:
        """Write text whose spacing is meant, apart from the line breaks that a margin put inside Japanese."""
        previous = None
        for line in split_lines(text):
            if previous is not None and not (
                len(previous) >= _SHORTEST_WRAPPED_LINE and _MID_SENTENCE.match(f"{previous[-1]}\n{line[:1]}")
            ):
                self.gap = "\n"
            previous, ended = line, line.rstrip()
            if words := ended.lstrip():
                self.gap += ended[: -len(words)]
                self._add(words, weight, linked)
                self.gap = ""
            self.gap += line[len(ended) :]

    def text(self, start: int, end: int) -> str:
        return "".join(map(add, self.gaps[start:end], self.texts[start:end]))

    def offsets(self) -> list[int]:
        """Where each run's gap starts in the page's text, which lacks the first newline; then the text's length."""
        ends = list(accumulate(map(add, map(len, self.gaps), map(len, self.texts)), initial=-1))
        before_text = bisect_left(ends, 0)
        return [0] * before_text + ends[before_text:]

    def spans(self, boilerplate: Iterable[bool]) -> list[Span]:
        """Neighbours of equal weight and kind are one span. `boilerplate` has a value for each run."""
        pieces = list(map(add, self.gaps, self.texts))
        kinds = list(compress(zip(self.weights, boilerplate, strict=False), pieces))
        if not (pieces := list(filter(None, pieces))):
            return []
        pieces[0] = pieces[0][1:]
        edges = [0, *compress(count(1), map(ne, kinds, kinds[1:])), len(kinds)]
        return [
            Span("".join(pieces[start:end]), kinds[start][0], True, "boilerplate" if kinds[start][1] else "text")
            for start, end in pairwise(edges)
        ]

    def _add(self, text: str, weight: float, linked: bool) -> None:
        self.texts.append(text)
        self.gaps.append(self.gap)
        self.weights.append(weight)
        self.linked.append(linked)
