"""fastText's lines: labels, then words, with spaces between."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import quote

_PREFIX = "__label__"
_RESERVED = re.compile(r"[%/\s\x00-\x1f\x7f-\x9f]")
_BREAKS = re.compile(r"[\s\x00]+")


def fasttext_line(labels: Iterable[Sequence[str]], terms: Iterable[str]) -> bytes:
    return " ".join([*map(label_of, labels), *filter(None, map(_word, terms))]).encode() + b"\n"


def label_of(path: Sequence[str]) -> str:
    """To get the path back, cut at slashes and percent-decode."""
    return _PREFIX + "/".join(_RESERVED.sub(lambda match: quote(match[0], safe=""), name) for name in path)


def _word(term: str) -> str:
    """A user's dictionary can make a term of anything, such as a label or fastText's mark for the end of a line."""
    word = _BREAKS.sub("_", term).lstrip("_")
    return "" if word == "</s>" else word
