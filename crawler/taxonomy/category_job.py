"""Reading a category page, as a worker process does it."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from crawler.directory.profiles import Profile, parse_profile
from crawler.directory.reading import Onward, Place, Reading
from crawler.taxonomy.category_formats import html_of, read_outline
from pipelines.formats.readers.opml import is_opml
from pipelines.junk.detection import junk_reason
from pipelines.net.opt_outs import wishes_of
from pipelines.records import FetchedPage
from pipelines.text.decoding import encoding_and_text
from pipelines.text.extract import extract_html


@lru_cache(maxsize=16)
def profile_of(text: str) -> Profile | None:
    return parse_profile(text) if text else None


class Found(NamedTuple):
    reading: Reading
    forwards_to: str = ""
    """Where a page that only refreshes leads."""
    fault: str = ""
    """Why the page seems to be an error notice and not the category."""
    may_keep: bool = False


def read_response(page: FetchedPage, place: Place, profile: str, site_opts_out: bool) -> Found:
    # Here, so that the crawl's own process, which only names this job, does not compile the reader's patterns.
    from crawler.directory.reader import read_category

    body, content_type = page.source
    encoding, text = encoding_and_text(body, content_type)
    if is_opml(text):
        html, reading = "", read_outline(text, page.url, place.path)
    else:
        html = html_of(text, page.url, content_type)
        reading = read_category(html, page.url, place, profile_of(profile), encoding)
    content = extract_html(html, page.url, {}, encoding=encoding)
    wishes = wishes_of(page.headers, content.meta, page.url)
    shown = len(reading.listings) + len(reading.subcategories) + len(reading.next_pages)
    if shown <= 1 and not reading.is_details_page:
        if refresh := next((link.url for link in content.links if link.kind == "refresh"), ""):
            return Found(reading, forwards_to=refresh)
        if place.path and not (shown or content.links or reading.outside):
            # Even a category with nothing in it links back to the directory.
            return Found(reading, fault="it has no links at all")
    # An error page may use the directory's own template, so each line is judged alone as well.
    texts = [content.text, *content.text.splitlines()[:200]] if not reading.listings else []
    for text in texts:
        junk = junk_reason(content.title, text, page.url)
        if junk and (text is texts[0] or junk in ("server error", "soft 404")) and not reading.subcategories:
            return Found(reading, fault=f"it looks like an error page ({junk})")
    if site_opts_out or wishes.no_mining:
        # The directory's own words must then reach no model; the addresses are not its words.
        return Found(_without_words(reading))
    return Found(reading, may_keep=not wishes.no_index)


def _without_words(reading: Reading) -> Reading:
    def plain(onward: Onward) -> Onward:
        return replace(onward, place=replace(onward.place, is_reserved=True)) if onward.place.teaser else onward

    listings = tuple(replace(listing, title="", description="") for listing in reading.listings)
    return replace(reading, listings=listings, subcategories=tuple(map(plain, reading.subcategories)))
