"""A response, or an imported row, to its Content."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import chain, compress, repeat
from operator import mul, sub

from pipelines.net.rules_paths import RSL_TYPE
from pipelines.text.content import FIELD_WEIGHT, FIELDS, Content, Field, Span
from pipelines.text.decoding import encoding_and_text
from pipelines.text.fields.reading import fields_of
from pipelines.text.language import language_of
from pipelines.text.layout import lay_out
from pipelines.text.links import Resolver
from pipelines.text.main_text.choice import main_lines
from pipelines.text.main_text.outline import Outline
from pipelines.text.markup import Markup
from pipelines.text.runs import Runs
from pipelines.text.spans import one_line

MAX_TITLE_LENGTH = 1000


def extract(body: bytes, url: str, content_type: str, weights: Mapping[str, float], max_links: int = 2000) -> Content:
    encoding, text = encoding_and_text(body, content_type)
    kind = content_type.partition(";")[0].strip().lower()
    if kind == "text/markdown":
        from pipelines.text.markdown.reading import plain_text

        # The blank lines keep blocks from being joined as hard-wrapped Japanese is.
        return extract_text(plain_text(text).replace("\n", "\n\n"), "", weights)
    if kind == "text/plain":
        return extract_text(text, "", weights)
    return extract_html(text, url, weights, max_links, encoding=encoding)


def extract_html(
    html: str, url: str, weights: Mapping[str, float], max_links: int = 2000, *, encoding: str = "utf-8"
) -> Content:
    """`encoding` is the one that the page came in, which its links' queries are sent in."""
    page = Markup(html, weights)
    title = page.title[:MAX_TITLE_LENGTH]
    outline = lay_out(page.runs, page.elements.closed)
    main = main_lines(outline, title)
    runs_in_lines = map(sub, outline.starts[1:], outline.starts)
    boilerplate = chain(repeat(False, outline.starts[0]), *map(repeat, (not each for each in main), runs_in_lines))
    meta = dict(reversed(page.meta))
    spans = (
        *_unseen(title, weights.get("title", 1.0)),
        *_unseen(meta.get("keywords", ""), weights.get("meta_keywords", 1.0)),
        *page.runs.spans(boilerplate),
        *_unseen("\n".join(page.alts), weights.get("alt", 1.0)),
    )
    resolver = Resolver(url, page.base, encoding)
    fields = fields_of(page, outline, main, url, resolver.resolve)
    spans = (*spans, *_unseen(fields.get("description", ""), weights.get("meta_description", 1.0)))
    links = resolver.links(page.references, max_links)
    images = resolver.images(page.pictures, page.runs.offsets()) if page.pictures.found else ()
    licences = filter(None, map(resolver.resolve, page.licences))
    said = (*page.meta, *(("link", f"<{each}>; rel=license; type={RSL_TYPE}") for each in licences))
    content = Content(title, _language(spans), spans, links, images, said, link_share=_link_share(outline, main))
    return with_fields(content, fields)


def extract_text(text: str, title: str, weights: Mapping[str, float]) -> Content:
    title = one_line(title)[:MAX_TITLE_LENGTH]
    runs = Runs()
    runs.write_lines(text, 1.0)
    spans = (*_unseen(title, weights.get("title", 1.0)), *runs.spans(repeat(False)))
    return Content(title, _language(spans), spans)


def with_fields(content: Content, fields: Mapping[Field, str]) -> Content:
    """With those of the fields that it lacks. They give no terms."""
    has = {span.role for span in content.spans}
    added = [Span(value, FIELD_WEIGHT, role=name) for name, value in fields.items() if name not in has]
    spans = (*content.spans, *added)
    values = [span.text for span in spans if span.role in FIELDS]
    return replace(content, spans=spans, quoted=content.quoting(values))


def _link_share(outline: Outline, main: list[bool]) -> float:
    linked = sum(compress(map(mul, outline.sizes, outline.link_shares), main))
    return round(linked / (sum(compress(outline.sizes, main)) or 1), 3)


def _unseen(text: str, weight: float) -> list[Span]:
    return [Span(text, weight, visible=False)] if text else []


def _language(spans: tuple[Span, ...]) -> str:
    return language_of("".join([span.text if span.visible else f"\n{span.text}\n" for span in spans]))
