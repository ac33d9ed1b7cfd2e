"""Replies that break HTTP's rules: whole pages are read, and cut-off ones never stored."""

import asyncio
import gzip
import socket
import struct
import zlib

import brotli
import pytest
import uvloop
from scrapy.settings import Settings

from crawler.fetching.client import Client
from crawler.fetching.compression import inflate
from crawler.fetching.failures import BrokenReply, Unsuitable
from crawler.fetching.framing import Framing
from crawler.fetching.head import parse_head
from crawler.fetching.requests import exact_request
from crawler.fetching.resolver import Resolver
from tests.support.odd_replies import BROKEN, CLOSED, HALF, PAGE, WHOLE, chunked, coded, reply, zstd
from tests.support.web import Reply, in_turn, page, redirect


def sends(data, then=None):
    async def send(writer):
        writer.write(data)
        await writer.drain()
        if then:
            await then(writer)

    return Reply(raw=send)


def fetch(*urls, **meta):
    async def run():
        settings = Settings({"DOWNLOAD_TIMEOUT": 30, "DOWNLOAD_MAXSIZE": 100_000})
        client = Client(settings, Resolver(), "test", lambda: None)
        try:
            return [await client.fetch(exact_request(url, {"content_types": ["text/html"], **meta})) for url in urls]
        finally:
            await client.close()

    return uvloop.run(run())


def fetch_raw(web, data, then=None, **meta):
    return fetch(web.site("a", {"/": sends(data, then)}).url(), **meta)[0]


async def stay_open(_):
    await asyncio.sleep(60)


@pytest.mark.parametrize("name", WHOLE)
def test_a_whole_page_is_read(web, name):
    assert fetch_raw(web, WHOLE[name]).body in (PAGE, CLOSED)


@pytest.mark.parametrize("name", BROKEN)
def test_a_page_that_may_be_cut_off_is_not(web, name):
    with pytest.raises(BrokenReply):
        fetch_raw(web, BROKEN[name])


@pytest.mark.parametrize("name", ["early hints", "lines before status", "bare LF", "chunks with padding"])
def test_a_reply_may_come_a_byte_at_a_time(name):
    framing = Framing()
    for byte in WHOLE[name]:
        framing.unread.append(byte)
        if has_ended := next(framing.steps, True):
            break
    assert has_ended and framing.body == PAGE


def test_a_reply_with_no_head_is_a_body_where_that_is_allowed():
    framing = Framing(may_lack_head=True)
    framing.unread += PAGE
    next(framing.steps)
    assert (framing.head.status, framing.body, framing.ends_at_close) == (200, PAGE, True)


def test_a_reset_is_not_the_end_of_a_page(web):
    async def reset(writer):
        writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        writer.transport.abort()

    with pytest.raises(BrokenReply):
        fetch_raw(web, reply(body=PAGE[:HALF], length=None), reset)


def test_a_wrong_length_on_a_connection_that_stays_open(web):
    assert fetch_raw(web, reply(length=HALF), stay_open).body == PAGE
    assert fetch_raw(web, reply(body=CLOSED, length=99_999), stay_open, download_timeout=1).body == CLOSED


def test_a_connection_is_used_again_unless_bytes_are_left_on_it():
    async def serve(reader, writer):
        connections.append(writer)
        while replies and await reader.readuntil(b"\r\n\r\n"):
            writer.write(replies.pop(0))

    async def run():
        async with await asyncio.start_server(serve, "127.0.0.1") as server:
            url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/"
            return await asyncio.to_thread(fetch, *[url] * len(replies))

    connections, whole = [], reply(body=CLOSED)
    replies = [whole, chunked(PAGE), reply(status=b"HTTP/1.1 404"), WHOLE["reply twice"], whole]
    assert [response.body for response in asyncio.run(run())] == [CLOSED, PAGE, b"", PAGE, CLOSED]
    assert len(connections) == 2


def test_a_server_may_answer_before_it_is_asked():
    async def serve(reader, writer):
        writer.write(WHOLE["line without a colon"])
        await reader.read()

    async def run():
        async with await asyncio.start_server(serve, "127.0.0.1") as server:
            return await asyncio.to_thread(fetch, f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/")

    assert asyncio.run(run())[0].body == PAGE


@pytest.mark.parametrize(
    ("coding", "compress"),
    [
        ("gzip", lambda body: gzip.compress(body[:50_000]) * 100),
        ("gzip, gzip", lambda body: gzip.compress(gzip.compress(body))),
        ("deflate", zlib.compress),
        ("br", lambda body: brotli.compress(body, quality=1)),
        ("zstd", zstd.compress),
    ],
)
def test_every_coding_stops_at_the_limit(web, coding, compress):
    body = compress(b" " * 5_000_000)
    assert len(inflate(body, coding.split(", "), 100_000)) < 300_000
    with pytest.raises(Unsuitable, match="DOWNLOAD_MAXSIZE"):
        fetch_raw(web, coded(coding.encode(), body))
    assert fetch_raw(web, coded(coding.encode(), body), truncate=True).body == b" " * 100_000


def test_a_crawl_reads_odd_replies(web, shiwake):
    names = ("line without a colon", "130 headers", "bytes after gzip", "status 201", "length too small")
    odd = {f"/{number}": sends(WHOLE[name]) for number, name in enumerate(names)}
    a = web.site("a", {**odd, "/cut": sends(BROKEN["cut gzip"]), "/%93%FA": page("Japanese address")})
    a["/0"] = in_turn(sends(b"the end of the last reply"), a["/0"])
    a["/first"] = page("Its connection is kept alive.")
    a["/moved"] = redirect("/日".encode("cp932").decode("latin-1"))
    a["/robots.txt"] = sends(reply(b"no colon", body=b"User-agent: *\nDisallow: /no", type=None))
    shiwake.crawl(web.directory({"A": [a.url(path) for path in ("/first", *odd, "/cut", "/moved", "/no")]}))
    pages = shiwake.export("--all")
    assert pages.keys() == {a.url(path) for path in ("/first", *odd, "/%93%FA")}
    assert a.pages[:3] == ["/first", "/0", "/0"]
    assert all(pages[a.url(path)]["text"].endswith("The end.") for path in odd)
    assert shiwake.entry(a.url("/cut")).reason == "the reply was cut off"


@pytest.mark.parametrize("sized", [True, None])
@pytest.mark.parametrize(
    ("coding", "body"),
    [
        (b"gzip", gzip.compress(PAGE)),
        (b"gzip", gzip.compress(PAGE[:HALF]) + gzip.compress(PAGE[HALF:])),
        (b"gzip, br", brotli.compress(gzip.compress(PAGE))),
        (b"deflate", zlib.compress(PAGE)),
        (b"deflate", zlib.compress(PAGE, wbits=-15)),
        (b"br", brotli.compress(PAGE)),
        (b"zstd", zstd.compress(PAGE)),
    ],
    ids=["gzip", "two members", "two codings", "deflate", "raw deflate", "br", "zstd"],
)
def test_a_compressed_body_shows_its_own_cut(web, coding, body, sized):
    assert fetch_raw(web, coded(coding, body, length=sized)).body == PAGE
    with pytest.raises(BrokenReply):
        fetch_raw(web, coded(coding, body[:-40], length=sized))


def test_a_304_that_announces_a_body_ends_its_connection():
    assert [parse_head(b"HTTP/1.1 304 -\r\nContent-Length: %d\r\n\r\n" % n).keep_alive for n in (0, 9)] == [True, False]
