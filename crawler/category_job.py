"""Reading a category page, as a worker process does it."""

from dataclasses import replace
from functools import lru_cache

from crawler.directory.profiles import Profile, parse_profile
from crawler.directory.reader import read_category
from crawler.directory.reading import Listing, Place, Reading
from pipelines.opt_outs import wishes_of
from pipelines.records import FetchedPage
from pipelines.text.decoding import decode_as, encoding_of
from pipelines.text.extract import extract_html


@lru_cache(maxsize=16)
def profile_of(text: str) -> Profile | None:
    return parse_profile(text) if text else None


def read_response(page: FetchedPage, place: Place, profile: str, site_opts_out: bool) -> Reading | str:
    """What the page shows or, where it only forwards by meta refresh, the address that it forwards to."""
    body, content_type = page.source
    encoding = encoding_of(body, content_type)
    html = decode_as(body, encoding)
    reading = read_category(html, page.url, place, profile_of(profile), encoding)
    content = extract_html(html, page.url, {}, encoding=encoding)
    if len(reading.listings) + len(reading.subcategories) + len(reading.next_pages) <= 1:
        for link in content.links:
            if link.kind == "refresh":
                return link.url
    if site_opts_out or wishes_of(page.headers, content.meta).no_mining:
        # The directory's own words must then reach no model; the addresses are not its words.
        return replace(reading, listings=tuple(Listing(listing.url, "", "") for listing in reading.listings))
    return reading
