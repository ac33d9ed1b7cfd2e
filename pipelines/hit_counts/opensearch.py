"""Hit counts from an OpenSearch or Elasticsearch index."""

from collections.abc import Sequence
from contextlib import suppress

import msgspec

from pipelines.hit_counts.client import Client
from pipelines.options import Count

_WHOLE = {"allow_partial_search_results": "false", "allow_no_indices": "false"}


class _Total(msgspec.Struct):
    value: Count
    relation: str


class _Hits(msgspec.Struct):
    total: _Total


class _Shards(msgspec.Struct):
    total: int
    successful: int
    failed: int


class _Answer(msgspec.Struct):
    timed_out: bool
    hits: _Hits
    shards: _Shards = msgspec.field(name="_shards")
    terminated_early: bool = False


class _Error(msgspec.Struct):
    type: str
    reason: str = ""


class _Refusal(msgspec.Struct):
    error: _Error


class OpenSearch:
    def __init__(self, client: Client, fields: Sequence[str] = ()) -> None:
        self._client, self._fields = client, list(fields)
        self._unchecked = list(fields)

    def size(self) -> int:
        if not (size := self._total({"match_all": {}})):
            raise self._client.failure("the index is empty")
        return size

    def count(self, words: Sequence[str]) -> int:
        self._check_fields()
        # A phrase query has no syntax. A word that the analyzer drops is a stop word: common, not unheard of.
        phrase: dict[str, object] = {"type": "phrase", "zero_terms_query": "all"}
        if self._fields:
            phrase["fields"] = self._fields
        return self._total({"bool": {"filter": [{"multi_match": phrase | {"query": word}} for word in words]}})

    def _check_fields(self) -> None:
        """The server takes a mistyped field for one that matches nothing."""
        for field in self._unchecked:
            if not self._total({"exists": {"field": field}}):
                raise self._client.failure(f"no document has the field {field!r}")
        self._unchecked = []

    def _total(self, query: object) -> int:
        # Unlike _count, _search says whether it timed out; but it stops at 10,000 unless told to go on.
        body = {"size": 0, "track_total_hits": True, "timeout": "25s", "query": query}
        reply = self._client.ask("/_search", _WHOLE, body)
        if reply.status >= 400 and reply.status not in (401, 403):
            with suppress(ValueError, msgspec.DecodeError, RecursionError):
                error = msgspec.json.decode(reply.body, type=_Refusal).error
                raise self._client.failure(f"{error.type}: {error.reason}")
        answer = self._client.read(reply, _Answer)
        if answer.timed_out or answer.terminated_early:
            raise self._client.failure("the search stopped before its end")
        if answer.shards.failed or not 0 < answer.shards.total <= answer.shards.successful:
            raise self._client.failure(f"{answer.shards.successful} of {answer.shards.total} shards answered")
        if answer.hits.total.relation != "eq":
            raise self._client.failure("the total is only a lower bound")
        return answer.hits.total.value
