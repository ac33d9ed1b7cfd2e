"""Cutting normalized text into words, each a substring of it."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from pipelines.text.analyzers import NounFinder, analyzer_loader
from pipelines.text.scripts import HANGUL, HIRAGANA, JAPANESE, MARKS, UNSPACED, beyond_ascii

# janome cuts blindly after 1,024 characters with no stop, so a long run is cut first, after hiragana if it
# can be. A digit stays with the run, because it is what marks 年 or 個 as a counter.
_RUN = f"[{JAPANESE}、「」『』]"
_ANY_JAPANESE = re.compile(_RUN)
_JAPANESE_RUN = re.compile(
    f"([0-9]?(?={_RUN})(?:{_RUN}{{1,400}}+(?!{_RUN})|{_RUN}{{200,400}}(?<=[{HIRAGANA}、])(?![{HIRAGANA}])|{_RUN}{{400}}))"
)
# MeCab's lattice takes hundreds of bytes a character, and it gives up on a very long input.
_RUNS_PER_CALL = 100

_LETTER = rf"(?:[^\W_{HANGUL}{UNSPACED}]|[{MARKS}])"
_WORD = re.compile(rf"([{HANGUL}{UNSPACED}]+)|{_LETTER}+(?:['&]{_LETTER}+)*(?:(?<=\b[cf])(?:\+\+|#))?")
# The ASCII that ends a word whatever its neighbours are.
_TO_SPACES = bytes(code if code > 127 or chr(code).isalnum() or chr(code) in "'&+#_" else 32 for code in range(256))
_SYLLABLE = re.compile(r"\w\W*")
_PAIRED = re.compile(f"[{HANGUL}{UNSPACED}]")


class WordCutter:
    def __init__(self, analyzer: str) -> None:
        self._load = analyzer_loader(analyzer)

    @cached_property
    def _find_nouns(self) -> NounFinder:
        return self._load()

    def nouns_and_chunks(self, text: str) -> tuple[list[str], list[bytes]]:
        """The fast way: the Japanese goes to the analyzer together, and the rest is only cut where it surely breaks.

        A chunk is UTF-8, and `other_words` finds its words. Nearly all are one word, and have been seen before.
        """
        nouns = []
        if _ANY_JAPANESE.search(beyond_ascii(text)):
            pieces = _JAPANESE_RUN.split(text)
            nouns, text = self._nouns(pieces[1::2]), " ".join(pieces[::2])
        return nouns, text.encode().translate(_TO_SPACES).split()

    def in_order(self, text: str) -> Iterator[str]:
        for place, piece in enumerate(_JAPANESE_RUN.split(text)):
            yield from self._nouns([piece]) if place % 2 else other_words(piece)

    def _nouns(self, runs: list[str]) -> list[str]:
        nouns: list[str] = []
        for start in range(0, len(runs), _RUNS_PER_CALL):
            # Between full stops, a run is read the same way whatever its neighbours are.
            nouns += self._find_nouns(f"。{'。'.join(runs[start : start + _RUNS_PER_CALL])}。")
        return nouns


def other_words(text: str) -> list[str]:
    """Those of a text with no Japanese."""
    if text.isascii() and text.isalnum():
        return [text]
    return [word for match in _WORD.finditer(text) for word in (_pairs(match[0]) if match[1] else (match[0],))]


def _pairs(run: str) -> list[str]:
    """Overlapping pairs of syllables stand in for words where there is no dictionary to find them with."""
    syllables = _SYLLABLE.findall(run)
    return [first + second for first, second in pairwise(syllables)] or [run]


def is_paired(word: str) -> bool:
    return bool(_PAIRED.match(word))
