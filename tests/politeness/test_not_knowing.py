"""A file of rules that cannot be read permits nothing new."""

import json

import pytest

from pipelines.db.contract import Update
from pipelines.db.tables import RulesFile, UrlRecord
from tests.support.web import Reply, in_turn, page, redirect

ROBOTS, TDMREP = "/robots.txt", "/.well-known/tdmrep.json"
RULES = {ROBOTS: "User-agent: *\nDisallow: /x", TDMREP: json.dumps([{"location": "/x", "tdm-reservation": 1}])}


async def hang_up(writer):
    pass


@pytest.mark.usefixtures("on_each_store")
def test_known_rules_outlast_an_outage_and_one_absence(web, shiwake):
    outages = {
        "error": Reply(status=502),
        "fault": Reply(status=500),
        "closed": Reply(raw=hang_up),
        "proxy": Reply(status=407),
        "locked": Reply(status=403),
        "challenge": Reply(status=202),
    }
    absences = {"gone": Reply(status=404), "notice": Reply(page("Back soon")), "front": redirect("/")}
    sites = {
        (name, path): web.site(f"{name}{len(path)}", {path: rules, "*": lambda hit: page(hit.host + hit.path)})
        for name in (*outages, *absences, "lifted")
        for path, rules in RULES.items()
    }
    unseen = [
        web.site(f"unseen-{name}{len(path)}", {path: outages[name], "/ok": page(name + path)})
        for name in ("error", "closed", "proxy")
        for path in RULES
    ]
    blip = web.site("blip", {TDMREP: in_turn(Reply(raw=hang_up), RULES[TDMREP]), "/x": page("x"), "/ok": page("ok")})
    hiccup = web.site("hiccup", {TDMREP: in_turn(outages["fault"], RULES[TDMREP]), "/ok": page("fine")})
    healthy = [
        web.site(f"healthy-{name}", {TDMREP: {**outages, **absences}[name], "/ok": page(name)})
        for name in ("fault", "locked", "notice")
    ]
    listed = [site.url(path) for site in (*sites.values(), *unseen, blip, hiccup) for path in ("/x", "/ok")]
    listed += [site.url("/ok") for site in healthy]
    quick = {"DOWNLOAD_DELAY": 0, "SHIWAKE_MAX_WAIT": 0}

    def fetched():
        assert "/x" not in blip.paths
        return {name for (name, _), site in sites.items() if "/x" in site.paths}

    shiwake.crawl(web.directory({"A": listed}), **quick)
    assert fetched() == set() and blip.pages == ["/ok"]
    for (name, path), site in sites.items():
        site[path] = {**outages, **absences}.get(name) or RULES[path].replace("/x", "/y")
    shiwake.run("recrawl", "--all", **quick)
    assert fetched() == {"lifted"} and sites["error", TDMREP].pages == ["/ok", "/ok"]
    assert not any(site.pages for site in unseen) and all({*site.pages} == {"/ok"} for site in (hiccup, *healthy))
    with shiwake.store() as store:
        store.write([Update(RulesFile, {"key": [site.url(TDMREP + "#missing") for site in unseen]}, {"text": "1"})])
    shiwake.run("recrawl", "--all", **quick)
    assert fetched() == {"lifted", *absences}
    assert [bool(site.pages) for site in unseen] == [TDMREP in site for site in unseen]
    with shiwake.store() as store:
        assert sum(entry.url.endswith("/x") for entry in store.find(UrlRecord, {"outcome": "stored"})) == 8
