"""A response, or an imported row, to its Content."""

from collections.abc import Mapping

from pipelines.text.content import Content, Span
from pipelines.text.decoding import decode_as, encoding_of
from pipelines.text.language import language_of
from pipelines.text.links import Resolver
from pipelines.text.markup import Markup
from pipelines.text.spans import SpanWriter, one_line

MAX_TITLE_LENGTH = 1000


def extract(body: bytes, url: str, content_type: str, weights: Mapping[str, float], max_links: int = 2000) -> Content:
    encoding = encoding_of(body, content_type)
    text = decode_as(body, encoding)
    if content_type.partition(";")[0].strip().lower() == "text/plain":
        return extract_text(text, "", weights)
    return extract_html(text, url, weights, max_links, encoding=encoding)


def extract_html(
    html: str, url: str, weights: Mapping[str, float], max_links: int = 2000, *, encoding: str = "utf-8"
) -> Content:
    """`encoding` is the one that the page came in, which its links' queries are sent in."""
    page = Markup(html, weights)
    title = page.title[:MAX_TITLE_LENGTH]
    meta = dict(reversed(page.meta))
    spans = (
        *_unseen(title, weights.get("title", 1.0)),
        *_unseen(meta.get("description", ""), weights.get("meta_description", 1.0)),
        *_unseen(meta.get("keywords", ""), weights.get("meta_keywords", 1.0)),
        *page.writer.spans(),
        *_unseen("\n".join(page.alts), weights.get("alt", 1.0)),
    )
    resolver = Resolver(url, page.base, encoding)
    links = resolver.links(page.references, max_links)
    images = resolver.images(page.pictures.images(page.writer.length))
    return Content(title, _language(spans), spans, links, images, tuple(page.meta))


def extract_text(text: str, title: str, weights: Mapping[str, float]) -> Content:
    title = one_line(title)[:MAX_TITLE_LENGTH]
    writer = SpanWriter()
    writer.write_lines(text, 1.0)
    spans = (*_unseen(title, weights.get("title", 1.0)), *writer.spans())
    return Content(title, _language(spans), spans)


def _unseen(text: str, weight: float) -> list[Span]:
    return [Span(text, weight, visible=False)] if text else []


def _language(spans: tuple[Span, ...]) -> str:
    return language_of("".join(span.text if span.visible else f"\n{span.text}\n" for span in spans))
