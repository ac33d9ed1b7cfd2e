"""The form in which texts and queries are compared: NFKC, then case folding."""

import re
import unicodedata
from bisect import bisect_left, bisect_right

# Python's normalisation is slow on Japanese, and quadratic in a run of accents. So it gets only short runs of the
# characters that it might change.
_UNUSUAL = re.compile("[^\x00-\x7f、。「-』ぁ-ゖァ-ー\u4e00-\u9fff]{1,200}")


def fold(text: str) -> str:
    if unicodedata.is_normalized("NFKC", text):
        return text.casefold()
    parts, last, end = list[str](), "", 0
    for run in _UNUSUAL.finditer(text):
        # An accent joins the character before it.
        before = last + text[end : run.start()]
        normal = unicodedata.normalize("NFKC", before[-1:] + run[0])
        parts += before[:-1], normal[:-1]
        last, end = normal[-1], run.end()
    return "".join([*parts, last, text[end:]]).casefold()


def unfolded(text: str, start: int, end: int) -> tuple[int, int]:
    """The range of `text` that became this range of `fold(text)`, widened to whole characters with their accents."""
    offsets = range(len(text) + 1)

    def folded(offset: int) -> int:
        return len(fold(text[:offset]))

    last = bisect_left(offsets, end, hi=len(text), key=folded)
    return bisect_right(offsets, start, key=folded) - 1, bisect_right(offsets, folded(last), last, key=folded) - 1
