"""From a word to the term that it counts as."""

import re

import Stemmer

from pipelines.text.scripts import HANGUL, KANJI
from pipelines.text.stop_words import STOP_WORDS
from pipelines.text.word_lists import MAX_TERM_LENGTH
from pipelines.text.words import other_words

_MAX_REMEMBERED = 200_000
# One kanji or Korean syllable can be a word, but one letter or kana is not. Nor is a number, with or without
# a unit, or a run of prolonging marks.
_WORD = re.compile(rf"[{KANJI}{HANGUL}](?<![々〆])|(?![\dー々]+$|\d\d+[a-z]{{1,2}}$|\d(?:st|nd|rd|th)$)\w.")
_PUNCTUATION = "。、「」『』"


class TermMapper(dict[str, str]):
    """Maps a normalized word to its term, or to "" if it has none. A known word costs one look-up."""

    def __init__(self, kept: frozenset[str], stopped: frozenset[str]) -> None:
        self._stemmer = Stemmer.Stemmer("english", 0)
        self._kept = kept
        self._kept_by_stem = {self._stem(word): word for word in sorted(kept, reverse=True)}
        self._stopped = {self._stem(word) for word in stopped}

    def __missing__(self, word: str) -> str:
        if len(word) > MAX_TERM_LENGTH:
            return ""
        if len(self) >= _MAX_REMEMBERED:
            self.clear()
        self[word] = term = self.fold(word)
        return term

    def fold(self, word: str) -> str:
        """The same, worked out afresh."""
        if len(word) > MAX_TERM_LENGTH:
            return ""
        if word in self._kept:
            return "" if self._stem(word) in self._stopped else word
        word = word.strip(_PUNCTUATION).removesuffix("'s")
        if word in STOP_WORDS or not _WORD.match(word) or (stem := self._stem(word)) in self._stopped:
            return ""
        return self._kept_by_stem.get(stem, stem)

    def _stem(self, word: str) -> str:
        return str(self._stemmer.stemWord(word))


class ChunkMapper(dict[bytes, tuple[str, ...]]):
    """Maps a chunk of text with no Japanese to its terms. A known chunk costs one look-up."""

    def __init__(self, words: TermMapper) -> None:
        self._fold = words.fold

    def __missing__(self, chunk: bytes) -> tuple[str, ...]:
        terms = tuple(filter(None, map(self._fold, other_words(chunk.decode()))))
        if len(chunk) <= MAX_TERM_LENGTH:
            if len(self) >= _MAX_REMEMBERED:
                self.clear()
            self[chunk] = terms
        return terms
