"""Servers that a browser would open, and their near neighbours that it would not."""

import socket
import ssl

import certifi
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7

from crawler.fetching.tls import Tls, authorities
from pipelines.db.tables import Blocked
from pipelines.stores.opening import open_store
from tests.support.authority import Issued
from tests.support.web import Reply, Web, page, redirect


@pytest.fixture
def root(shiwake):
    root = Issued("Root")
    (shiwake.folder / "root.pem").write_bytes(root.pem)
    shiwake.env["SSL_CERT_FILE"] = str(shiwake.folder / "root.pem")
    return root


@pytest.fixture
def secure(tmp_path):
    """Makes a site with its own certificate."""
    contexts, front = {}, ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    front.sni_callback = lambda connection, name, _: setattr(connection, "context", contexts[name])
    web = Web(front)

    def site(name, issuer, issuer_url, *chain, **options):
        host = f"{name}.localhost"
        contexts[host] = Issued(options.pop("named", host), issuer, issuer_url, **options).serving(tmp_path, *chain)
        return web.site(name, {"/": page(f"The site called {name}")})

    yield site
    web.close()


def file(body):
    return Reply(body, type="application/pkix-cert")


def test_missing_intermediates_are_fetched_once_and_politely(web, shiwake, root, secure):
    ca = web.site("ca")
    upper = Issued("Upper", root)
    lower, renewed = Issued("Lower", upper, ca.url("/upper.p7c")), Issued("Renewed", root)
    ca["/upper.p7c"] = file(pkcs7.serialize_certificates([upper.certificate, root.certificate], Encoding.DER))
    ca["/lower"], ca["/moved"], ca["/renewed.pem"] = file(lower.der), redirect("/renewed.pem"), file(renewed.pem)
    sites = [secure(f"s{n}", lower, ca.url("/lower")) for n in range(3)]
    sites.append(secure("half", lower, None, lower))
    sites.append(secure("stale", renewed, ca.url("/moved"), Issued("Renewed", root, key=renewed.key, days=-1)))
    shiwake.crawl(web.directory({"Arts": [site.url() for site in sites]}), DOWNLOAD_DELAY=0.05)
    assert shiwake.export().keys() == {site.url() for site in sites}
    assert ca.paths[0] == "/robots.txt" and sorted(ca.pages) == sorted(ca) and min(ca.rests()) >= 0.05


def test_nothing_fetched_is_trusted_for_itself(web, shiwake, root, secure):
    ca, blocked = web.site("ca", {"/robots.txt": "User-agent: *\nDisallow: /private"}), web.site("blocked")
    good, other = Issued("Good", root), Issued("Other", root)
    stranger = Issued("Stranger")
    issuers = {
        "good": good,
        "root": stranger,
        # OpenSSL compares names without their case, and so takes this for a root.
        "disguised": Issued("Disguised", issuer_name="DISGUISED"),
        "below": Issued("Below", stranger, ca.url("/root")),
        "forged": Issued("Forged", stranger, issuer_name="Root"),
        "leaf": Issued("leaf.example", root),
        "private": other,
    }
    ca.update({f"/{name}": file(issuer.der) for name, issuer in issuers.items()})
    ca["/large"], blocked["/other"] = file(other.pem + b"\n" * 100_000), file(other.der)
    ca["*"] = lambda hit: file(Issued(f"Step {len(hit.path)}", stranger, ca.url(hit.path + "x")).der)
    sites = [secure(name, issuer, ca.url(f"/{name}")) for name, issuer in issuers.items()]
    sites += [
        secure("large", other, ca.url("/large")),
        secure("endless", other, ca.url("/endless")),
        secure("barred", other, blocked.url("/other")),
        secure("misnamed", good, ca.url("/good"), named="another.localhost"),
        secure("expired", good, ca.url("/good"), days=-1),
    ]
    with open_store(shiwake.location, create=True) as store:
        store.write([Blocked(blocked.host)])
    shiwake.crawl(web.directory({"Arts": [site.url() for site in sites]}))
    assert [site.host for site in sites if site.hits] == ["good.localhost"]
    assert not blocked.hits and "/private" not in ca.paths and web.repeats() == 0
    assert sum(path.startswith("/endless") for path in ca.paths) == 4


@pytest.fixture(scope="module")
def old_server():
    root = Issued("Root")
    return root, Issued("old.localhost", root, key=rsa.generate_private_key(65537, 2048))


@pytest.mark.parametrize(
    "suite", ["ECDHE-RSA-AES128-SHA", "ECDHE-RSA-AES256-SHA", "AES128-GCM-SHA256", "AES256-GCM-SHA384", "AES128-SHA"]
)
def test_older_suites_are_offered(old_server, tmp_path, monkeypatch, suite):
    root, certificate = old_server
    (tmp_path / "root.pem").write_bytes(root.pem)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "root.pem"))
    context = certificate.serving(tmp_path)
    context.maximum_version = ssl.TLSVersion.TLSv1_2
    context.set_ciphers(suite)
    web = Web(context)
    client = Tls(verify=True).context_for("old.localhost")
    with client.wrap_socket(socket.create_connection(("127.0.0.1", web.port)), server_hostname="old.localhost") as tls:
        assert tls.cipher()[0] == suite
    web.close()


def test_nothing_weaker_is():
    context = Tls(verify=True).context_for("example.org")
    assert context.minimum_version == ssl.TLSVersion.TLSv1_2 and context.security_level == 2
    for suite in context.get_ciphers():
        assert suite["symmetric"].startswith(("aes", "chacha20")) and suite["auth"] != "auth-null"


def test_mozillas_roots_stand_in_only_where_there_are_no_others(tmp_path, monkeypatch):
    file, folder = tmp_path / "roots.pem", tmp_path / "roots"
    monkeypatch.setenv("SSL_CERT_FILE", str(file))
    monkeypatch.setenv("SSL_CERT_DIR", str(folder))
    assert authorities() == (certifi.where(), None)
    assert Tls(verify=True).context_for("example.org").cert_store_stats()["x509_ca"] > 50
    file.touch()
    folder.mkdir()
    assert authorities() == (certifi.where(), None)
    file.write_bytes(Issued("Root").pem)
    assert authorities() == (str(file), None)
    file.rename(folder / "5ed36f99.0")
    assert authorities() == (None, str(folder))


def test_a_page_may_end_with_the_connection_and_no_goodbye(web, shiwake, root, secure):
    async def answer(writer):
        writer.write(b"HTTP/1.0 200 OK\r\nno colon\r\n\r\n" + page("word " * 5000 + "The end.").encode())
        await writer.drain()
        writer.get_extra_info("socket").shutdown(socket.SHUT_WR)

    site = secure("old", root, None)
    site["/"] = Reply(raw=answer)
    shiwake.crawl(web.directory({"Arts": [site.url()]}))
    assert shiwake.export()[site.url()]["text"].endswith("The end.")


def test_an_authority_that_does_not_serve_the_file_closes_only_its_own_sites(web, shiwake, root, secure):
    issuer = Issued("Issuer", root)
    ca = web.site("ca", {"/page": page("Parked"), "/loop": redirect("/loop"), "/cut": file(issuer.der[:100])})
    ca["/empty"], ca["/good"] = file(b""), file(issuer.der)
    sites = [secure(name, issuer, ca.url(f"/{name}")) for name in ("page", "loop", "cut", "empty", "absent", "good")]
    shiwake.crawl(web.directory({"Arts": [site.url() for site in sites]}))
    assert shiwake.export().keys() == {sites[-1].url()}
