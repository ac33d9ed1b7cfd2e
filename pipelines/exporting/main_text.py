"""A page's text without its menus and footers. It runs in worker processes."""

import logging
import re
import unicodedata
import warnings
import zlib
from collections.abc import Sequence

from pipelines.options import Options
from pipelines.records import RENDERED_TYPE
from pipelines.stores.tables import RawResponse
from pipelines.text.decoding import decode
from pipelines.text.extract import extract_html

Source = tuple[str, RawResponse | None, bool]
"""The stored text, its response, and whether a user's pipeline may have edited the text."""

# In bytes of UTF-8, by which a Japanese sentence is about as long as an English one.
_LEAST_BYTES, _LEAST_SHARE = 200, 0.1
_NOT_WORDS = re.compile(r"[\W_]+")


def main_texts(_: Options, sources: Sequence[Source]) -> list[str]:
    return [main_text(*source) for source in sources]


def main_text(stored: str, response: RawResponse | None, edited: bool) -> str:
    """Empty where little is found, so that the full text serves better."""
    if response is None or len(stored.encode()) < _LEAST_BYTES:
        return ""
    given_type = next((value for name, value in reversed(response.headers) if name.lower() == "content-type"), "")
    content_type = RENDERED_TYPE if response.rendered else given_type
    if content_type.strip().lower().startswith("text/plain"):
        return ""
    html = decode(zlib.decompress(response.rendered or response.body), content_type)
    found = _article(html)
    if found and edited:
        found = _without_boilerplate(stored, extract_html(html, "http://page.invalid/", {}, 1).text, found)
    return found if len(found.encode()) >= max(_LEAST_BYTES, _LEAST_SHARE * len(stored.encode())) else ""


def _article(html: str) -> str:
    # It warns of a missing SOCKS package, though it is never asked to fetch.
    with warnings.catch_warnings(action="ignore"):
        import trafilatura

    logging.getLogger("trafilatura").setLevel(logging.CRITICAL)
    return trafilatura.extract(html, include_comments=False) or ""


def _without_boilerplate(stored: str, unedited: str, article: str) -> str:
    """Only takes lines away from the stored text, so nothing that a pipeline removed can come back."""
    wanted = _letters(article)
    boilerplate = {line for line in set(unedited.split("\n")) if _letters(line) not in wanted}
    return "\n".join(line for line in stored.split("\n") if line not in boilerplate)


def _letters(text: str) -> str:
    return _NOT_WORDS.sub("", unicodedata.normalize("NFKC", text))
