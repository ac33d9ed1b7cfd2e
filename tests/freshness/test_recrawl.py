import json
import random
import signal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifiers.errors import ShiwakeError
from crawler.freshness.history import events_since
from crawler.freshness.schedule import after_visit
from pipelines.clock import timestamp
from pipelines.db.contract import Update
from pipelines.db.tables import Prediction, Review, RulesFile, UrlRecord
from pipelines.options import Options
from pipelines.reviewing.progress import reviewed_pages
from tests.support.sample import prose, sample_directory
from tests.support.shiwake import finish, wait_until
from tests.support.web import Reply, page, redirect


def recrawl(shiwake, *arguments, **settings):
    return shiwake.run("recrawl", *arguments, DOWNLOAD_DELAY=0, **settings).stderr


def changes(shiwake):
    with shiwake.store() as store:
        return {(each.kind, each.subject, each.url) for each in events_since(store, None)}


def edits(shiwake):
    with shiwake.store() as store:
        return {each.url: each.detail for each in events_since(store, "0") if each.kind == "edited"}


def predicted(row):
    return [guess["path"] for guess in row["predicted"]]


def validated(body, header="ETag", value='"v1"'):
    asks = "if-none-match" if header == "ETag" else "if-modified-since"
    return lambda hit: Reply(status=304) if hit.headers.get(asks) == value else Reply(body, headers={header: value})


@given(st.lists(st.booleans(), max_size=40))
def test_an_interval_follows_the_changes_within_its_bounds(sightings):
    options = Options()
    history, interval = after_visit((), True, 0, options)
    assert interval == options.first_interval
    for changed in sightings:
        history, interval = after_visit(history, changed, history.visited + interval, options)
        assert options.min_interval <= interval <= (2 * options.first_interval if changed else options.max_interval)


def test_a_page_that_changes_more_often_is_visited_more_often():
    def settled(days_between_changes):
        history, interval = after_visit((), True, 0, Options())
        for _ in range(30):
            last, now, period = history.visited, history.visited + interval, days_between_changes * 86400
            history, interval = after_visit(history, now // period > last // period, now, Options())
        return interval

    assert settled(10) < settled(100) < settled(10_000)


@pytest.mark.usefixtures("on_each_store")
def test_every_way_in_which_a_page_changes(web, shiwake):
    chance = random.Random(0)
    names = ["edited", "markup", "tagged", "dated", "gone", "missing", "broken", "noai", "banned", "moved", "parked"]
    a = web.site("a", {f"/{name}": page(f"{name} " + prose("Food/Tea", chance)) for name in names})
    a["/"] = page(prose("Food/Tea", chance), *a)
    a["/tagged"] = validated(page("tagged tea", "/beyond"))
    a["/dated"] = validated(a["/dated"], "Last-Modified", "Sat, 31 Jan 2026 09:00:00 GMT")
    a["/beyond"] = page("beyond the tagged page")
    down, drifts = (web.site(name, {"/": page(prose("Food/Tea", chance))}) for name in ("down", "drifts"))
    shiwake.crawl(web.directory({"Tea": [a.url(), down.url(), drifts.url()]}))
    with shiwake.store() as store:
        store.write(Review(a.url(path), (("Checked",),)) for path in ("/edited", "/gone", "/moved"))
    before = shiwake.export("--all", "--vectors")
    web.hits.clear()
    assert "Nothing is due" in recrawl(shiwake) and web.hits == []

    a["/edited"], a["/new"] = a["/edited"] + '<p>A new <a href="/new">kettle</a>.', page("a brand new page")
    a["/markup"] += "<!-- rendered at noon --><script>now = 12</script>" + '<a href="/"></a>' * 3
    a["/gone"], a["/missing"], a["/broken"] = Reply(status=410), Reply(status=404), Reply(status=500)
    a["/noai"] = Reply(a["/noai"], headers={"X-Robots-Tag": "noai"})
    a["/robots.txt"] = "User-agent: *\nDisallow: /banned"
    a["/elsewhere"], a["/moved"] = a["/moved"], redirect("/elsewhere", 301)
    a["/parked"] = page("This domain is for sale. Buy this domain today.")
    down["/robots.txt"], drifts["/"] = Reply(status=500), page(prose("Science/Stars", chance))
    recrawl(shiwake, "--all")
    assert changes(shiwake) == {
        *((kind, "page", a.url(path)) for kind, paths in {
            "added": ("/new", "/elsewhere"), "edited": ("/edited",), "moved": ("/moved",),
            "removed": ("/gone", "/noai", "/banned"), "held": ("/parked", "/missing"),
        }.items() for path in paths),
        ("held", "page", drifts.url()),
    }  # fmt: skip
    after = shiwake.export("--all", "--vectors")
    assert before.keys() - after.keys() == {a.url(path) for path in ("/gone", "/noai", "/banned", "/moved")}
    delta = {url: "deleted" in row for url, row in shiwake.export("--all", "--since", 1).items()}
    assert delta == {
        **dict.fromkeys(before.keys() - after.keys(), True),
        **dict.fromkeys(map(a.url, ("/new", "/elsewhere", "/edited")), False),
        **{url: False for url in before.keys() & after.keys() if predicted(before[url]) != predicted(after[url])},
    }
    for url in (
        *(a.url(path) for path in ("/tagged", "/dated", "/beyond", "/missing", "/broken", "/parked")),
        down.url(),
    ):
        assert all(after[url][field] == before[url][field] for field in ("text", "vector", "labels", "depth"))
    conditional = {hit.path for hit in a.hits if hit.headers.keys() & {"if-none-match", "if-modified-since"}}
    assert conditional == {"/tagged", "/dated"} and "/banned" not in a.paths
    assert after[a.url("/edited")]["labels"] == after[a.url("/elsewhere")]["labels"] == [["Checked"]]
    assert not any(row["provisional"] for row in after.values())
    with shiwake.store() as store:
        assert reviewed_pages(store) == 2
    assert shiwake.entry(a.url("/edited")).interval < shiwake.entry(a.url("/markup")).interval
    web.hits.clear()
    assert "Nothing is due" in recrawl(shiwake) and web.hits == []

    assert edits(shiwake)[a.url("/edited")].endswith("A new kettle.+}")

    a["/gone"], a["/edited"] = page("back again"), a["/noai"]
    recrawl(shiwake, "--all")
    assert changes(shiwake) == {
        ("removed", "page", a.url("/missing")), ("added", "page", a.url("/gone")), ("edited", "page", a.url("/parked")),
        ("edited", "page", drifts.url()), ("flagged", "page", drifts.url()), ("removed", "page", a.url("/edited")),
    }  # fmt: skip
    assert [url for url, detail in edits(shiwake).items() if not detail] == [a.url("/edited")]
    after = shiwake.export("--all")
    assert after[a.url("/gone")]["label_source"] == "reviewed" and after[a.url("/parked")]["left_out"] == "parked"
    assert shiwake.entry(drifts.url()).topic_changed and not shiwake.entry(a.url()).topic_changed


@pytest.mark.usefixtures("on_each_store")
def test_every_way_in_which_a_directory_changes(web, shiwake):
    names = ("stays", "moves", "leaves", "hidden", "masked", "pruned", "joins")
    sites = {name: web.site(name, {"/": page(f"{name} home", "/in"), "/in": page(f"inside {name}")}) for name in names}
    url = {name: site.url() for name, site in sites.items()}
    others = [web.site(name, {"/": page(name)}).url() for name in ("other", "another")]
    same = {"Same": [url["stays"]], "Fails/Below": [url["hidden"]], "Masked": [url["masked"]]}
    directory = web.directory({**same, "A": [url["moves"], url["leaves"], *others], "Pruned": [url["pruned"]]})
    directory["/Same/"] = unchanged = validated(directory["/Same/"])
    shiwake.crawl(directory)

    web.directory({**same, "A": others, "B": [url["moves"], url["joins"]]})
    directory["/Same/"], directory["/Fails/"], directory["/Masked/"] = unchanged, Reply(status=404), "<p>Back soon."
    said = recrawl(shiwake, "--all")
    pages = shiwake.export()
    labels = {
        name: [(pages[url[name] + path]["label_source"], pages[url[name] + path]["labels"]) for path in ("", "in")]
        for name in names
    }
    paths = {"stays": ["Same"], "moves": ["B"], "joins": ["B"], "hidden": ["Fails", "Below"], "masked": ["Masked"]}
    assert labels == {
        name: [("listed", [paths[name]]), ("inherited", [paths[name]])] if name in paths else [(None, [])] * 2
        for name in names
    }
    assert [hit.headers.get("if-none-match") for hit in directory.hits if hit.path == "/Same/"] == [None, '"v1"']
    assert "Trained" in said and "/Fails/: HTTP 404" in said
    rows = [json.loads(line) for line in shiwake.run("changes", "--since", 1, "--json").stdout.splitlines()]
    assert {(row["kind"], row["url"], row["detail"]) for row in rows if row["subject"] == "listing"} == {
        ("moved", url["moves"], "from A to B"), ("added", url["joins"], "to B"),
        ("removed", url["leaves"], "from A"), ("removed", url["pruned"], "from Pruned"),
    }  # fmt: skip

    directory["/"] = Reply(status=403)
    assert "changed nothing" in (said := recrawl(shiwake, "--all", code=3)) and "Trained" not in said
    assert shiwake.export()[url["stays"]]["label_source"] == "listed"
    with shiwake.store() as store:
        assert len(list(events_since(store, "2020/1/1"))) > len(rows) and not list(events_since(store, "2999-01-01"))
        with pytest.raises(ShiwakeError, match="01/02/2026"):
            list(events_since(store, "01/02/2026"))


def test_only_what_is_due_is_fetched_and_a_new_ban_covers_the_rest(web, shiwake):
    directory, site, other = sample_directory(web), web.site("s0-0"), web.site("s1-0")
    shiwake.crawl(directory)
    # An edit in the very second of the training would count as one of unknown size.
    trained_by = timestamp()
    wait_until(lambda: timestamp() > trained_by)

    def make_due(url):
        with shiwake.store() as store:
            store.write([Update(UrlRecord, {"key": url}, {"due": 1.0}), Update(RulesFile, {}, {"fetched_at": 1.0})])
        web.hits.clear()

    other["/more.html"] = page(prose("Science/火山", random.Random(0)) * 20)
    make_due(other.url("/more.html"))
    said = recrawl(shiwake)
    assert {hit.host for hit in web.hits} == {other.host} and other.pages == ["/more.html"]
    assert "Labelled 1 page" in said and "Trained" not in said
    with shiwake.store() as store:
        assert store.one(Prediction, other.url("/more.html")).predicted[0].path[0] == "Science"

    site["/robots.txt"] = "User-agent: *\nContent-Signal: ai-train=no"
    make_due(site.url())
    assert "on 15 listed pages" in recrawl(shiwake)
    assert site.paths == ["/robots.txt"] and not any(site.host in url for url in shiwake.export("--all"))


def test_a_listing_follows_its_redirect_as_that_changes(web, shiwake):
    first, second = (web.site(name, {"/": page(f"the {name} home")}) for name in ("first", "second"))
    alias = web.site("alias", {"/": redirect(first.url())})
    gated = web.site("gated", {"/set": redirect("/", **{"Set-Cookie": "a=1"})})
    gated["/"] = lambda hit: page("let in") if "cookie" in hit.headers else redirect("/set")
    shiwake.crawl(web.directory({"A": [alias.url(), gated.url()]}))
    alias["/"] = redirect(second.url())
    recrawl(shiwake, "--all")
    assert shiwake.export("--source", "listed").keys() == {second.url(), gated.url()}
    assert changes(shiwake) == {("added", "page", second.url())}


def test_watch_wakes_when_a_page_is_due_and_stops_on_sigterm(web, shiwake):
    a = web.site("a", {"/": page("before")})
    shiwake.crawl(web.directory({"A": [a.url()]}), SHIWAKE_FIRST_INTERVAL="6s", SHIWAKE_MIN_INTERVAL=6)
    a["/"] = page("after")
    watch = shiwake.start("recrawl", "--watch", DOWNLOAD_DELAY=0)
    wait_until(lambda: len(a.pages) >= 3)
    watch.send_signal(signal.SIGTERM)
    finish(watch)
    visits = [hit.start for hit in a.hits if hit.path == "/"]
    assert visits[1] - visits[0] >= 6 <= visits[2] - visits[1]
    assert shiwake.export()[a.url()]["text"] == "after"


def test_outages_in_disguise_remove_nothing_and_takeovers_are_flagged(web, shiwake):
    chance = random.Random(0)
    names = ("detour", "error", "blank", "sold", "template", "away")
    sites = {name: web.site(name, {"/": page(f"{name} " + prose("Food/Tea", chance))}) for name in names}
    tree = {
        "Tea": [sites[name].url() for name in names[:4]],
        "Soft": [sites["template"].url()],
        "Away": [sites["away"].url()],
    }
    directory = web.directory(tree)
    shiwake.crawl(directory)
    before = {url: (row["text"], row["labels"]) for url, row in shiwake.export().items()}
    buyer = web.site("buyer", {"/": page(prose("Science/Stars", chance) * 10)})
    sites["detour"].update({"/": redirect("/down"), "/down": Reply(status=403)})
    sites["error"]["/"], sites["blank"]["/"] = "<h1>Error establishing a database connection</h1>", "<p>"
    sites["sold"]["/"] = redirect(buyer.url(), 301)
    directory["/Soft/"], directory["/Away/"] = '<a href="/">Top</a> &gt; <h1>Soft</h1><p>Database error', redirect("/")
    recrawl(shiwake, "--all")
    after = shiwake.export()
    assert after.pop(buyer.url())["topic_changed"] and before.pop(sites["sold"].url())
    assert {url: (row["text"], row["labels"]) for url, row in after.items()} == before
