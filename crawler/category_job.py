"""Reading a category page, as a worker process does it."""

from functools import lru_cache

from crawler.directory.profiles import parse_profile
from crawler.directory.reader import read_category
from crawler.directory.reading import Place, Reading
from pipelines.text.decoding import decode_as, encoding_of
from pipelines.text.extract import extract_html

_profile = lru_cache(maxsize=16)(parse_profile)


def read_response(body: bytes, content_type: str, url: str, place: Place, profile: str) -> Reading | str:
    """What the page shows or, where it only forwards by meta refresh, the address that it forwards to."""
    encoding = encoding_of(body, content_type)
    html = decode_as(body, encoding)
    reading = read_category(html, url, place, _profile(profile) if profile else None, encoding)
    if len(reading.listings) + len(reading.subcategories) + len(reading.next_pages) > 1:
        return reading
    links = extract_html(html, url, {}, encoding=encoding).links
    return next((link.url for link in links if link.kind == "refresh"), reading)
