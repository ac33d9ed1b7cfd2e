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
_ALPHABETIC = (0, 1, 2, 2)
_IDEOGRAPHIC = (3, 2)
"""How many bits an n-gram of each length sets. Ideographs, with kana and Hangul, make shorter words."""
_MULTIPLIER = np.uint32(0x9E3779B1)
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
    hashes = np.unique(np.concatenate([_hashes(piece) for piece in pieces]))
    hashes = hashes[hashes != 0][:_MOST_TESTS]
    return {size: tuple(_positions(hashes, size).tolist()) for size in _SIZES}


def _hashes(folded: str) -> NDArray[np.uint32]:
    """With 0 for an alphabetic n-gram that is not within a word."""
    codes = np.frombuffer(folded.encode("utf-32-le", "surrogatepass"), "<u4")
    is_ideograph = codes >= _FIRST_IDEOGRAPH
    # Dropping characters only adds n-grams, at the seams.
    ideographs, others = codes[is_ideograph], codes[~is_ideograph]
    return np.concatenate([others[:0], *_grams(others, _ALPHABETIC), *_grams(ideographs, _IDEOGRAPHIC)])


def _grams(codes: NDArray[np.uint32], bits_by_length: tuple[int, ...]) -> Iterable[NDArray[np.uint32]]:
    hashes, is_letter = np.zeros_like(codes), codes > ord(" ")
    within_word = is_letter
    for offset, bits in enumerate(bits_by_length[: len(codes)]):
        count = len(codes) - offset
        hashes = (hashes[:count] ^ codes[offset:]) * _MULTIPLIER
        within_word = within_word[:count] & is_letter[offset:]
        mixed = hashes * within_word
        for _ in range(bits):
            yield (mixed := mixed * _MULTIPLIER)


def _positions(hashes: NDArray[np.uint32], size: int) -> NDArray[np.int64]:
    positions = hashes.astype(np.int64)
    positions *= 8 * size
    positions >>= 32
    return positions
