"""Reading a category page, as a worker process does it."""

from functools import lru_cache

from crawler.directory.profiles import parse_profile
from crawler.directory.reader import read_category
from crawler.directory.reading import Place, Reading
from pipelines.text.decoding import decode

_profile = lru_cache(maxsize=16)(parse_profile)


def read_response(body: bytes, content_type: str, url: str, place: Place, profile: str) -> Reading:
    return read_category(decode(body, content_type), url, place, _profile(profile) if profile else None)
