"""The form in which texts and queries are compared: NFKC, then case folding."""

from bisect import bisect_left, bisect_right

from turbohtml import detect


def fold(text: str) -> str:
    # Python's own normalisation is slow on Japanese, and quadratic in a run of accents.
    return detect.normalize("NFKC", text).casefold().replace("’", "'")


def unfolded(text: str, start: int, end: int) -> tuple[int, int]:
    """The range of `text` that became this range of `fold(text)`, widened to whole characters with their accents."""
    offsets = range(len(text) + 1)

    def folded(offset: int) -> int:
        return len(fold(text[:offset]))

    last = bisect_left(offsets, end, hi=len(text), key=folded)
    return bisect_right(offsets, start, key=folded) - 1, bisect_right(offsets, folded(last), last, key=folded) - 1
