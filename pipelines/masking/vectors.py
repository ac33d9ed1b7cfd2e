"""A stored vector without the terms that personal data gave it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from pipelines.analysis import Analyser
from pipelines.corpus.offline_analysis import content_of
from pipelines.corpus.stored_pages import as_edited, as_incoming
from pipelines.db.tables import Page, RawResponse
from pipelines.masking.text import find
from pipelines.masking.view import replaced
from pipelines.text.content import Content, Span, Vector


def masked_vector(stored: Vector, page: Page, response: RawResponse | None, analyser: Analyser) -> Vector:
    """Tokenizes the page again with its personal data blanked, since an address is cut and stemmed in context.

    Nothing is added to the stored vector, so what a user's pipelines took out stays out.
    """
    spans = _spans_of(page, response, analyser)
    blanked = _blanked(spans)
    if response and blanked == spans:
        return stored
    left = analyser.tokenizer.vector(blanked)
    most = dict(zip(left.terms, zip(left.counts, left.weights, strict=True), strict=True))
    kept = [each for each in zip(stored.terms, stored.counts, stored.weights, strict=True) if each[0] in most]
    return Vector(
        tuple(term for term, _, _ in kept),
        tuple(min(count, most[term][0]) for term, count, _ in kept),
        tuple(min(weight, most[term][1]) for term, _, weight in kept),
    )


def _spans_of(page: Page, response: RawResponse | None, analyser: Analyser) -> list[Span]:
    """Those that give terms, visible ones first. Only the response has the tags' weights, keywords and all alt text."""
    read = content_of(as_incoming(page, response), analyser)[0] if response else Content("", page.language, ())
    visible = [span for span in as_edited(read, page, analyser.weights).spans if span.in_text]
    unseen = [span for span in read.spans if not span.visible]
    if read.title != page.title:
        unseen.append(Span(page.title, analyser.weights.get("title", 1.0), visible=False))
    return visible + unseen


def _blanked(spans: Sequence[Span]) -> list[Span]:
    """The visible text is searched whole, since a tag may fall inside an address."""
    visible = [span for span in spans if span.visible]
    text = _blank("".join(span.text for span in visible))
    edges = pairwise(accumulate((len(span.text) for span in visible), initial=0))
    return [
        *(replace(span, text=text[start:end]) for span, (start, end) in zip(visible, edges, strict=True)),
        *(replace(span, text=_blank(span.text)) for span in spans if not span.visible),
    ]


def _blank(text: str) -> str:
    return replaced(text, ((start, end, " " * (end - start)) for start, end, _ in find(text)))
