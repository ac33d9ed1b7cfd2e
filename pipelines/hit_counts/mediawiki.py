"""Hit counts from a MediaWiki's search API."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import msgspec

from pipelines.hit_counts.client import Client
from pipelines.options import Count

_COMMON = {"action": "query", "format": "json", "formatversion": "2", "maxlag": "5"}
_SEARCH = {"list": "search", "srwhat": "text", "srinfo": "totalhits", "srprop": "", "srlimit": "1", "srnamespace": "0"}


class _Error(msgspec.Struct):
    code: str
    info: str = ""


class _SearchInfo(msgspec.Struct):
    totalhits: Count | None = None


class _Statistics(msgspec.Struct):
    articles: Count
    pages: Count


class _Query(msgspec.Struct):
    searchinfo: _SearchInfo | None = None
    statistics: _Statistics | None = None


class _Answer(msgspec.Struct):
    query: _Query = msgspec.field(default_factory=_Query)
    error: _Error | None = None
    warnings: dict[str, Any] = {}


def as_text(word: str) -> str:
    """The word without anything that is syntax to a search back end. They have no way of escaping in common."""
    kept = "".join(each if unicodedata.category(each)[0] in "LMN" or each in ".'" else " " for each in word)
    return " ".join(re.sub(r"(?<!\w)[.']|[.'](?!\w)", " ", kept).split())


class MediaWiki:
    def __init__(self, client: Client, size: str = "articles") -> None:
        self._client, self._size = client, size

    def size(self) -> int:
        statistics = self._query({"meta": "siteinfo", "siprop": "statistics"}).statistics
        if statistics is None:
            raise self._client.failure("the answer has no statistics")
        if not (size := statistics.pages if self._size == "pages" else statistics.articles):
            raise self._client.failure("the wiki counts no articles; if its pages have no links, add ?size=pages")
        return size

    def count(self, words: Sequence[str]) -> int:
        for word in words:
            if not as_text(word):
                raise self._client.failure(f"{word!r} has no letter or digit to search for")
        info = self._query(_SEARCH | {"srsearch": " ".join(f'"{as_text(word)}"' for word in words)}).searchinfo
        if info is None or info.totalhits is None:
            raise self._client.failure("the answer has no total")
        return info.totalhits

    def _query(self, parameters: dict[str, str]) -> _Query:
        answer = self._client.read(self._client.ask("", _COMMON | parameters), _Answer)
        if answer.error:
            raise self._client.failure(f"{answer.error.code}: {answer.error.info}")
        # A search that timed out or was rewritten still gives a total, and says so only here.
        if warning := answer.warnings.get("search"):
            text = warning.get("warnings", warning) if isinstance(warning, dict) else warning
            raise self._client.failure(f"the search may be incomplete: {text}")
        return answer.query
