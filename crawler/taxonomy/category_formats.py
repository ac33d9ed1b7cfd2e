"""A directory's page in any of the forms that one is published in: HTML, Markdown or OPML."""

import re

from crawler.directory.reading import Listing, Reading
from pipelines.formats.incoming import IncomingListing
from pipelines.formats.readers.opml import Outline
from pipelines.net.urls import split

CATEGORY_TYPES = (
    "text/html", "application/xhtml+xml", "text/markdown", "text/x-markdown", "text/plain", "text/x-opml",
    "text/x-opml+xml", "text/opml", "application/opml+xml", "application/x-opml+xml", "application/xml", "text/xml",
    "application/octet-stream",
)  # fmt: skip

# Markdown may open with a tag too, and mention these in backticks.
_HTML = re.compile(r"\s*(?:<[^`]*)?<(?:!doctype html|html|head|body)[\s>]", re.I)


def html_of(text: str, url: str, content_type: str) -> str:
    """Convert the page to HTML. Servers seldom know Markdown's type, so the name and the text count too."""
    is_named = split(url).path.lower().endswith((".md", ".markdown"))
    is_markdown = is_named or (content_type and not re.search("html|xml", content_type, re.I))
    if not is_markdown or _HTML.match(text[:2000]):
        return text
    from crawler.directory.markdown import as_html  # Seldom needed, and slow to import.

    return as_html(text)


def read_outline(text: str, url: str, path: tuple[str, ...]) -> Reading:
    outline = Outline(text, url)
    listings = [each for each in outline.found if isinstance(each, IncomingListing)]
    name = path[-1] if path else outline.title or split(url).host
    faults = len(outline.found) - len(listings)
    return Reading(
        name,
        path,
        listings=tuple(Listing(each.url, each.title, each.description, each.path) for each in listings),
        doubts=(f"left out {faults} of its outlines, which have no web address",) if faults else (),
    )
