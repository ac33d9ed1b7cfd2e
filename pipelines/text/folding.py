"""From a word to the term that it counts as."""

import re
from collections.abc import Callable

import Stemmer

from pipelines.text.memo import Memo
from pipelines.text.scripts import HANGUL, KANJI
from pipelines.text.stop_words import STOP_WORDS
from pipelines.text.word_lists import MAX_TERM_LENGTH
from pipelines.text.words import other_words

_MAX_REMEMBERED = 200_000
# One kanji or Korean syllable can be a word, but one letter or kana is not. Nor is a number, with or without
# a unit, or a run of prolonging marks.
_WORD = re.compile(rf"[{KANJI}{HANGUL}](?<![々〆])|(?![\dー々]+$|\d\d+[a-z]{{1,2}}$|\d(?:st|nd|rd|th)$)\w.")
_PUNCTUATION = "。、「」『』"


class TermMapper:
    """Maps normalized text to terms."""

    def __init__(self, kept: frozenset[str], stopped: frozenset[str]) -> None:
        self._stem: Callable[[str], str] = Stemmer.Stemmer("english", 0).stemWord
        self._kept = kept
        self._kept_by_stem = {self._stem(word): word for word in sorted(kept, reverse=True)}
        self._stopped = {self._stem(word) for word in stopped}
        self.of_word = Memo(self._fold, _MAX_REMEMBERED, MAX_TERM_LENGTH)
        """Empty for a word that has no term."""
        self.of_chunk = Memo(self._fold_chunk, _MAX_REMEMBERED, MAX_TERM_LENGTH)

    def _fold_chunk(self, chunk: bytes) -> tuple[str, ...]:
        return tuple(filter(None, map(self._fold, other_words(chunk.decode()))))

    def _fold(self, word: str) -> str:
        if len(word) > MAX_TERM_LENGTH:
            return ""
        if word in self._kept:
            return "" if self._stem(word) in self._stopped else word
        word = word.strip(_PUNCTUATION).removesuffix("'s")
        if word in STOP_WORDS or not _WORD.match(word) or (stem := self._stem(word)) in self._stopped:
            return ""
        return self._kept_by_stem.get(stem, stem)
