"""Short runs of characters, from the parts of a page that say most about it for their length."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from urllib.parse import unquote

import numpy as np

from classifiers.arrays import Indices
from classifiers.documents import Document, Terms
from classifiers.entry_pages import path_of

MAX_TITLE_LENGTH = 100
LEAD_LENGTH = 200
MAX_PATH_LENGTH = 100
# These keep a fragment apart from a term, or from another part's fragment, with the same letters.
TITLE_MARK, LEAD_MARK, PATH_MARK = "\x1f", "\x1e", "\x1d"

_WORD = re.compile(r"\w+")
_DIGITS = re.compile(r"\d+")
# Four letters of an alphabet say about as much as two of Japanese.
_ALPHABETIC_RUN, _OTHER_RUN, _LAST_LETTER = 4, 2, 0x52F


def title_fragments(title: str) -> Terms:
    """A name is a term seen once, but its parts recur: -bank, -tech, 〜寺, 〜駅."""
    words = [(f" {word} ", 3 if word.isascii() else 2) for word in _words(title[:MAX_TITLE_LENGTH])]
    fragments = Counter(
        [TITLE_MARK + word[at : at + size] for word, size in words for at in range(len(word) - size + 1)]
    )
    return Terms(list(fragments), list(fragments.values()))


def lead_of(page: Document) -> tuple[str, str]:
    """The text's opening and the address's path, which tell what kind of page it is. Function words stay in."""
    path = _DIGITS.sub("0", unquote(path_of(page.url))[:MAX_PATH_LENGTH])
    return f" {' '.join(_words(page.text[:LEAD_LENGTH]))} ", f" {' '.join(_words(path))} "


def lead_fragments(leads: Sequence[tuple[str, str]]) -> tuple[list[str], Indices, Indices]:
    """The distinct fragments of many leads. Then, for each occurrence, its lead and its place among those."""
    # No word has a NUL, so one ends each part.
    text = "".join([f"{opening}\0{path}\0" for opening, path in leads]) + "\0" * _ALPHABETIC_RUN
    codes = np.frombuffer(text.encode("utf-32-le"), "<u4").astype(np.int64)
    first, second, third, fourth = (codes[at : at - _ALPHABETIC_RUN] for at in range(_ALPHABETIC_RUN))
    is_letter = (codes > 0) & (codes <= _LAST_LETTER)
    alphabetic = np.all([is_letter[at : at - _ALPHABETIC_RUN] for at in range(_ALPHABETIC_RUN)], axis=0)
    starts = np.flatnonzero(alphabetic | ((first > _LAST_LETTER) & (second > 0)))
    leads_at, in_path = np.divmod(np.cumsum(first == 0)[starts], 2)
    # Each fragment as one number, so that only the distinct ones become strings.
    # A letter has 11 bits and any other character 21; runs of the latter are negative.
    packed = np.where(alphabetic, first << 33 | second << 22 | third << 11 | fourth, -(first << 21 | second))
    distinct, places = np.unique(2 * packed[starts] + in_path, return_inverse=True)
    sample = np.empty(len(distinct), np.int64)
    sample[places] = starts
    spelt = np.empty((len(distinct), 1 + _ALPHABETIC_RUN), np.uint32)
    spelt[:, 0] = np.where(distinct & 1, ord(PATH_MARK), ord(LEAD_MARK))
    spelt[:, 1:] = codes[sample[:, None] + np.arange(_ALPHABETIC_RUN)]
    spelt[distinct < 0, 1 + _OTHER_RUN :] = 0
    return spelt.view(f"U{1 + _ALPHABETIC_RUN}").ravel().tolist(), leads_at, places


def _words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())
