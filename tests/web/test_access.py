"""The real command behind a proxy and on a MongoDB that wants a password, and signing in."""

import http.client
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import urllib3
from playwright.sync_api import expect
from pymongo import MongoClient

from crawler.web.app import create_app
from crawler.web.guard import Access
from crawler.web.serving import access_for
from pipelines.stores.copying import copy_store, open_destination
from pipelines.stores.opening import open_store
from tests.support.mongod import Mongod
from tests.support.shiwake import wait_until


def serve(shiwake, *arguments):
    """The port and the token."""
    line = next(line for line in shiwake.start("serve", "--port", 0, *arguments).stderr if "http://" in line)
    port, token = re.search(r"http://127.0.0.1:(\d+)/(?:\?token=(\S+))?", line).groups()
    return int(port), token


@pytest.fixture
def guarded(app, trained):
    return create_app(trained, app.config["OPTIONS"], Access("secret")).test_client()


def test_a_token_is_demanded(guarded):
    assert access_for("my.example", [], None).token and not access_for("::1", [], None).token
    for path in ("/?token=wrong", "/api", "/version", "/api/status", "/api/status?token=secret", "/signin"):
        assert guarded.get(path).status_code == 401
    for value, code in (
        ("Bearer secret", 200),
        ("bearer  secret", 200),
        ("BEARER secret", 200),
        ("Bearer SECRET", 401),
    ):
        assert guarded.get("/api/status", headers={"Authorization": value}).status_code == code
    assert guarded.get("/browse?q=茶&token=secret").location == "/browse?q=%E8%8C%B6"
    assert guarded.get("/api/status").status_code == 200


@pytest.mark.parametrize(
    "target", ["//other.example/", "/\\other.example", "http://other.example/", "/\t/other.example"]
)
def test_signing_in_leads_to_no_other_site(guarded, target):
    assert guarded.post("/signin", data={"token": "secret", "next": target}).location == "/"


def test_a_shared_link_leads_through_a_proxy_and_the_sign_in_to_its_target(trained, shiwake, page):
    class Proxy(BaseHTTPRequestHandler):
        def forward(self):
            behind = http.client.HTTPConnection("127.0.0.1", port)
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            behind.request(self.command, self.path, body, dict(self.headers))
            answer = behind.getresponse()
            self.send_response_only(answer.status)
            for header in answer.getheaders():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(answer.read())

        do_GET = do_POST = forward

    port, token = serve(shiwake, "--name", "corpus.localhost")
    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        page.goto(link := f"http://corpus.localhost:{proxy.server_port}/browse?q=comet")
        assert page.locator(".signin").evaluate("form => getComputedStyle(form).borderRadius") != "0px"
        for typed, shown in (("wrong", page.get_by_role("alert")), (token, page.locator("mark").first)):
            page.get_by_label("Token").fill(typed)
            page.keyboard.press("Enter")
            expect(shown).to_be_visible()
        assert page.url == link
        post = "body => fetch('/api/reviews', {method: 'POST', body, headers: {'Content-Type': 'application/json'}})"
        assert (
            page.evaluate(f"{post}.then(each => each.status)", '{"url": "http://site00.example/", "junk": true}') == 200
        )
        proxy.shutdown()


def test_mongodb_with_a_password_and_an_outage(trained, shiwake, tmp_path):
    (folder := tmp_path / "mongod").mkdir()
    mongod = Mongod(folder, "--auth")
    try:
        with MongoClient(mongod.url) as client:
            client.admin.command("createUser", "aiko", pwd="p@ss/word", roles=["root"])
        location = mongod.url.replace("//", "//aiko:p%40ss%2Fword@") + "/corpus?authSource=admin"
        with open_store(trained) as source, open_destination(location) as destination:
            list(copy_store(source, destination))
        assert "Authentication failed" in shiwake.refuses("serve", SHIWAKE_STORE=location.replace("word", "ward"))
        shiwake.use(location)
        port, _ = serve(shiwake)

        def get(path):
            # Shorter than the store's patience with a server that restarts.
            answer = urllib3.request("GET", f"http://127.0.0.1:{port}{path}", retries=False, timeout=15)
            assert b"aiko" not in answer.data and b"Fword" not in answer.data
            return answer

        assert len(get("/api/pages?q=comet&limit=3").json()["pages"]) == 3 and get("/").status == 200
        mongod.freeze()
        with ThreadPoolExecutor(30) as callers:
            assert {answer.status for answer in callers.map(get, ["/api/status"] * 30)} == {503}
        mongod.thaw()
        wait_until(lambda: get("/api/status").status == 200)
        assert get("/api/status").json()["outcomes"] == {"stored": 48}
    finally:
        mongod.kill()
