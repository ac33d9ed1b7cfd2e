"""A Bloom filter of a page's character n-grams, which rules out most pages that lack a string without reading them.

Signatures are stored, so any change here, or to `fold`, needs a new store format.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from pipelines.signatures.folding import fold
from pipelines.signatures.signed import Signed, checksum_of

_SIZES = tuple(112 << doublings for doublings in range(12))
"""In bytes. A little under powers of two, so that rows fill SQLite's pages."""
_FULLEST = 0.35
_FIRST_IDEOGRAPH = 0x2E80
"""Kana and Hangul come after it too."""
_MULTIPLIERS = np.array([[0x9E3779B97F4A7C15], [0xC2B2AE3D27D5 << 16], [0x85EBCA77C2B3 << 16]], np.uint64)
"""One bit for the longer n-gram, and two for the shorter: a shifted multiplier pushes the last unit out."""
_MOST_TESTS, _LONGEST_TITLE = 24, 200


def signed(title: str, text: str) -> Signed:
    title_folded = fold(title)
    return Signed(checksum_of(title, text), title_folded[:_LONGEST_TITLE], _bits(f"{title_folded}\n{fold(text)}"))


def _bits(folded: str) -> bytes:
    """As small as it can be without getting too full, so that a long page is ruled out as surely as a short one."""
    size = next((size for size in _SIZES if size >= len(folded)), _SIZES[-1])
    bits = np.zeros(8 * size, np.bool_)
    bits[_positions(_hashes(folded), size)] = True
    # Positions scale with the size, so merging neighbours gives the filter of half the size.
    while len(bits) > 8 * _SIZES[0] and np.count_nonzero(half := bits.view(np.uint16) != 0) < _FULLEST * len(half):
        bits = half
    return np.packbits(bits, bitorder="little").tobytes()


def bits_needed(pieces: Iterable[str]) -> dict[int, tuple[int, ...]]:
    """For each size, those that are set for any text that holds all the pieces."""
    # An n-gram that runs past the end of its piece changes with the padding.
    both = [(_hashes(piece), _hashes(piece, padding="\1")) for piece in pieces]
    hashes = np.unique(np.concatenate([one[one == other] for one, other in both]))[:_MOST_TESTS]
    return {size: tuple(_positions(hashes.copy(), size).tolist()) for size in _SIZES}


def _hashes(folded: str, padding: str = "\0") -> NDArray[np.uint64]:
    """Of the 3 and the 4 letters that start at each letter, or of the 1 and the 2 that start at an ideograph.

    Every page pays for this, so it makes few passes: four UTF-16 units are read as one number, and shifts cut it.
    """
    units = (folded + 3 * padding).encode("utf-16-le", "surrogatepass")
    count = len(units) // 2 - 3
    fours: NDArray[np.uint64] = np.ndarray(count, "<u8", units, strides=(2,))
    long = fours << (np.frombuffer(units, "<u2", count) >= _FIRST_IDEOGRAPH) * np.uint8(32)
    return (long * _MULTIPLIERS).ravel()


def _positions(hashes: NDArray[np.uint64], size: int) -> NDArray[np.int64]:
    """In place."""
    hashes >>= 32
    hashes *= 8 * size
    hashes >>= 32
    return hashes.view(np.int64)
