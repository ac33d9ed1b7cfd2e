"""A Refresh header, which means what a <meta> refresh does."""

import html
from dataclasses import replace

from crawler.fetching.redirects import escaped
from pipelines.net.urls import resolve, url_key
from pipelines.records import FetchedPage
from pipelines.text.decoding import decode
from pipelines.text.links import refresh_target


def forwards_to(page: FetchedPage) -> str | None:
    """None where the header is missing, or only reloads the page."""
    # Read as Latin-1, the last byte of a character such as だ passes for white space.
    if not (target := refresh_target(page.header("refresh")).strip(" \t")):
        return None
    url = resolve(escaped(target.encode("latin-1")), page.url)
    return url if url and url_key(url) != url_key(page.url) else None


def with_meta_refresh(page: FetchedPage, url: str) -> FetchedPage:
    """A worker's job. The document to analyse gets the tag, as after a script's forward, and the response does not."""
    body, content_type = page.source
    document = decode(body, content_type)
    if content_type.lower().startswith("text/plain"):
        document = f"<pre>{html.escape(document)}</pre>"
    tag = f'<meta http-equiv="refresh" content="0; url={html.escape(url)}">'
    return replace(page, rendered=(tag + document).encode(errors="replace"))
