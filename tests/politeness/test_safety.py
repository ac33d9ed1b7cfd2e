"""Where a page can and cannot lead the crawler. Whatever the address, nothing leaves loopback."""

import asyncio
import base64
import gzip
import json
import shutil
import ssl

import pytest
import trustme

from crawler.fetching.addresses import Reach, reach_of
from pipelines.db.tables import UrlRecord
from tests.support.shiwake import ROOT
from tests.support.web import Reply, Web, page, redirect

PUBLIC, PRIVATE, LINK_LOCAL = "44.0.0.1", "10.0.0.1", "169.254.7.7"
CONTACT = {"SHIWAKE_CONTACT": "me@example.org"}


def fake_dns(shiwake, **answers):
    """`name.test` resolves to each list of addresses in turn. Gives the addresses that the crawl meant to reach."""
    shutil.copy(ROOT / "tests/support/fake_network.py", shiwake.folder / "sitecustomize.py")
    (shiwake.folder / "dns.json").write_text(json.dumps({f"{name}.test": each for name, each in answers.items()}))
    (log := shiwake.folder / "connections.log").touch()
    return lambda: set(log.read_text().split())


@pytest.mark.parametrize(
    ("reach", "addresses"),
    [
        (Reach.PUBLIC, "44.0.0.1 2600::1 64:ff9b::2c00:1"),
        (Reach.PRIVATE, "10.0.0.1 172.16.0.1 192.168.0.1 100.64.0.1 fd12::1 fec0::1 ::ffff:10.0.0.1 2002:a00:1::"),
        (Reach.LOOPBACK, "127.0.0.1 127.9.9.9 0.0.0.0 ::1 :: ::ffff:127.0.0.1 64:ff9b::7f00:1"),
        (Reach.NEVER, "169.254.7.7 fe80::1 ::ffff:169.254.7.7 224.0.0.1 255.255.255.255 ff02::1"),
    ],
)
def test_kinds_of_address(reach, addresses):
    assert {reach_of(address) for address in addresses.split()} == {reach}


@pytest.mark.parametrize(
    ("start", "reached"),
    [(PUBLIC, {PUBLIC}), (PRIVATE, {PUBLIC, PRIVATE}), ("127.0.0.1", {PUBLIC, PRIVATE, "127.0.0.1"})],
)
def test_no_link_redirect_or_dns_answer_leads_anywhere_more_private(web, shiwake, start, reached):
    names = {"private": [[PRIVATE]], "local": [["127.0.0.1"]], "link": [[LINK_LOCAL]], "mixed": [[PUBLIC, LINK_LOCAL]]}
    connections = fake_dns(
        shiwake, start=[[start]], a=[[PUBLIC]], sly=[[PUBLIC]], rebinds=[[PUBLIC], [LINK_LOCAL]], **names
    )
    inner = [web.site(f"{name}.test", {"*": page(name)}) for name in names]
    literals = [f"http://{host}:{web.port}/" for host in (LINK_LOCAL, "2130706433", "0x7f.1", "[::ffff:a9fe:707]")]
    a = web.site("a.test", {f"/{n}": redirect(site.url("/r")) for n, site in enumerate(inner)})
    a["/"] = page("a", *a, *literals, *(site.url() for site in inner))
    sly = web.site("sly.test", {"/robots.txt": redirect(inner[2].url("/robots.txt")), "/": page("sly")})
    rebinds = web.site("rebinds.test", {"/": Reply(page("rebinds"), headers={"Connection": "close"})})
    shiwake.crawl(web.directory({"A": [a.url(), sly.url(), rebinds.url()]}, "start.test"), **CONTACT)
    assert connections() == reached
    assert inner[2].paths == inner[3].paths == sly.pages == []
    assert shiwake.entry(inner[2].url("/r")).outcome == "out of bounds"


def test_a_later_dns_answer_does_not_widen_a_crawl(web, shiwake):
    fake_dns(shiwake, start=[[PUBLIC]])
    directory = web.directory(
        {"A": [web.site("start.test").url("/out/1")], "B": [web.site("inner").url()]}, "start.test"
    )
    shiwake.crawl(directory, **CONTACT)
    web.hits.clear()
    fake_dns(shiwake, start=[["127.0.0.1"]])
    assert "loopback" in shiwake.crawl(directory, "-a", "under=X", code=1).stderr
    assert web.hits == []


def test_urls_that_no_typed_url_led_to_are_public_only(web, shiwake):
    shiwake.crawl(web.directory({"A": [web.site("a", {"/": page("a")}).url()]}))
    inner = web.site("inner", {"*": page("inner")})
    for path, settings in (("/1", {}), ("/2", {"SHIWAKE_IMPORT_REACH": "loopback"})):
        with shiwake.store() as store:
            store.write([UrlRecord(inner.url(path), inner.url(path), inner.url(""), "listing", priority=200)])
        shiwake.crawl(**settings)
    assert inner.pages == ["/2"]


def test_public_hosts_need_a_contact_which_is_then_remembered(web, shiwake):
    fake_dns(shiwake, start=[[PUBLIC]], a=[[PUBLIC]])
    a = web.site("a.test", {"/": page("a", "/1"), "/1": page("one")})
    for directory in (web.directory({"A": [a.url()]}, "start.test"), web.directory({"A": [a.url()]})):
        assert "SHIWAKE_CONTACT" in shiwake.refuses(
            "crawl", "directory", "-a", f"url={directory.url()}", DOWNLOAD_DELAY=0
        )
    assert a.paths == web.site("start.test").paths == []
    shiwake.crawl(SHIWAKE_MAX_PAGES=1, SHIWAKE_CONTACT="me@example.org\r\nX-Injected: 1")
    shiwake.crawl()
    assert a.pages == ["/", "/1"]
    for hit in a.hits:
        assert hit.headers["user-agent"].startswith("shiwake/") and "(+me@example.org" in hit.headers["user-agent"]
        assert "x-injected" not in hit.headers


def test_a_proxy_is_used_and_the_destination_still_checked(web, shiwake):
    connections = fake_dns(shiwake, start=[[PUBLIC]], a=[[PUBLIC]], private=[[PRIVATE]], proxy=[["127.0.0.1"]])
    a, private = web.site("a.test"), web.site("private.test")
    directory = web.directory({"A": [a.url(), private.url()]}, "start.test")
    # The test server stands in for the proxy, so it is asked for whole URLs.
    directory.update({directory.url(path): reply for path, reply in directory.items()})
    a[a.url()] = page("through the proxy")
    shiwake.env["http_proxy"] = f"http://me:secret@proxy.test:{web.port}"
    shiwake.crawl(directory, **CONTACT)
    assert (connections(), private.paths, list(shiwake.export())) == ({"127.0.0.1"}, [], [a.url()])
    assert a.hits[0].headers["proxy-authorization"] == "Basic " + base64.b64encode(b"me:secret").decode()


def test_certificates_are_verified(web, shiwake):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("good.localhost").configure_cert(context)
    authority.cert_pem.write_to_path(shiwake.folder / "ca.pem")
    shiwake.env["SSL_CERT_FILE"] = str(shiwake.folder / "ca.pem")
    secure = Web(context)
    good, wrong = (secure.site(name, {"/": page(name)}) for name in ("good", "wrong"))
    said = shiwake.crawl(web.directory({"A": [good.url(), wrong.url()]})).stderr
    secure.close()
    assert (good.pages, wrong.paths) == (["/"], []) and "certificate is not valid" in said


def test_limits_on_size_time_and_redirects(web, shiwake):
    sent = []

    async def endless(writer, pause=0.0):
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n")
        while True:
            writer.write(b"x" * (1 if pause else 65536))
            sent.append(1)
            await writer.drain()
            await asyncio.sleep(pause)

    a = web.site(
        "a", {"*": lambda hit: redirect(hit.path + "x"), "/loop": redirect("/pool"), "/pool": redirect("/loop")}
    )
    a["/bomb"] = Reply(gzip.compress(b" " * 200_000_000, 1), headers={"Content-Encoding": "gzip"})
    a["/zipped"] = Reply(gzip.compress(page("zipped").encode()), headers={"Content-Encoding": "gzip"})
    a["/endless"], a["/drip"] = Reply(raw=endless), Reply(raw=lambda writer: endless(writer, 0.1))
    a["/"] = page("a", "/bomb", "/zipped", "/endless", "/drip", "/chain", "/loop", "/" + "l" * 3000)
    shiwake.crawl(web.directory({"A": [a.url()]}), DOWNLOAD_TIMEOUT=0.6)
    assert shiwake.export().keys() == {a.url(), a.url("/zipped")}
    assert all("DOWNLOAD_MAXSIZE" in shiwake.entry(a.url(path)).reason for path in ("/bomb", "/endless"))
    assert shiwake.entry(a.url("/drip")).reason == "no complete reply in 0.6 s" and len(sent) < 1000
    assert sum(path.startswith("/chain") for path in a.paths) == a.paths.count("/loop") + a.paths.count("/pool") == 9
    assert max(map(len, a.paths)) < 100


def test_limits_on_links_and_analysis_time(web, shiwake):
    a = web.site("a", {"/": page("a", "/heavy", *(f"/{n}" for n in range(20))), "*": lambda hit: page(hit.path)})
    a["/heavy"] = "<b>x</b><i>y</i> " * 240_000
    shiwake.crawl(web.directory({"A": [a.url()]}), SHIWAKE_MAX_LINKS=4, SHIWAKE_MAX_ANALYSIS_SECONDS=0.5)
    assert shiwake.export().keys() == {a.url(path) for path in ("/", "/0", "/1", "/2")}
    assert shiwake.entry(a.url("/heavy")).reason == "analysis took over 0.5 s"


def test_cookies_stay_with_their_host(web, shiwake):
    sibling = web.site("b.shop.localhost", {"/": page("sibling")})
    a = web.site("a.shop.localhost")
    cookie = {"Set-Cookie": "seen=1; Domain=shop.localhost"}
    a["/"] = lambda hit: page("let in", sibling.url()) if "cookie" in hit.headers else redirect("/", **cookie)
    detour = web.site("detour", {"/set": redirect("/", **{"Set-Cookie": "seen=2"})})
    detour["/"] = lambda hit: page("let in too") if "cookie" in hit.headers else redirect("/set")
    shiwake.crawl(web.directory({"A": [a.url(), detour.url()]}))
    pages = shiwake.export()
    assert pages[a.url()]["label_source"] == pages[detour.url()]["label_source"] == "listed"
    assert sibling.pages == ["/"] and not any("cookie" in hit.headers for hit in sibling.hits)
