"""Turning raw runs of text into clean, readable spans."""

import re

from pipelines.text.content import Span
from pipelines.text.scripts import HALF_WIDTH_KANA, JAPANESE

# Controls, lone surrogates, and marks with no width, which would split a word unseen.
_UNPRINTABLE = re.compile("[\0-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u2060\ufeff\ud800-\udfff]")
_WIDE = f"[{JAPANESE}{HALF_WIDTH_KANA}、。「」（）]"
_SOURCE_WRAP = re.compile(rf"(?<={_WIDE})[ \t]*+\n[ \t]*+(?={_WIDE})")
_MID_SENTENCE = re.compile(f"[{JAPANESE}]\n[{JAPANESE}、。]")
# A shorter line of plain text is a heading or a list item, and was not broken by a margin.
_SHORTEST_WRAPPED_LINE = 25


def printable(text: str) -> str:
    return text if text.isprintable() else _UNPRINTABLE.sub("", text)


def one_line(text: str) -> str:
    """`text` with its white space collapsed. Japanese has no spaces, so a wrapped line joins without one."""
    if not text.isascii() and "\n" in text:
        text = _SOURCE_WRAP.sub("", text)
    return " ".join(printable(text).split())


class SpanWriter:
    """Collects visible text, one line per block, with neighbours of equal weight in one span."""

    def __init__(self) -> None:
        self._runs: list[tuple[float, list[str]]] = []
        self._gap = ""
        self.length = 0

    def space(self) -> None:
        self._gap = self._gap or " "

    def new_line(self) -> None:
        self._gap = "\n"

    def write(self, text: str, weight: float) -> None:
        if text[:1].isspace():
            self.space()
        if text.isspace() or not (words := one_line(text)):
            return
        if self._runs:
            self._runs[-1][1].append(self._gap)
            self.length += len(self._gap)
        if not self._runs or self._runs[-1][0] != weight:
            self._runs.append((weight, []))
        self._runs[-1][1].append(words)
        self.length += len(words)
        self._gap = " " if text[-1].isspace() else ""

    def write_lines(self, text: str, weight: float) -> None:
        """Write text whose line breaks are meant, apart from those that a margin put inside Japanese."""
        previous = None
        for line in text.replace("\r\n", "\n").replace("\r", "\n").split("\n"):
            if previous is not None and not (
                len(previous) >= _SHORTEST_WRAPPED_LINE and _MID_SENTENCE.match(f"{previous[-1]}\n{line[:1]}")
            ):
                self.new_line()
            self.write(line, weight)
            previous = line

    def spans(self) -> list[Span]:
        return [Span("".join(parts), weight) for weight, parts in self._runs]
