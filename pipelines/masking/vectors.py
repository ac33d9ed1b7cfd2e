"""A stored vector without the terms that personal data gave it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import unescape
from itertools import accumulate, pairwise

from pipelines.analysis import Analyser
from pipelines.corpus.offline_analysis import content_of
from pipelines.corpus.stored_pages import as_edited, as_incoming
from pipelines.db.tables import Page, RawResponse
from pipelines.masking.text import find
from pipelines.masking.view import replaced
from pipelines.text.content import Content, Span, Vector
from pipelines.text.decoding import encoding_and_text
from pipelines.text.spans import one_line

# The value is only looked at, so that a stray quote in a script cannot swallow an attribute.
_ALT_OR_CONTENT = re.compile(
    r"""=(?:(?<=alt=)|(?<=content=)|(?<=alt\s=)|(?<=content\s=)|(?<=\s\s=))"""
    r"""\s*+(?="([^"]*)|'([^']*)|([^\s>]{1,200}))""",
    re.I,
)


def masked_vector(stored: Vector, page: Page, response: RawResponse | None, analyser: Analyser) -> Vector:
    """Tokenizes the page again with its personal data blanked, since an address is cut and stemmed in context.

    Nothing is added to the stored vector, so what a user's pipelines took out stays out.
    """
    if response and not any(map(find, _sources_of_terms(page, response))):
        return stored
    left = analyser.tokenizer.vector(_blanked(_spans_of(page, response, analyser)))
    most = dict(zip(left.terms, zip(left.counts, left.weights, strict=True), strict=True))
    kept = [each for each in zip(stored.terms, stored.counts, stored.weights, strict=True) if each[0] in most]
    return Vector(
        tuple(term for term, _, _ in kept),
        tuple(min(count, most[term][0]) for term, count, _ in kept),
        tuple(min(weight, most[term][1]) for term, _, weight in kept),
    )


def _sources_of_terms(page: Page, response: RawResponse) -> Iterator[str]:
    """At least all the text that gives terms. Most pages hold no personal data, and this spares parsing them."""
    yield from (page.text, page.title, page.description)
    incoming = as_incoming(page, response)
    html = encoding_and_text(incoming.body, incoming.content_type)[1]
    yield "\n".join(one_line(unescape("".join(value))) for value in _ALT_OR_CONTENT.findall(html))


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
