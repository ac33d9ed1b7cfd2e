"""Short runs of characters, from the parts of a page that say most about it for their length."""

import re
import unicodedata
from collections import Counter
from urllib.parse import unquote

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
_FRAGMENT = re.compile(r"(?=([ -\u052f]{4}|[^ -\u052f].))")


def title_fragments(title: str) -> Terms:
    """A name is a term seen once, but its parts recur: -bank, -tech, 〜寺, 〜駅."""
    fragments: Counter[str] = Counter()
    for word in _words(title[:MAX_TITLE_LENGTH]):
        size, padded = 3 if word.isascii() else 2, f" {word} "
        fragments.update(TITLE_MARK + padded[at : at + size] for at in range(len(padded) - size + 1))
    return Terms(list(fragments), list(fragments.values()))


def lead_fragments(page: Document) -> Terms:
    """Of the text's opening and the address's path, which tell what kind of page it is. Function words stay in."""
    path = unquote(path_of(page.url))[:MAX_PATH_LENGTH]
    fragments: Counter[str] = Counter()
    for mark, text in (LEAD_MARK, page.text[:LEAD_LENGTH]), (PATH_MARK, _DIGITS.sub("0", path)):
        fragments.update(map(mark.__add__, _FRAGMENT.findall(f" {' '.join(_words(text))} ")))
    return Terms(list(fragments), list(fragments.values()))


def _words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())
