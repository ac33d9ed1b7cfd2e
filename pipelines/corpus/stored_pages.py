"""A stored page made ready for analysing again, without undoing what a user's pipelines did to it."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

from pipelines.db import bodies
from pipelines.db.tables import Page, RawResponse
from pipelines.formats.incoming import IncomingPage
from pipelines.records import RENDERED_TYPE
from pipelines.text.content import FIELDS, Content, Span
from pipelines.text.extract import with_fields


def as_incoming(page: Page, response: RawResponse) -> IncomingPage:
    headers = (("Content-Type", RENDERED_TYPE),) if response.rendered else response.headers
    body = bodies.unpack(response.rendered or response.body)
    known = page.title, page.site, page.language, page.fetched_at
    return IncomingPage("", page.url, headers, body, *known, fields=page.fields, link_share=page.quality.link_share)


def as_edited(content: Content, page: Page, weights: Mapping[str, float]) -> Content:
    """`content`, read from the response, with the stored page's text and fields wherever those differ."""
    fields = page.fields
    if (content.title, content.text) == (page.title, page.text):
        # The description gives terms too, through a span that is not visible.
        changed = {value for name, value in content.fields.items() if fields.get(name) != value} - {page.title}
        spans = [span for span in content.spans if span.in_text or not (span.role in FIELDS or span.text in changed)]
        return with_fields(replace(content, spans=tuple(spans)), fields)
    edges = [0, *(edge for each in page.boilerplate for edge in each), len(page.text)]
    spans = [Span(page.title, weights.get("title", 1.0), visible=False)]
    spans += [
        Span(page.text[start:end], role="boilerplate" if number % 2 else "text")
        for number, (start, end) in enumerate(pairwise(edges))
    ]
    return with_fields(replace(content, title=page.title, spans=tuple(spans), images=page.images), fields)
