"""The pages on a topic, most unusual first."""

from collections.abc import Callable, Iterable, Iterator

from classifiers.errors import ShiwakeError
from pipelines.db.tables import Page
from pipelines.hit_counts.source import HitCounts
from pipelines.search.index import SearchIndex
from pipelines.text.spelling import spelled
from pipelines.unusual.given import GivenPage
from pipelines.unusual.paper import weigh
from pipelines.unusual.query import Judgement, Query, Ranking
from pipelines.unusual.remote import remote_frequencies
from pipelines.unusual.scoring import Scorer
from pipelines.unusual.table import Floats
from pipelines.unusual.topic import Topic, topic_of


def find_unusual(
    index: SearchIndex,
    query: Query,
    *,
    page: GivenPage | None = None,
    counts: HitCounts | None = None,
    progress: Callable[[int, int], None] = lambda *_: None,
) -> Ranking:
    """With `page`, only that is judged. `progress` gets the queries put to `counts`, and how many there may be."""
    method = query.method or ("combined" if counts is None else "hit-counts")
    if counts is not None and (method != "hit-counts" or not query.keyword.strip()):
        raise ShiwakeError("--counts goes only with keywords and the method hit-counts")
    topic = topic_of(index, query)
    scorer = Scorer(index, topic, query.index_terms, page.terms if page else None)
    notes = list(_notes(query, topic, page))

    commonness = scorer.commonness(method if counts is None else "combined")
    if page:
        pages = {scorer.table.size - 1: page.page}
    else:
        rows = _in_order(scorer, commonness, range(scorer.table.size))
        pages = _stored(scorer, rows[query.offset :][: query.limit if counts is None else query.ask_pages])
    if counts is None:
        frequencies = scorer.frequencies(method)
    else:
        frequencies = remote_frequencies(scorer, pages, query.keyword, counts, progress)
        for row in pages:
            commonness[row] = weigh(scorer.table, row, frequencies, query.index_terms).commonness
        if not page and len(pages) < scorer.table.size:
            notes.append(f"asked only about the {len(pages):,} pages that the store finds most unusual (--ask-pages)")

    if method == "hit-counts" and scorer.table.size > 1 and commonness.min() == commonness.max():
        notes.append("every page scores the same, since its words occur only in this topic; try another --method")
    judgements = [
        _judgement(scorer, row, pages[row], float(commonness[row]), frequencies, query.threshold)
        for row in _in_order(scorer, commonness, pages)[: query.limit]
    ]
    return Ranking(judgements, topic.size, len(topic.pages), notes)


def _in_order(scorer: Scorer, commonness: Floats, rows: Iterable[int]) -> list[int]:
    return sorted(rows, key=lambda row: (bool(scorer.near_empty[row]), commonness[row], row))


def _stored(scorer: Scorer, rows: list[int]) -> dict[int, Page]:
    keys = {row: scorer.pages[row].key for row in rows}
    pages = scorer.index.store.get(Page, keys.values())
    # A crawl may have removed one since the index was brought up to date.
    return {row: pages[key] for row, key in keys.items() if key in pages}


def _judgement(
    scorer: Scorer, row: int, page: Page, commonness: float, frequencies: Floats, threshold: float
) -> Judgement:
    if scorer.near_empty[row]:
        return Judgement(page.url, page.title, 0.0, False, (), True)
    telling = weigh(scorer.table, row, frequencies, scorer.index_terms).telling
    terms = [scorer.table.terms[column] for column in telling]
    words = spelled(terms, f"{page.title}\n{page.text}", scorer.index.analyser.tokenizer).values()
    return Judgement(page.url, page.title, round(1 - commonness, 4), commonness < threshold, tuple(words), False)


def _notes(query: Query, topic: Topic, page: GivenPage | None) -> Iterator[str]:
    if any(mark in query.keyword for mark in '"“”「」*()'):
        yield "quotes, brackets and * mean nothing here: a page must have all the words, anywhere"
    if len(topic.pages) < topic.size:
        about = "" if topic.keywords else "about "
        yield f"compared a sample of {len(topic.pages):,} of {about}{topic.size:,} pages; --max-pages takes more"
    if page and not set(topic.keywords) <= set(page.terms.terms):
        yield f"{page.page.url} is not itself a hit for {query.keyword!r}"
