"""With real Chromium."""

import shutil

import psutil
import pytest
from playwright._impl._driver import compute_driver_executable

from crawler.rendering.browser import launch_options
from crawler.rendering.relay import MOST_REQUESTS
from pipelines.db.render_sources import sources_of
from pipelines.db.tables import RawResponse
from tests.support.shiwake import are_gone, finish, wait_until
from tests.support.web import Reply, in_turn, page, redirect

needs_browser = pytest.mark.skipif(not shutil.which("chromium"), reason="needs a browser: no chromium on PATH")


def shell(script):
    return f'<!doctype html><title>App</title><div id="root"></div><script>{script}</script>'


def script(source):
    return Reply(source, type="text/javascript")


@needs_browser
def test_a_shell_is_rendered_as_one_polite_visit(web, shiwake):
    cdn = web.site("cdn", {"/robots.txt": "User-agent: *\nDisallow: /no", "/moved.js": redirect("/lib.js")})
    cdn["/lib.js"], cdn["/sly.js"] = script("window.word = '緑茶'"), redirect("/no.js")
    app = web.site("app", {"/robots.txt": "User-agent: *\nDisallow: /private", "*": Reply("matcha", wait=0.05)})
    html = f"""<meta charset="shift_jis"><title>茶</title><div id="root"></div>
        <img src="/a.png"><video src="/a.mp4"></video>
        <link rel="stylesheet" href="/a.css"><script src="{cdn.url("/moved.js")}"></script>
        <script src="{cdn.url("/sly.js")}"></script><script>
        new WebSocket("ws://127.0.0.1:{web.port}/socket"); window.open("{cdn.url("/popup")}");
        new Worker(URL.createObjectURL(new Blob(["new WebSocket('ws://127.0.0.1:{web.port}/worker')"])));
        fetch("/post", {{method: "POST"}}); navigator.sendBeacon("/beacon"); fetch("/private");
        Promise.all([1, 2, 3].map(n => fetch("/data" + n).then(reply => reply.text()))).then(texts =>
            root.innerHTML = `${{word}}と ${{texts[0]}} <a href="/next">next</a>`)</script>"""
    app["/"], app["/next"] = Reply(html.encode("cp932"), type="text/html"), page("an ordinary page")
    shiwake.crawl(web.directory({"A": [app.url()]}), DOWNLOAD_DELAY=0.3)
    assert shiwake.export()[app.url()]["text"] == "緑茶と matcha next"
    assert sorted(app.pages) == ["/", "/data1", "/data2", "/data3", "/next"]
    assert sorted(cdn.paths) == ["/lib.js", "/moved.js", "/robots.txt", "/sly.js"] and cdn.paths[0] == "/robots.txt"
    assert min(app.rests() + cdn.rests()) >= 0 and app.rests()[-1] >= 0.3
    assert {hit.host for hit in web.hits} == {"directory.localhost", app.host, cdn.host}
    assert shiwake.entry(app.url()).reason == "rendered in a browser"
    with shiwake.store() as store:
        assert sources_of(store.one(RawResponse, app.url()), ["other.test"]) == {app.host, cdn.host}


@needs_browser
def test_renders_are_bounded_and_fall_back(web, shiwake):
    blocked = web.site("blocked", {"*": "x"})
    greedy = web.site("greedy", {"*": "x"})
    greedy["/"] = shell(f"fetch('{blocked.url()}'); for (let n = 0; n < 99; n++) fetch('/' + n); root.append('done')")
    hung = web.site("hung", {"/": shell("while (true);") + "static words"})
    hidden = web.site("hidden", {"/": shell("document.head.innerHTML = '<meta name=robots content=noindex>'")})
    moved = web.site("moved", {"/": shell("location = '/new'"), "/new": page("the new place")})
    shiwake.run("block", blocked.host)
    shiwake.crawl(
        web.directory({"A": [each.url() for each in (hung, greedy, hidden, moved)]}), SHIWAKE_RENDER_SECONDS=8
    )
    texts = {url: row["text"] for url, row in shiwake.export().items()}
    assert texts == {greedy.url(): "done", hung.url(): "static words", moved.url("/new"): "the new place"}
    assert 1 < len(greedy.pages) <= MOST_REQUESTS + 1 and blocked.paths == [] and web.repeats() == 0
    assert shiwake.entry(hung.url()).reason == "not rendered: it took over 8 s"


@needs_browser
def test_a_profile_has_a_directory_rendered(web, shiwake):
    a = web.site("a")
    listing = f'<ul><li><a href="{a.url()}">A site</a> - Good.</ul>'
    directory = web.site("directory", {"/": page("Welcome. " * 99) + f"<script>document.write(`{listing}`)</script>"})
    (shiwake.folder / "js.toml").write_text("render = true")
    arguments = ("preview", directory.url(), "-a", "profile=js.toml")
    assert a.url() in shiwake.run(*arguments, DOWNLOAD_DELAY=0).stdout
    assert "no listings" in shiwake.refuses(*arguments, DOWNLOAD_DELAY=0, SHIWAKE_RENDER="off")


@needs_browser
def test_a_crashed_browser_is_replaced_and_none_outlives_its_crawl(web, shiwake):
    def browser():
        return [each for each in psutil.Process(crawl.pid).children(recursive=True) if "chrom" in each.name()]

    app = web.site("app", {"*": Reply("x", wait=600)})
    app["/"], app["/2"] = shell("fetch('/hang1')") + '<a href="/2">static</a>', shell("fetch('/hang2')")
    crawl = shiwake.start_crawl(web.directory({"A": [app.url()]}), DOWNLOAD_TIMEOUT=5)
    wait_until(lambda: "/hang1" in app.paths)
    browser()[0].kill()
    wait_until(lambda: "/hang2" in app.paths)
    helpers = psutil.Process(crawl.pid).children(recursive=True)
    assert browser()
    crawl.kill()
    wait_until(lambda: are_gone(helpers))
    assert shiwake.export()[app.url()]["text"] == "static"
    assert shiwake.entry(app.url()).reason.startswith("not rendered")


def test_the_browser_starts_only_on_need(web, shiwake):
    a = web.site(
        "a", {"/": page("Plenty of words. " * 20, "/slow") + "<script>1</script>", "/slow": Reply("x", wait=1)}
    )
    crawl = shiwake.start_crawl(web.directory({"A": [a.url()]}))
    wait_until(lambda: "/slow" in a.paths)
    assert all("python" in each.name() for each in psutil.Process(crawl.pid).children(recursive=True))
    finish(crawl)


def test_without_a_browser_pages_stay_static_and_one_line_says_so(web, shiwake):
    shiwake.env |= {"PATH": str(shiwake.folder), "PLAYWRIGHT_BROWSERS_PATH": str(shiwake.folder)}
    sites = [web.site(name, {"/": shell("root.append('rendered')") + name}) for name in "ab"]
    said = shiwake.crawl(web.directory({"A": [site.url() for site in sites]})).stderr
    assert said.count("playwright install chromium") == 1
    assert [row["text"] for row in shiwake.export().values()] == ["a", "b"]
    assert "no browser" in shiwake.entry(sites[1].url()).reason


def test_a_shell_says_that_rendering_is_off(web, shiwake):
    app, plain = web.site("app", {"/": shell("")}), web.site("plain", {"/": page("Tea. " * 30) + "<script></script>"})
    shiwake.crawl(web.directory({"A": [app.url(), plain.url()]}), SHIWAKE_RENDER="never")
    assert "not rendered: SHIWAKE_RENDER is never" in shiwake.run("why", app.url()).stdout
    assert shiwake.entry(plain.url()).reason == ""


@needs_browser
def test_open_shadow_roots_are_read_in_the_order_shown(web, shiwake):
    app = web.site("app", {"/next": page("an ordinary page")})
    app["/"] = """<tea-card><b slot="name">Sencha</b><i slot="nowhere">unshown</i></tea-card><script>
        const define = (name, html) => customElements.define(name, class extends HTMLElement {
            constructor() { super(); this.attachShadow({mode: "open"}).innerHTML = html; }
        });
        define("tea-price", "<p>300 <slot>yen</slot> <a href='/next'>next</a>");
        define("tea-card", "<style>p {}</style><p>Tea: <slot name=name>none</slot>.</p><tea-price></tea-price>");
        </script>"""
    shiwake.crawl(web.directory({"A": [app.url()]}))
    assert shiwake.export()[app.url()]["text"] == "Tea: Sencha.\n300 yen next" and "/next" in app.pages


@pytest.mark.parametrize("user", [0, 1000])
def test_the_sandbox_is_on_except_for_root(monkeypatch, user):
    monkeypatch.setattr("os.geteuid", lambda: user)
    assert launch_options("")["chromium_sandbox"] == bool(user)


@needs_browser
def test_a_render_keeps_to_opt_outs_pauses_and_its_time(web, shiwake):
    data = web.site("data", {"/ok": Reply("welcome", headers={"X-Note": "caf\xe9"})})
    data["/noai"] = Reply("xyzzy", headers={"X-Robots-Tag": "noai"})
    data["/"] = shell("for (const path of ['/ok', '/noai']) fetch(path).then(r => r.text()).then(t => root.append(t))")
    hidden = web.site("hidden", {"/": "<meta name=robots content=noindex>" + shell("document.head.remove()")})
    busy = web.site("busy", {"/": '<div id="root"></div><script src="/a.js"></script>'})
    busy["/a.js"] = in_turn(Reply(status=429, headers={"Retry-After": 1}), script("root.append('at last')"))
    slow = web.site(
        "slow", {"*": Reply("1", wait=1), "/": shell("") + "".join(f"<script src=/{n}></script>" for n in range(30))}
    )
    shiwake.crawl(web.directory({"A": [each.url() for each in (data, hidden, busy, slow)]}), SHIWAKE_RENDER_SECONDS=6)
    assert {url: row["text"] for url, row in shiwake.export().items()} == {data.url(): "welcome", busy.url(): "at last"}
    assert shiwake.entry(hidden.url()).outcome == "opted out" and len(slow.pages) < 10


@needs_browser
def test_scripts_ask_in_the_language_of_their_page(web, shiwake):
    app = web.site("app", {"/data": Reply("matcha")})
    app["/"] = shell("fetch('/data').then(reply => reply.text()).then(text => root.append(text))")
    shiwake.crawl(web.directory({"A": [app.url()]}))
    asked = {hit.path: hit.headers.get("accept-language") for hit in app.hits}
    assert asked["/data"] == asked["/"] == "en,*;q=0.5"


@needs_browser
@pytest.mark.parametrize(("deaths", "text"), [(1, "rendered"), (2, "static")])
def test_a_driver_that_dies_as_it_starts_gets_one_more_try(web, shiwake, deaths, text):
    (node := shiwake.folder / "node").write_text(f"""#!/bin/sh
        echo >> "$0.starts"
        [ $(wc -l < "$0.starts") -gt {deaths} ] && exec "{compute_driver_executable()[0]}" "$@"
        head -c 1 > /dev/null
    """)
    node.chmod(0o755)
    shiwake.env |= {"PLAYWRIGHT_NODEJS_PATH": str(node)}
    app = web.site("app", {"/": shell("document.body.textContent = 'rendered'") + "static"})
    shiwake.crawl(web.directory({"A": [app.url()]}))
    assert shiwake.export()[app.url()]["text"].startswith(text)
