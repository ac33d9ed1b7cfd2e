"""Cutting normalized text into words, each a substring of it."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from pipelines.text.analyzers import NounFinder, analyzer_loader
from pipelines.text.scripts import HANGUL, HIRAGANA, JAPANESE, MARKS, UNSPACED

# janome cuts blindly after 1,024 characters with no stop, so a long run is cut first, after hiragana if it
# can be. A digit stays with the run, because it is what marks 年 or 個 as a counter.
_RUN = f"[{JAPANESE}、「」『』]"
_JAPANESE_RUN = re.compile(
    f"([0-9]?(?={_RUN})(?:{_RUN}{{1,400}}+(?!{_RUN})|{_RUN}{{200,400}}(?<=[{HIRAGANA}、])(?![{HIRAGANA}])|{_RUN}{{400}}))"
)
# MeCab's lattice takes hundreds of bytes a character, and it gives up on a very long input.
_RUNS_PER_CALL = 100

_LETTER = rf"(?:[^\W_{HANGUL}{UNSPACED}]|[{MARKS}])"
_WORD = re.compile(rf"([{HANGUL}{UNSPACED}]+)|{_LETTER}+(?:['&]{_LETTER}+)*(?:(?<=\b[cf])(?:\+\+|#))?")
_ASCII_WORD = re.compile(r"[a-z0-9]+(?:['&][a-z0-9]+)*(?:(?<=\b[cf])(?:\+\+|#))?")
_SYLLABLE = re.compile(r"\w\W*")
_PAIRED = re.compile(f"[{HANGUL}{UNSPACED}]")


class WordCutter:
    def __init__(self, analyzer: str) -> None:
        self._load = analyzer_loader(analyzer)

    @cached_property
    def _find_nouns(self) -> NounFinder:
        return self._load()

    def in_any_order(self, text: str) -> list[str]:
        """The fast way: all the Japanese goes to the analyzer together."""
        if text.isascii():
            return _ASCII_WORD.findall(text)
        pieces = _JAPANESE_RUN.split(text)
        return self._nouns(pieces[1::2]) + _other_words(" ".join(pieces[::2]))

    def in_order(self, text: str) -> Iterator[str]:
        for place, piece in enumerate(_JAPANESE_RUN.split(text)):
            yield from self._nouns([piece]) if place % 2 else _other_words(piece)

    def _nouns(self, runs: list[str]) -> list[str]:
        nouns: list[str] = []
        for start in range(0, len(runs), _RUNS_PER_CALL):
            # Between full stops, a run is read the same way whatever its neighbours are.
            nouns += self._find_nouns(f"。{'。'.join(runs[start : start + _RUNS_PER_CALL])}。")
        return nouns


def _other_words(text: str) -> list[str]:
    words: list[str] = []
    for chunk in text.split():
        if chunk.isascii():
            words += (chunk,) if chunk.isalnum() else _ASCII_WORD.findall(chunk)
            continue
        for match in _WORD.finditer(chunk):
            words += _pairs(match[0]) if match[1] else (match[0],)
    return words


def _pairs(run: str) -> list[str]:
    """Overlapping pairs of syllables stand in for words where there is no dictionary to find them with."""
    syllables = _SYLLABLE.findall(run)
    return [first + second for first, second in pairwise(syllables)] or [run]


def is_paired(word: str) -> bool:
    return bool(_PAIRED.match(word))
