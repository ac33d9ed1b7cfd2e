"""Hit-count frequencies from a source that answers one slow query at a time."""

from collections.abc import Callable, Mapping

import numpy as np

from classifiers.errors import ShiwakeError
from pipelines.db.tables import Page
from pipelines.hit_counts.source import HitCounts
from pipelines.text.spelling import spelled
from pipelines.unusual import paper
from pipelines.unusual.scoring import Scorer
from pipelines.unusual.table import Floats

_CANDIDATES_PER_INDEX_TERM = 2


def remote_frequencies(
    scorer: Scorer, pages: Mapping[int, Page], keyword: str, counts: HitCounts, progress: Callable[[int, int], None]
) -> Floats:
    """For the likeliest index terms of `pages`, which are by row; NaN for all other terms."""
    words, tokenizer = _candidates(scorer, pages), scorer.index.analyser.tokenizer
    keywords = [word.strip("\"'“”「」") for word in keyword.split() if tokenizer.terms(word)]
    most = 2 + 2 * len(words)
    progress(0, most)
    documents, topic = counts.size(), counts.count(keywords)
    if not topic:
        raise ShiwakeError(f"the source of counts has no hits for {keyword!r}")
    alone, together = np.zeros(len(scorer.table.terms)), np.zeros(len(scorer.table.terms))
    for done, (column, word) in enumerate(words.items(), 1):
        alone[column] = counts.count([word])
        if 0 < alone[column] < paper.stop_limit(documents):
            together[column] = counts.count([*keywords, word])
        progress(2 + 2 * done, most)
    return paper.hit_frequencies(together, alone, topic, documents)


def _candidates(scorer: Scorer, pages: Mapping[int, Page]) -> dict[int, str]:
    """Each page's best terms by TF-IDF in the store, as words, by column."""
    table, words = scorer.table, dict[int, str]()
    for row, page in pages.items():
        columns, counts = table.row(row)
        weights = counts * (1 + np.log(scorer.index.size / scorer.hits[columns]))
        best = columns[np.lexsort((columns, -weights))[: _CANDIDATES_PER_INDEX_TERM * scorer.index_terms]]
        terms = [table.terms[column] for column in best]
        for term, word in spelled(terms, f"{page.title}\n{page.text}", scorer.index.analyser.tokenizer).items():
            words.setdefault(table.column_of[term], word.replace("_", " "))
    return words
