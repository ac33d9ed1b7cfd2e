"""Signals of a main text's quality that mean the same with and without spaces between words."""

import math
import re
import string

import numpy as np

from pipelines.text.content import Quality
from pipelines.text.language import UNDETERMINED, language_of
from pipelines.text.scripts import HALF_WIDTH_KANA, JAPANESE, UNSPACED, beyond_ascii

_UNSPACED = re.compile(f"([{JAPANESE}{HALF_WIDTH_KANA}{UNSPACED}]+)")
_HAS_LETTER = re.compile(r"[^\W_]")
_CHARACTERS_A_WORD = 1.5
"""By which a Japanese article has as many words as its English translation."""
_PHRASE_BYTES = 40
"""About eight words, in English and in Japanese."""
_MOST_BYTES = 200_000
_LOWER_CASE, _SPACES = bytes(range(256)).lower(), string.whitespace.encode()
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_EXCERPTS, _EXCERPT_LENGTH = 4, 250


def quality_of(text: str, language: str, link_share: float | None) -> Quality:
    return Quality(
        len(text),
        count_words(text),
        round(repetition(text), 3),
        link_share,
        round(language_confidence(text, language), 3),
    )


def count_words(text: str) -> int:
    if not _UNSPACED.search(beyond_ascii(text)):
        return len(text.split())
    pieces = _UNSPACED.split(text)
    # Punctuation between two runs is no word.
    spaced = filter(_HAS_LETTER.search, " ".join(pieces[::2]).split())
    return len(list(spaced)) + math.ceil(sum(map(len, pieces[1::2])) / _CHARACTERS_A_WORD)


def repetition(text: str) -> float:
    """The share of the text's phrases that have come before. A phrase starts at every byte."""
    data = text[:_MOST_BYTES].encode(errors="replace").translate(_LOWER_CASE, _SPACES)[:_MOST_BYTES]
    if (count := len(data) - _PHRASE_BYTES + 1) < 1:
        return 0.0
    eights = np.ndarray(len(data) - 7, "<u8", data, strides=(1,)) * _MULTIPLIER
    # A product's high bits say the most, and would be lost in the next ones.
    eights ^= eights >> 32
    hashes = eights[:count].copy()
    for offset in range(8, _PHRASE_BYTES, 8):
        hashes *= _MULTIPLIER
        hashes += eights[offset : offset + count]
    hashes.sort()
    return int(np.count_nonzero(hashes[1:] == hashes[:-1])) / count


def language_confidence(text: str, language: str) -> float:
    """The share of excerpts from all over the text that are each in that language."""
    if language == UNDETERMINED or not text.strip():
        return 0.0
    count = max(1, min(_EXCERPTS, len(text) // _EXCERPT_LENGTH))
    step = len(text) // count
    starts = (number * step + max(step - _EXCERPT_LENGTH, 0) // 2 for number in range(count))
    return sum(language_of(text[start : start + _EXCERPT_LENGTH]) == language for start in starts) / count
