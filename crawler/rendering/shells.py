"""Telling an app's empty shell from a page that merely has scripts."""

import re
from itertools import islice

from pipelines.net.opt_outs import wishes_of
from pipelines.records import FetchedPage
from pipelines.text.extract import extract

_SCRIPT = re.compile(rb"<script", re.I)
_ANCHOR = re.compile(rb"<a(?:rea)?\s", re.I)
_EMPTY_MOUNT = re.compile(
    rb"""<(?:div|main)\s[^<>]{0,200}?id=["']?_{0,3}(?:root|app|next|nuxt|gatsby)["'\s>][^<]{0,200}</|<app-root""", re.I
)
_LITTLE_TEXT, _NEXT_TO_NO_TEXT = 300, 100


def might_be_shell(body: bytes) -> bool:
    """Cheap enough for the event loop, and rules out nearly every ordinary page."""
    if not _SCRIPT.search(body):
        return False
    return len(list(islice(_ANCHOR.finditer(body), 3))) < 3 or bool(_EMPTY_MOUNT.search(body))


def wants_rendering(page: FetchedPage, forced: bool, is_category: bool) -> bool:
    """A worker's job. A page that opts out is not worth its server's trouble."""
    content = extract(page.body, page.url, page.header("content-type"), {})
    wishes = wishes_of(page.headers, content.meta, page.url)
    if wishes.no_mining or (wishes.no_index and not is_category):
        return False
    if forced:
        return True
    if any(link.kind == "refresh" for link in content.links):
        return False
    if _EMPTY_MOUNT.search(page.body):
        return len(content.text) < _LITTLE_TEXT
    # A splash page with a picture and a way in is complete as it is.
    has_way_in = bool(content.links) and bool(content.images or any(link.kind == "frame" for link in content.links))
    return len(content.text) < _NEXT_TO_NO_TEXT and not has_way_in


def is_blank(page: FetchedPage) -> bool:
    """A worker's job."""
    body, content_type = page.source
    return len(extract(body, page.url, content_type, {}).text) < _NEXT_TO_NO_TEXT
