"""Analysing pages that are not being crawled: imported ones, stored ones and files."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec

from pipelines.analysis import Analyser, analyser_for, screen
from pipelines.db.contract import Row
from pipelines.db.page_rows import page_rows
from pipelines.formats.incoming import IncomingPage
from pipelines.net.urls import url_key
from pipelines.options import Options
from pipelines.records import FetchedPage, LabelledPage
from pipelines.text.content import Content
from pipelines.text.extract import extract_text, with_fields
from pipelines.workers.process import restart_clock


def content_of(page: IncomingPage, analyser: Analyser) -> tuple[Content, str]:
    """The content, and the rule by which the page opts out, if it does."""
    content, opt_out = analyser.strip(page.body, page.url, page.content_type, page.headers)
    if page.title and not content.title:
        titled = extract_text(content.text, page.title, analyser.weights)
        title_spans = tuple(span for span in titled.spans if not span.visible)
        content = replace(content, title=titled.title, language=titled.language, spans=(*title_spans, *content.spans))
    if page.fields:
        content = with_fields(content, page.fields)
    link_share = page.link_share if content.link_share is None else content.link_share
    return replace(content, language=page.language or content.language, link_share=link_share), opt_out


def rows_of(options: Options, pages: Sequence[IncomingPage]) -> list[list[Row] | str]:
    """A worker's job: each page's rows, or the rule by which it opts out."""
    analyser = analyser_for(msgspec.msgpack.encode(options))
    results: list[list[Row] | str] = []
    for page in pages:
        restart_clock()
        content, opt_out = content_of(page, analyser)
        results.append(opt_out or rows_for(page, content, analyser))
    return results


def rows_for(page: IncomingPage, content: Content, analyser: Analyser) -> list[Row]:
    screening = screen(content, page.url)._asdict()
    vector = analyser.tokenizer.vector(content.spans)
    analysed = LabelledPage(
        **vars(as_fetched(page)), content=content, vector=vector, predicted=(), model="", **screening
    )
    return page_rows(analysed, page.site)


def as_fetched(page: IncomingPage) -> FetchedPage:
    return FetchedPage(
        key=url_key(page.url),
        url=page.url,
        depth=page.depth or 0,
        fetched_at=page.fetched_at or "",
        status=200,
        headers=page.headers,
        body=page.body,
    )
