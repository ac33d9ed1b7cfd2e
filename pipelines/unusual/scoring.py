"""How common each page of a topic is, by the store's own counts."""

from functools import cached_property

import numpy as np

from pipelines.db.tables import PageTerms
from pipelines.search.index import SearchIndex
from pipelines.search.subject import background_of, closeness, vote
from pipelines.unusual import paper
from pipelines.unusual.combined import combined, familiarity
from pipelines.unusual.query import Method
from pipelines.unusual.table import Floats, TermTable
from pipelines.unusual.topic import Topic

_NEAR_EMPTY_WORDS = 25


class Scorer:
    def __init__(self, index: SearchIndex, topic: Topic, index_terms: int, given: PageTerms | None = None) -> None:
        """A `given` page joins the topic, as the last row."""
        self.index, self.topic, self.index_terms, self.given = index, topic, index_terms, given
        self.pages = [*(page for page in topic.pages if page.key != given.key), given] if given else topic.pages
        self.table = TermTable(self.pages)
        # In a corpus of short texts, short is not empty.
        least = min(_NEAR_EMPTY_WORDS, index.mean_length / 4)
        self.near_empty = np.array([page.length < least for page in self.pages])

    @cached_property
    def hits(self) -> Floats:
        """Of each term in the whole index, and in a given page that it lacks."""
        known = self.index.frequencies(self.table.terms)
        hits = np.array([known.get(term, 0) for term in self.table.terms], np.float64)
        if self.given and not self.index.pages([self.given.key]):
            hits[[self.table.column_of[term] for term in self.given.terms]] += 1
        return np.maximum(hits, 1)

    def frequencies(self, method: Method) -> Floats:
        """Those by which the method picks the terms to show."""
        if method != "hit-counts":
            return paper.document_frequencies(self.table)
        size = self.topic.size
        if size == len(self.topic.pages):
            size = self.table.size
        together = paper.scaled_up(self.table.pages_with, self.table.size, size)
        return paper.hit_frequencies(together, self.hits, size, self.index.size)

    def commonness(self, method: Method) -> Floats:
        if method == "combined":
            return self._combined()
        frequencies, rows = self.frequencies(method), range(self.table.size)
        return np.array([paper.weigh(self.table, row, frequencies, self.index_terms).commonness for row in rows])

    def _combined(self) -> Floats:
        keywords, judged = self.topic.keywords, ~self.near_empty
        commonness = np.ones(self.table.size)
        if judged.any():
            background = background_of(self.index, keywords, {page.key for page in self.pages})
            votes = [vote(page, keywords, self.index.mean_length) for page in self.pages]
            close = closeness(self.pages, votes, background, keywords, self.index.mean_length)
            commonness[judged] = combined(close[judged], familiarity(self.table, keywords)[judged])
        return commonness
