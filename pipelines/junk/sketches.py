"""A MinHash of a page's runs of characters, which needs no word boundaries."""

import numpy as np
from numpy.typing import NDArray
from rensa import RMinHash  # type: ignore[import-untyped]

SKETCH_SIZE = 96
"""In bytes: one for each hash function. Sketches are stored, so any change here needs a new store format."""
_WIDTH = 6
_FEWEST_BYTES = 300
"""In a shorter text, one word is the difference between two subjects."""
_MOST_CHARACTERS = 50_000
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def sketch_of(text: str) -> bytes:
    """Empty for a text that is too short to have near-duplicates."""
    letters = squeezed(text[:_MOST_CHARACTERS])
    if len(letters[:_FEWEST_BYTES].encode(errors="replace")) < _FEWEST_BYTES:
        return b""
    hashes = shingles(letters)
    ends = np.array([0, len(hashes)], np.uint64)
    matrix = RMinHash.digest_matrix_from_flat_token_hashes(hashes, ends, SKETCH_SIZE, 1)
    return bytes([value & 0xFF for value in matrix.to_rows()[0]])


def squeezed(text: str) -> str:
    return "".join(_without_ascii_spaces(text.lower()).split())


def _without_ascii_spaces(text: str) -> str:
    """This makes no string for each word, as `split` does."""
    return text.encode(errors="surrogatepass").translate(None, b" \n").decode(errors="surrogatepass")


def shingles(letters: str) -> NDArray[np.uint64]:
    """A hash of the run that starts at each character."""
    codes = np.frombuffer((letters + " " * _WIDTH).encode("utf-32-le", errors="replace"), "<u4").astype(np.uint64)
    hashes = codes[: len(letters)] * _MULTIPLIER
    for offset in range(1, _WIDTH):
        hashes += codes[offset : offset + len(letters)]
        hashes *= _MULTIPLIER
    return hashes
