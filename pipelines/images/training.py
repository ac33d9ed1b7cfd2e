"""Learns a keyword's subject, and chooses the training pages for it, for rivals and for everything else."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from classifiers.errors import ShiwakeError
from pipelines.db.tables import PageTerms
from pipelines.images.bayes import Bayes
from pipelines.search.index import SearchIndex
from pipelines.search.prominence import prominence
from pipelines.search.subject import background_of, closeness, vote

FEWEST_HITS = 3
_BEST, _PER_SITE, _OTHERS, _RIVAL_HITS = 40, 10, 300, 200


class Subject(NamedTuple):
    model: Bayes
    """The keyword's class comes first."""
    closeness: dict[str, float]
    """Of each page to be judged, by key."""


def best_hits(hits: Iterable[PageTerms], merit: Mapping[str, float]) -> list[PageTerms]:
    """From the better half, and not all from one site, lest the topic become that site's menu."""
    ranked = sorted(hits, key=lambda page: (-merit[page.key], page.key))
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
    pages: Sequence[PageTerms],
    hits: Collection[str],
    against: Sequence[str],
    relevant: Sequence[PageTerms],
    irrelevant: Sequence[PageTerms],
) -> Subject:
    """`pages` are those to be judged, and `hits` the keys of the ones that have the keyword."""
    named = {page.key for page in (*relevant, *irrelevant)}
    rivals = [irrelevant, *(_rival(index, keyword, terms, named) for keyword in against)]
    taken = named | {page.key for rival in rivals for page in rival}
    candidates = {page.key: page for page in pages if page.key in hits and page.key not in taken}
    if not relevant and not candidates:
        raise ShiwakeError("every page with the keyword belongs to a rival; name one that is right with --relevant")
    background = background_of(index, terms, taken)
    # Where there are examples, they alone say what the subject is.
    votes = [0.0 if relevant or page.key not in candidates else vote(page, terms, index.mean_length) for page in pages]
    scores = closeness([*pages, *relevant], votes + [1.0] * len(relevant), background, terms, index.mean_length)
    close = {page.key: float(score) for page, score in zip(pages, scores, strict=False)}
    # An example is on the subject by definition, even where the examples are no more alike than the background.
    close |= {page.key: max(close[page.key], 1.0) for page in relevant if page.key in close}

    topic = relevant or best_hits(candidates.values(), close)
    taken |= {page.key for page in topic}
    others = background[:_OTHERS] or [page for page in pages if page.key not in taken][:_OTHERS]
    if not others and not any(rivals):
        raise ShiwakeError("there are no other pages to compare with; crawl more, or name some with --irrelevant")
    classes = [[page.terms for page in examples] for examples in (topic, others, *rivals) if examples]
    return Subject(Bayes(classes, without={*terms, "".join(terms)}), close)


def _rival(index: SearchIndex, keyword: str, terms: Sequence[str], named: Collection[str]) -> list[PageTerms]:
    words = index.keywords(keyword)
    if set(words) <= set(terms):
        raise ShiwakeError(f"the rival {keyword!r} is part of the keyword; name another subject")
    if not (found := index.pages(index.matching(words)[:_RIVAL_HITS])):
        raise ShiwakeError(f"no stored page mentions the rival {keyword!r}")
    merit = {key: prominence(page, words, index.mean_length) for key, page in found.items()}
    return best_hits((page for page in found.values() if page.key not in named), merit)
