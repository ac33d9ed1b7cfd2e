from urllib.parse import parse_qs, urlsplit

import pytest

from classifiers.errors import ShiwakeError
from pipelines.db.tables import RemoteCount
from pipelines.hit_counts import cache
from pipelines.hit_counts.client import Client
from tests.hit_counts.stand_in import answer, index_hits, serve, wiki_hits
from tests.support.web import Reply, redirect


async def cut_short(writer):
    writer.write(b'HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{"query":{"searchinfo":{"totalhits":1}}}')
    await writer.drain()


def test_a_wiki_gets_each_word_as_a_phrase(web, counts):
    source = counts(serve(web, "mediawiki", wiki_hits(7)))
    assert source.count(['a" OR "b', "intitle:c*", "node.js", "伝達装置", "~d\\"]) == 7
    query = parse_qs(urlsplit(web.hits[0].path).query)
    assert query["srsearch"] == ['"a OR b" "intitle c" "node.js" "d" "伝達装置"']
    assert (query["srwhat"], query["maxlag"]) == (["text"], ["5"])


def test_a_wiki_is_not_asked_for_punctuation(web, counts):
    with pytest.raises(ShiwakeError, match="no letter or digit"):
        counts(serve(web, "mediawiki", wiki_hits(7))).count(["a", '"*'])
    assert not web.hits


def test_an_index_gets_each_word_as_a_phrase(web, counts, monkeypatch):
    bodies, ask = [], Client.ask
    monkeypatch.setattr(Client, "ask", lambda *given: bodies.append(given[-1]) or ask(*given))
    assert counts(serve(web, "elasticsearch", index_hits(12_345))).count(["a*", "b"]) == 12_345
    phrases = [each["multi_match"] for each in bodies[0]["query"]["bool"]["filter"]]
    assert [(each["type"], each["query"]) for each in phrases] == [("phrase", "a*"), ("phrase", "b")]
    assert bodies[0]["track_total_hits"] is True


def test_a_wiki_with_no_articles_can_be_sized_by_its_pages(web, counts):
    spec = serve(web, "mediawiki", answer({"query": {"statistics": {"articles": 0, "pages": 9}}}))
    with pytest.raises(ShiwakeError, match="size=pages"):
        counts(spec).size()
    assert counts(spec + "?size=pages").size() == 9


@pytest.mark.parametrize(
    ("kind", "reply", "reason"),
    [
        ("mediawiki", Reply("", 500), "HTTP 500"),
        ("mediawiki", Reply("", 403), "access denied"),
        ("mediawiki", redirect("/elsewhere"), "redirect"),
        ("mediawiki", Reply("<html>"), "not what this API"),
        ("mediawiki", Reply(" " * (2 << 20)), "longer than"),
        ("mediawiki", Reply(raw=cut_short), "broke off"),
        ("mediawiki", answer({"error": {"code": "bad", "info": "two\nlines\x1b"}}), "bad: two lines$"),
        ("mediawiki", answer({"query": {"search": []}}), "no total"),
        ("mediawiki", answer({"warnings": {"search": {"warnings": "timed out"}}}), "incomplete: timed out"),
        ("mediawiki", wiki_hits(-1), "not what this API"),
        ("mediawiki", wiki_hits(True), "not what this API"),
        ("opensearch", answer({"error": {"type": "gone", "reason": "no index"}}, 404), "gone: no index"),
        ("opensearch", answer({}), "not what this API"),
        ("opensearch", index_hits(10_000, "gte"), "lower bound"),
        ("opensearch", index_hits(3, timed_out=True), "stopped"),
        ("opensearch", index_hits(3, terminated_early=True), "stopped"),
        ("opensearch", index_hits(3, _shards={"total": 2, "successful": 1, "failed": 0}), "1 of 2 shards"),
        ("opensearch", index_hits(0, _shards={"total": 0, "successful": 0, "failed": 0}), "0 of 0 shards"),
    ],
)
def test_a_failure_is_one_line_and_is_not_cached(web, counts, store, kind, reply, reason):
    source = counts(serve(web, kind, reply, wiki_hits(4) if kind == "mediawiki" else index_hits(4)))
    with pytest.raises(ShiwakeError, match=reason) as raised:
        source.count(["word"])
    assert str(raised.value).isprintable()
    assert store.count(RemoteCount, {}) == 0
    assert source.count(["word"]) == 4


def test_answers_are_cached_until_they_expire(web, counts, monkeypatch):
    spec = serve(web, "mediawiki", wiki_hits(0), wiki_hits(2), wiki_hits(3), wiki_hits(4))
    assert counts(spec).count(["a", "b"]) == counts(spec).count(["b", "a", "a"]) == 0
    assert counts(spec).count(["a b"]) == 2
    assert counts(spec + "2").count(["a", "b"]) == 3
    later = cache.time() + cache.LIFETIME + 1
    monkeypatch.setattr(cache, "time", lambda: later)
    assert counts(spec).count(["a", "b"]) == 4
