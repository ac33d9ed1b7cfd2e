import ssl

import pytest
import trustme

from classifiers.errors import ShiwakeError
from pipelines.hit_counts import client
from pipelines.hit_counts.address import Address
from tests.hit_counts.stand_in import answer, index_hits, serve, wiki_hits
from tests.support.web import Reply, Web


@pytest.fixture
def waits(monkeypatch):
    """The pauses taken, on a clock that nothing else moves."""
    waits = []
    monkeypatch.setattr(client, "sleep", waits.append)
    monkeypatch.setattr(client, "now", lambda: sum(waits))
    return waits


@pytest.fixture
def as_if_public(monkeypatch):
    monkeypatch.setattr(Address, "is_loopback", False)
    monkeypatch.setenv("no_proxy", "*")


def test_a_public_wiki_is_asked_once_a_second_by_name(web, counts, waits, as_if_public):
    source = counts(serve(web, "mediawiki", wiki_hits(1)), contact="me@example.org")
    assert [source.count([word]) for word in "abca"] == [1] * 4
    assert waits == [1, 1]
    agent = web.hits[0].headers["user-agent"]
    assert agent.startswith("shiwake/") and agent.endswith("(+me@example.org)")


def test_a_public_wiki_needs_a_contact(web, counts, as_if_public):
    with pytest.raises(ShiwakeError, match="SHIWAKE_CONTACT"):
        counts(serve(web, "mediawiki", wiki_hits(1)))
    assert not web.hits


@pytest.mark.parametrize(
    ("status", "headers", "wait"),
    [
        (429, {"Retry-After": "7"}, 7),
        (503, {"Retry-After": "soon"}, 5),
        (503, {"Retry-After": "Mon, 01 Jan 2024 00:00:30 GMT", "Date": "Mon, 01 Jan 2024 00:00:00 GMT"}, 30),
        (200, {"Retry-After": "6", "MediaWiki-API-Error": "maxlag"}, 6),
    ],
)
def test_a_busy_server_is_waited_for(web, counts, waits, status, headers, wait):
    assert counts(serve(web, "mediawiki", answer({}, status, **headers), wiki_hits(3))).count(["a"]) == 3
    assert waits == [wait]


def test_a_server_that_stays_busy_is_given_up(web, counts, waits):
    with pytest.raises(ShiwakeError, match="still busy"):
        counts(serve(web, "opensearch", Reply("", 429))).size()
    assert waits == [5, 15, 45]


def test_a_pause_too_long_to_wait_for_still_holds(web, counts, waits):
    source = counts(serve(web, "mediawiki", answer({}, 429, **{"Retry-After": "3600"})))
    for word in "ab":
        with pytest.raises(ShiwakeError, match="pause of 3600 seconds"):
            source.count([word])
    assert (len(web.hits), waits) == (1, [])


def test_a_silent_server_times_out(web, counts, monkeypatch):
    monkeypatch.setattr(client, "TIMEOUT", 0.05)
    with pytest.raises(ShiwakeError, match="no full answer"):
        counts(serve(web, "mediawiki", Reply(wait=60))).size()


def test_an_untrusted_certificate_is_refused(counts):
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    web = Web(tls)
    try:
        with pytest.raises(ShiwakeError, match="certificate verify failed"):
            counts(serve(web, "opensearch", index_hits(1))).size()
    finally:
        web.close()


def test_credentials_are_sent_but_are_in_no_key_or_message(web, counts):
    spec = serve(web, "opensearch", index_hits(5), Reply("", 401))
    source = counts(spec.replace("//", "//me:secret%40@"))
    assert source.size() == counts(spec).size() == 5
    assert [hit.headers["authorization"] for hit in web.hits] == ["Basic bWU6c2VjcmV0QA=="]
    with pytest.raises(ShiwakeError, match="access denied") as raised:
        source.count(["a"])
    assert "secret" not in str(raised.value)
