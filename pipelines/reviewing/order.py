"""Which pages are most worth a person's time. Knows nothing of stores, so that it can be simulated."""

import heapq
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import islice

from classifiers.documents import CategoryPath, Document, Guess
from pipelines.category_paths import is_under
from pipelines.labels.page_labels import Labels
from pipelines.lots import lot
from pipelines.reviewing.coverage import representatives

_MISFILED_FROM, _SURE_FROM = 0.5, 0.8
# A page with no category is often on no topic of the tree, and then teaches nothing.
_DOUBT_OF_REFUSED = 0.25
# Only so many pages are read and compared, whatever the store's size.
_MOST_COMPARED, _MOST_EXAMPLES = 2000, 1000
# Most disputed listings are right, and confirming one teaches nothing.
_UNLISTED_PER_DISPUTED = 3

Reader = Callable[[Sequence[str]], Iterable[Document]]
"""Gives a document for each key, in order."""


class Reason(IntEnum):
    MISFILED = 0
    UNCERTAIN = 1
    ROUTINE = 2


@dataclass(frozen=True, slots=True)
class Candidate:
    key: str
    site: str
    listed: bool
    reason: Reason
    urgency: float


def assess(labels: Labels, guesses: Sequence[Guess], known: Collection[CategoryPath]) -> tuple[Reason, float]:
    """Why to look at a page, and how urgently. `known` holds the categories that the model could have given."""
    best = guesses[0].score if guesses else 0.0
    if labels.source == "listed":
        if any(is_under(path, each.path) or is_under(each.path, path) for path in labels.paths for each in guesses):
            return Reason.ROUTINE, 1 - best
        misfiled = best >= _MISFILED_FROM and all(path in known for path in labels.paths)
        return Reason.MISFILED if misfiled else Reason.UNCERTAIN, best
    if not guesses:
        return Reason.UNCERTAIN, _DOUBT_OF_REFUSED
    # A model that stops at a parent is unsure of the category, however sure it is of the parent.
    certainty = best if guesses[0].path in known else best / 2
    return Reason.UNCERTAIN if certainty < _SURE_FROM else Reason.ROUTINE, 1 - certainty


def in_order(candidates: Collection[Candidate], reviewed: Iterable[str], read: Reader) -> list[str]:
    """Likely misfiled pages; then unlisted ones, with other disputed listings among them; then agreed listings."""
    listed = sorted((each for each in candidates if each.listed), key=lambda each: (-each.urgency, each.key))
    misfiled, disputed, agreed = (
        [each.key for each in _sites_in_turn(each for each in listed if each.reason == reason)] for reason in Reason
    )
    examples = heapq.nsmallest(_MOST_EXAMPLES, reviewed, lot)
    examples += heapq.nsmallest(_MOST_EXAMPLES - len(examples), (each.key for each in listed), lot)
    unlisted = _representative_first([each for each in candidates if not each.listed], examples, read)
    return [*misfiled, *_interleaved(unlisted, disputed), *agreed]


def _representative_first(pages: Sequence[Candidate], examples: Sequence[str], read: Reader) -> list[str]:
    """The least sure pages are mostly oddities, which teach less than pages taken at random."""
    # Of a site's pages, the shortest address is likeliest to be the entry page.
    ranked = _sites_in_turn(sorted(pages, key=lambda each: (lot(each.site), len(each.key), each.key)))
    keys, sample = [each.key for each in ranked], ranked[:_MOST_COMPARED]
    if not sample:
        return []
    documents = read([*keys[: len(sample)], *examples])
    picked = representatives(documents, [each.site for each in sample], [each.urgency for each in sample])
    return list(dict.fromkeys([*(keys[row] for row in picked), *keys]))


def _sites_in_turn(candidates: Iterable[Candidate]) -> list[Candidate]:
    """A site's second page teaches less than another site's first."""
    turns = Counter[str]()

    def turn(each: Candidate) -> int:
        turns[each.site] += 1
        return turns[each.site]

    return [each for _, each in sorted(((turn(each), each) for each in candidates), key=lambda pair: pair[0])]


def _interleaved(unlisted: Iterable[str], disputed: Iterable[str]) -> Iterator[str]:
    rest = iter(unlisted)
    for key in disputed:
        yield from islice(rest, _UNLISTED_PER_DISPUTED)
        yield key
    yield from rest
