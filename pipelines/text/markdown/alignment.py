"""Which line of a page each stored line was, after a pipeline has edited, removed or added some.

`difflib` takes quadratic time on a page of similar lines. This is patience diff's first step, then a short look ahead.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

_LOOK_AHEAD = 20
_COMPARED_CHARACTERS = 200
_LEAST_LIKENESS = 0.5


def align(stored: Sequence[str], original: Sequence[str]) -> dict[int, int]:
    """The number of the original for each stored line that has one. Both numbers only rise."""
    old, new = ([" ".join(line.split()) for line in lines] for lines in (original, stored))
    if old == new:
        return {number: number for number in range(len(new))}
    found = dict(_anchors(new, old))
    for edited, sources in _gaps(found, len(new), len(old)):
        if len(edited) != len(sources):
            found.update(_alike(new, edited, old, sources))
    # Where a gap has as many lines as it had, each was edited in its place, however much.
    for edited, sources in _gaps(found, len(new), len(old)):
        if len(edited) == len(sources):
            found.update(zip(edited, sources, strict=True))
    return found


def _gaps(found: dict[int, int], new_lines: int, old_lines: int) -> list[tuple[range, range]]:
    pairs = pairwise([(-1, -1), *sorted(found.items()), (new_lines, old_lines)])
    return [(range(above[0] + 1, below[0]), range(above[1] + 1, below[1])) for above, below in pairs]


def _anchors(new: Sequence[str], old: Sequence[str]) -> list[tuple[int, int]]:
    """The longest chain of lines that each text has once, in the same order."""
    in_new, in_old, places = Counter(new), Counter(old), {line: number for number, line in enumerate(old)}
    pairs = [(number, places[line]) for number, line in enumerate(new) if in_new[line] == in_old[line] == 1]
    ends: list[int] = []
    lengths = []
    for _, place in pairs:
        lengths.append(length := bisect_left(ends, place))
        ends[length : length + 1] = [place]
    chain: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(ends) - len(chain) - 1:
            chain.append(pair)
    return chain[::-1]


def _alike(new: Sequence[str], edited: range, old: Sequence[str], sources: range) -> Iterator[tuple[int, int]]:
    originals, start = [_bigrams(old[source]) for source in sources], 0
    for number in edited:
        own = _bigrams(new[number])
        scores = [2 * len(own & each) / (len(own) + len(each)) for each in originals[start : start + _LOOK_AHEAD]]
        if scores and (best := max(scores)) >= _LEAST_LIKENESS:
            start += scores.index(best) + 1
            yield number, sources[start - 1]


def _bigrams(line: str) -> set[tuple[str, str]]:
    """Of characters, since Japanese has no spaces."""
    return set(pairwise(f" {line[:_COMPARED_CHARACTERS]} "))
