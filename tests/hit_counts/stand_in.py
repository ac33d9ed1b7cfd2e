"""Answers in the shape of each API, for a site of the tests' own to give."""

import json

from tests.support.web import Reply, in_turn


def answer(body, status=200, **headers):
    return Reply(json.dumps(body), status, headers, "application/json")


def wiki_hits(hits):
    return answer({"query": {"searchinfo": {"totalhits": hits}}})


def index_hits(hits, relation="eq", **more):
    shards = {"total": 2, "successful": 2, "failed": 0}
    return answer(
        {"timed_out": False, "_shards": shards, "hits": {"total": {"value": hits, "relation": relation}}} | more
    )


def serve(web, kind, *replies):
    """The spec of a source that gives these replies in turn."""
    return f"{kind}:{web.site('127.0.0.1', {'*': in_turn(*replies)}).url('/api')}"
