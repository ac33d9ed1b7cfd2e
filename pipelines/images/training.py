"""Chooses the training pages for a keyword, for rival topics and for everything else."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from classifiers.errors import ShiwakeError
from pipelines.db.tables import PageTerms
from pipelines.images.bayes import Bag, Bayes
from pipelines.search.index import SearchIndex
from pipelines.search.prominence import prominence

FEWEST_HITS = 3
_BEST, _PER_SITE, _OTHERS, _RIVAL_HITS = 40, 10, 300, 200


def bag_of(page: PageTerms) -> Bag:
    """The paper counts a noun once for each page."""
    return dict.fromkeys(page.terms, 1)


def best_hits(hits: Iterable[PageTerms], terms: Sequence[str], mean_length: float) -> list[PageTerms]:
    """From the better half, and not all from one site, lest the topic become that site's menu."""
    ranked = sorted(hits, key=lambda page: (-prominence(page, terms, mean_length), page.key))
    ranked = ranked[: max(len(ranked) // 2, FEWEST_HITS)]
    taken: Counter[str] = Counter()
    best = []
    for page in ranked:
        taken[page.site] += 1
        if taken[page.site] <= _PER_SITE:
            best.append(page)
    return best[:_BEST]


def train(
    index: SearchIndex,
    terms: Sequence[str],
    hits: Collection[PageTerms],
    against: Sequence[str],
    relevant: Sequence[PageTerms],
    irrelevant: Sequence[PageTerms],
) -> Bayes:
    """The keyword's class comes first."""
    named = {page.key for page in (*relevant, *irrelevant)}
    rivals, without = [irrelevant], {*terms, "".join(terms)}
    for keyword in against:
        words = index.keywords(keyword)
        if set(words) <= set(terms):
            raise ShiwakeError(f"the rival {keyword!r} is part of the keyword; name another subject")
        if not (found := index.pages(index.matching(words)[:_RIVAL_HITS])):
            raise ShiwakeError(f"no stored page mentions the rival {keyword!r}")
        rivals.append(best_hits((page for page in found.values() if page.key not in named), words, index.mean_length))
    taken = named | {page.key for pages in rivals for page in pages}
    topic = relevant or best_hits((page for page in hits if page.key not in taken), terms, index.mean_length)
    if not topic:
        raise ShiwakeError("every page with the keyword belongs to a rival; name one that is right with --relevant")
    taken |= {page.key for page in topic}
    sample = [page for page in index.pages(index.sample(_OTHERS)).values() if page.key not in taken]
    others = [page for page in sample if not all(term in page.terms for term in terms)] or sample
    if not others and not any(rivals):
        raise ShiwakeError("there are no other pages to compare with; crawl more, or name some with --irrelevant")
    return Bayes([[bag_of(page) for page in pages] for pages in (topic, others, *rivals) if pages], without)
