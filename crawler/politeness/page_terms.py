"""A page's terms of use where they must be known before the item pipelines, or without them."""

import re
from dataclasses import replace

from crawler.fetching.head import renewed_headers
from pipelines.db import bodies
from pipelines.db.contract import Store
from pipelines.db.tables import RawResponse
from pipelines.net.opt_outs import Wishes, wishes_of
from pipelines.options import Options
from pipelines.records import FetchedPage
from pipelines.text.content import Link
from pipelines.text.extract import extract

# Each starts at its rarest byte, which is twice as quick as `in`. A false alarm costs only a parse.
_LICENCE_MARKS = (re.compile(rb"\+(?<=rsl\+|RSL\+)"), re.compile(rb"&#(?<=rsl&#)"))
_MINING_MARKS = (b"noai", b"tdm-reservation", b"content-signal", b"content-usage")
# Release 0.1.0 kept pages that have these.
_OPT_OUT_MARKS = (b"noarchive", b"nocache")


def may_have_licence(page: FetchedPage) -> bool:
    """Cheap enough for the event loop, and rules out nearly every page."""
    body = page.source[0]
    is_wide = body.startswith((b"\xff\xfe", b"\xfe\xff"))
    return is_wide or any(mark.search(body) for mark in _LICENCE_MARKS) or bool(wishes_of(page.headers, ()).licences)


def may_refuse_mining(page: FetchedPage) -> bool:
    """As cheap, and also for the page's own tags."""
    body = page.source[0].lower()
    has_tag = any(mark in body for mark in _MINING_MARKS)
    return has_tag or may_have_licence(page) or bool(wishes_of(page.headers, ()).no_mining)


def stored_with_terms(store: Store, unchanged: FetchedPage) -> FetchedPage | None:
    """The page that a 304 stands for, if it may have terms: a licence can change while its page does not."""
    page = unchanged
    if raw := store.one(RawResponse, page.key):
        page = replace(page, headers=renewed_headers(raw.headers, page.headers), body=bodies.unpack(raw.body))
    lowered = page.body.lower()
    has_terms = any(mark in lowered for mark in _OPT_OUT_MARKS) or wishes_of(page.headers, ()).opt_out
    return page if has_terms or may_have_licence(page) else None


def wishes_in(page: FetchedPage) -> Wishes:
    """A worker's job."""
    body, content_type = page.source
    return wishes_of(page.headers, extract(body, page.url, content_type, {}).meta, page.url)


def links_of(page: FetchedPage, options: Options) -> tuple[Link, ...]:
    """A worker's job: those that may be followed from a page that is not kept."""
    body, content_type = page.source
    content = extract(body, page.url, content_type, {}, options.max_links)
    no_follow = wishes_of(page.headers, content.meta).no_follow
    return tuple(replace(link, nofollow=True) for link in content.links) if no_follow else content.links
