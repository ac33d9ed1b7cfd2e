"""Documents as rows of term counts: eight bytes for each term of each page, however many pages stream by."""

from array import array
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from classifiers.arrays import Indices, Sparse
from classifiers.documents import Document, Terms

TermNumbers = Callable[[Sequence[str]], Iterable[int]]

# Bounds the memory of a listing whose links lead to dozens of long pages.
MAX_POOLED_TERMS = 2000
MAX_TEXT_LENGTH = 4000


@dataclass(frozen=True, slots=True)
class Counts:
    """A row for each document: its own terms, and those of the pages one and two links away, pooled."""

    own: Sparse
    linked: Sparse
    further: Sparse
    urls: Sequence[str]
    titles: Sequence[str]
    texts: Sequence[str]

    def take(self, rows: Indices) -> "Counts":
        urls, titles, texts = ([each[row] for row in rows] for each in (self.urls, self.titles, self.texts))
        return Counts(self.own[rows], self.linked[rows], self.further[rows], urls, titles, texts)


class RowBuilder:
    def __init__(self, numbers: TermNumbers) -> None:
        self._numbers = numbers
        self._columns, self._values, self._starts = array("i"), array("f"), array("i", [0])

    def add(self, pages: Sequence[Terms]) -> None:
        """Append one row, the sum of these pages."""
        if len(pages) == 1:
            self._columns.fromlist(list(self._numbers(pages[0].terms)))
            self._values.fromlist(list(pages[0].weights))
        elif pages:
            self._add_pooled(pages)
        if len(self._columns) != len(self._values):
            raise ValueError("every term needs exactly one weight")
        self._starts.append(len(self._columns))

    def _add_pooled(self, pages: Sequence[Terms]) -> None:
        numbers = np.concatenate([np.fromiter(self._numbers(page.terms), np.int32) for page in pages])
        columns, places = np.unique(numbers, return_inverse=True)
        totals = np.bincount(places, np.concatenate([page.weights for page in pages]))
        kept = np.argsort(-totals, kind="stable")[:MAX_POOLED_TERMS]
        self._columns.frombytes(columns[kept].tobytes())
        self._values.frombytes(totals[kept].astype(np.float32).tobytes())

    def build(self, width: int) -> Sparse:
        values = np.frombuffer(self._values, np.float32)
        values[~(np.isfinite(values) & (values > 0))] = 0
        columns, starts = (np.frombuffer(part, np.int32) for part in (self._columns, self._starts))
        matrix = sparse.csr_array((values, columns, starts), shape=(len(starts) - 1, width))
        matrix.eliminate_zeros()
        return matrix


class CountsBuilder:
    def __init__(self, numbers: TermNumbers, keep_text: bool) -> None:
        self._own, self._linked, self._further = (RowBuilder(numbers) for _ in range(3))
        self._keep_text = keep_text
        self._urls: list[str] = []
        self._titles: list[str] = []
        self._texts: list[str] = []

    def add(self, document: Document) -> None:
        self._own.add([document.terms])
        self._linked.add(document.linked)
        self._further.add(document.further)
        self._urls.append(document.url)
        self._titles.append(document.title)
        self._texts.append(document.text[:MAX_TEXT_LENGTH] if self._keep_text else "")

    def build(self, width: int) -> Counts:
        own, linked, further = (rows.build(width) for rows in (self._own, self._linked, self._further))
        return Counts(own, linked, further, self._urls, self._titles, self._texts)
