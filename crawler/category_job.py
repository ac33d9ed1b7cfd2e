"""Reading a category page, as a worker process does it."""

from functools import lru_cache

from crawler.directory.profiles import parse_profile
from crawler.directory.reader import read_category
from crawler.directory.reading import Place, Reading
from pipelines.text.decoding import decode_as, encoding_of

_profile = lru_cache(maxsize=16)(parse_profile)


def read_response(body: bytes, content_type: str, url: str, place: Place, profile: str) -> Reading:
    encoding = encoding_of(body, content_type)
    return read_category(
        decode_as(body, encoding), url, place, _profile(profile) if profile else None, encoding=encoding
    )
