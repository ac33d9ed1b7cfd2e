"""RSL licences, wherever a site attaches them."""

import pytest

from pipelines.db.contract import Update
from pipelines.db.tables import RulesFile, UrlRecord
from pipelines.net.rsl import Licence
from tests.support.web import Reply, page

NO_TRAINING = '<prohibits type="usage">ai-train</prohibits>'
LINK = 'rel="license" type="application/rsl+xml"'


def content(terms, url="/", more=""):
    return f'<content url="{url}" {more}><license>{terms}</license></content>'


def rsl(*contents):
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<rsl xmlns="https://rslstandard.org/rsl">{"".join(contents)}</rsl>'


@pytest.mark.parametrize(
    ("document", "out"),
    [
        (rsl(content(NO_TRAINING)), "ab"),
        (rsl(content('<prohibits type="usage">search\n ai-all</prohibits>', "/a*")), "a"),
        (rsl(content('<prohibits type="usage">train-ai,search</prohibits>')).replace('"/"', "”/”"), "ab"),
        (rsl(content('<prohibits type="usage">ai-input</prohibits>')), ""),
        (rsl(content('<permits type="usage">search</permits>')), "ab"),
        (rsl(content('<permits type="usage">all</permits>' + NO_TRAINING)), "ab"),
        (rsl(content('<permits type="usage">ai-train</permits><payment type="attribution"/>')), ""),
        (rsl(content('<permits type="usage">ai-train</permits><payment type="subscription"/>')), "ab"),
        (rsl(content('<payment type="crawl"/></license><license><permits type="usage">ai-all</permits>')), ""),
        (rsl(content('<permits type="user">education</permits>')), "ab"),
        (rsl(content("", more='server="https://a.test/api"')), "ab"),
        (rsl(content(NO_TRAINING), content("", "/b")), "a"),
        (rsl(content("", "/b"), content(NO_TRAINING, "/b")), "b"),
        (rsl(content(NO_TRAINING, "https://www.a.test/b$"), content(NO_TRAINING, "https://other.test/")), "b"),
        (rsl(content(NO_TRAINING, "")), "ab"),
        (rsl(content(NO_TRAINING, "/a?x&y"), content(NO_TRAINING, "/b")).removesuffix("</rsl>"), "b"),
        ('<rss><item><rsl:content url="/a"><rsl:license><rsl:prohibits>all</rsl:prohibits></rsl:license>', "a"),
    ],
)
def test_what_a_licence_allows(document, out):
    licence = Licence(document)
    assert licence.is_valid and "".join(name for name in "ab" if licence.refuses(f"http://a.test/{name}")) == out


@pytest.mark.usefixtures("on_each_store")
def test_a_licence_holds_however_it_is_attached_and_when_it_changes(web, shiwake):
    def licensed(head="", **headers):
        reply = Reply(page("xyzzy", "/onward", head=head), headers={"ETag": '"1"', **headers})
        return lambda hit: Reply(status=304) if "if-none-match" in hit.headers else reply

    refusal, consent = rsl(content(NO_TRAINING)), rsl(content(""))
    terms = web.site("terms", {"/no": refusal, "/shared": consent, "/down": Reply(status=502)})
    named = web.site("named", {"/rsl.xml": rsl(content(NO_TRAINING, "/no")), "*": lambda hit: page(hit.path)})
    named["/robots.txt"] = f"User-agent: *\nDisallow:\nUser-agent: other\nDisallow: /\nLicense: {named.url('/rsl.xml')}"
    one, other, unknown = (
        web.site(name, {"/robots.txt": f"License: {terms.url(path)}", "/": page(name)})
        for name, path in (("one", "/shared"), ("other", "/shared"), ("unknown", "/down"))
    )
    a = web.site("a", {
        "/header": licensed(Link=f'</a.css>; rel=preload, <{terms.url("/no")}>; {LINK.replace(" ", "; ")}'),
        "/link": licensed(f'<base href="{terms.url()}"><link {LINK} href="no">'),
        "/inline": licensed(f'<script type="application/rsl+xml">{rsl(content(NO_TRAINING, ""))}</script>'),
        "/elsewhere": licensed(f'<script type="application/rsl+xml">{rsl(content(NO_TRAINING, "/x"))}</script>'),
        "/later": licensed(f'<link {LINK} href="{terms.url("/shared")}">'),
        "/commons": licensed('<link rel="license" href="/by-4.0">'),
    })  # fmt: skip
    listed = [*map(a.url, a), named.url("/no"), named.url("/yes"), one.url(), other.url(), unknown.url()]
    a["/onward"] = page("onward")
    shiwake.crawl(web.directory({"A": listed}), SHIWAKE_MAX_WAIT=1.5)
    staying = {*map(a.url, ("/elsewhere", "/commons", "/onward")), named.url("/yes")}
    assert shiwake.export("--all").keys() == {*staying, a.url("/later"), one.url(), other.url()}
    assert "RSL" in shiwake.entry(a.url("/link")).reason and shiwake.entry(unknown.url()).outcome == "queued"
    assert "/no" not in named.paths and not unknown.pages and terms.paths.count("/shared") == 1

    terms["/shared"] = refusal
    with shiwake.store() as store:
        due = {"key": [a.url("/later"), a.url("/commons"), one.url()]}
        store.write([Update(UrlRecord, due, {"due": 1.0}), Update(RulesFile, {}, {"fetched_at": 1.0})])
    shiwake.run("recrawl", DOWNLOAD_DELAY=0, SHIWAKE_MAX_WAIT=1.5)
    with shiwake.store() as store:
        assert {entry.url for entry in store.find(UrlRecord, {"outcome": "stored"})} == staying
