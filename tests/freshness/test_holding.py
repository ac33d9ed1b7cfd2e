"""A drastic reading changes nothing until a later run agrees, and reviews follow the text that was reviewed."""

import random
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from crawler.freshness.comparing import drastic_change
from crawler.freshness.history import events_since
from crawler.state.due import queue_due
from crawler.taxonomy import directories
from pipelines.clock import now
from pipelines.db.contract import Update
from pipelines.db.models import CURRENT_MODEL
from pipelines.db.tables import Directory, Held, Outcome, Review, UrlRecord
from pipelines.labels.page_labels import labels_fingerprint
from pipelines.options import Options
from pipelines.reviewing.decisions import Decisions
from pipelines.stores.opening import open_store
from tests.support.nights import article, corpus_of
from tests.support.web import Reply, page, redirect


def recrawl(shiwake, *arguments, code=0):
    return shiwake.run("recrawl", *arguments, DOWNLOAD_DELAY=0, code=code).stderr


def held(shiwake):
    with shiwake.store() as store:
        return {row.url for row in store.find(Held, {})}


def review(shiwake, url, *path):
    with shiwake.store() as store:
        Decisions().review(store, url, [path] if path else [])


@pytest.mark.usefixtures("on_each_store")
def test_notices_of_any_wording_wait_for_a_second_look(web, shiwake):
    chance, status = random.Random(0), web.site("status", {"/": page("All systems are being looked at")})
    menu = "<nav>" + "".join(f'<a href="/#{word}">{word}</a>' for word in ("Shop", "Visit", "Contact")) + "</nav>"
    notices = {
        "plain": page("Wir sind gleich wieder da.", status.url()),
        "japanese": page("ただいまシステムの入れ替えを行っております。しばらくしてからお越しください。"),
        "dressed": f"<title>Site</title>{menu}<main><p>Back at noon.</main>",
        "long": f"<title>Site</title>{menu}<main><p>{'設備の更新のため、すべての窓口を休止しております。' * 25}</main>",
        "unindexed": page("Prove that you are a person.", head='<meta name="robots" content="noindex,nofollow">'),
        "detour": redirect("/later"),
        "forwards": redirect("/later"),
        "forwarded": page("Nous revenons bientôt."),
        "parked": page("This domain is for sale. Buy this domain today."),
    }
    text = {name: article(chance) for name in (*notices, "edited", "leaves", "opts-out", "one", "two", "inner")}
    sites = {name: web.site(name, {"/": f"<title>Site</title>{menu}<main><p>{text[name]}</main>"}) for name in text}
    sites["detour"]["/later"] = sites["forwards"]["/later"] = notices["plain"]
    for name in ("forwards", "forwarded"):
        sites[name].update({"/": redirect("/home/", 301), "/home/": sites[name]["/"]})
    sites["inner"].update({"/": page(text["inner"], "/in"), "/in": page(article(chance))})
    urls = [site.url() for site in sites.values()]
    tree = {"Shops": urls[:-3], "Down": urls[-3:-1], "Away": urls[-1:]}
    tree |= {"Lone": [sites["leaves"].url()], "Lone/Below": urls[:2]}
    directory = web.directory(tree)
    last_page = directory["/Shops/?page=2"] = web.directory({"Shops": urls[-3:-2]}, "other")["/Shops/"]
    onward = '<a rel="next" href="/Shops/?page=2">Next</a>'
    directory["/Shops/"] += onward
    shiwake.crawl(directory)
    before, sound = corpus_of(shiwake), {name: dict(site) for name, site in sites.items()}

    for name, notice in notices.items():
        sites[name]["/"] = notice
    sites["inner"]["/in"] = redirect("/")
    sites["edited"]["/"] = sites["edited"]["/"].replace("</main>", "<p>Closed on Mondays.</main>")
    sites["opts-out"]["/"] = '<meta name="robots" content="noindex">' + sites["opts-out"]["/"]
    web.directory({**tree, "Shops": [url for url in tree["Shops"] if url != sites["leaves"].url()], "Lone": []})
    directory["/Shops/"] += onward
    soon = f'<h1>We will be back soon</h1><p><a href="{status.url()}">Status</a> - How it is going.'
    directory["/Down/"], directory["/Away/"], directory["/later"] = soon, redirect("/later"), soon
    directory["/Shops/?page=2"] = soon
    recrawl(shiwake, "--all")
    waiting = {*(sites[name].url() for name in notices), sites["inner"].url("/in")}
    assert held(shiwake) == {*waiting, *map(directory.url, ("/Down/", "/Away/", "/Shops/?page=2"))} and not status.hits
    edited, leaves = sites["edited"].url(), sites["leaves"].url()
    expected = {**before, edited: (before[edited][0] + "\nClosed on Mondays.", *before[edited][1:])}
    expected[leaves] = (before[leaves][0], [], None)
    del expected[sites["opts-out"].url()]
    assert corpus_of(shiwake) == expected
    with shiwake.store() as store:
        assert {each.url for each in events_since(store, None) if each.kind == "held"} == held(shiwake)
        due = [entry.key for entry in store.find(UrlRecord, {}) if 0 < entry.due < now() + Options().min_interval]
        store.write([Update(UrlRecord, {"key": due}, {"due": 1.0})])

    # The next night's ordinary run: all are back but for one page and one category.
    for name in (*notices, "inner"):
        sites[name].update({} if name == "japanese" else sound[name])
    web.directory({**tree, "Shops": [url for url in tree["Shops"] if url != leaves], "Down": []})
    directory["/Down/"], directory["/Shops/?page=2"] = soon, last_page
    assert "with 1 new listing," in recrawl(shiwake)
    with shiwake.store() as store:
        added = [each.url for each in events_since(store, None) if (each.kind, each.subject) == ("added", "listing")]
    assert added == [status.url()]
    after = corpus_of(shiwake)
    assert not held(shiwake) and after.pop(status.url())[1] == [["Down"]]
    assert after.pop(sites["japanese"].url())[0].startswith("ただいま")
    one, two = tree["Down"]
    expected |= {one: (expected[one][0], [["Shops"]], "listed"), two: (expected[two][0], [], None)}
    assert after == {url: each for url, each in expected.items() if url != sites["japanese"].url()}


@pytest.mark.usefixtures("on_each_store")
def test_a_front_page_that_is_down_costs_no_label_and_a_hold_can_be_accepted(web, shiwake):
    chance, status = random.Random(1), web.site("status", {"/": page("All systems are being looked at")})
    a, b = (web.site(name, {"/": page(article(chance))}) for name in "ab")
    directory = web.directory({"Tea": [a.url()], "Coffee": [b.url()]})
    shiwake.crawl(directory)
    before, front = corpus_of(shiwake), directory["/"]
    directory["/"] = f'<h1>We\'ll be back soon</h1><ul><li><a href="{status.url()}">Status page</a> - The latest.</ul>'
    a["/"], b["/"] = page("We have closed."), page("We have moved on.")
    assert "Held 3 readings" in recrawl(shiwake, "--all", code=3)
    assert corpus_of(shiwake) == before and held(shiwake) == {directory.url(), a.url(), b.url()}

    assert "nothing is held at" in shiwake.refuses("accept", status.url())
    a["/"], directory["/"] = page("Thank you for thirty years."), front
    shiwake.run("accept", a.url(), directory.url(), DOWNLOAD_DELAY=0)
    assert corpus_of(shiwake) == {**before, a.url(): ("Thank you for thirty years.", [["Tea"]], "listed")}
    assert held(shiwake) == {b.url()}


def test_a_template_does_not_hide_a_notice():
    chance = random.Random(3)
    body, footer, news = ("\n".join(article(chance) for _ in range(8)) for _ in range(3))
    old = SimpleNamespace(title="Site", text=f"{body}\n{footer}", main_text=body)

    def is_held(text):
        return bool(drastic_change(old, SimpleNamespace(title="Site", text=text, main_text=text)))

    assert is_held(f"Back at noon.\n{footer}")
    assert not is_held(news) and not is_held(body[: len(body) // 2])


def test_a_held_page_does_not_put_off_the_reading_of_its_directory(tmp_path):
    with open_store(str(tmp_path / "shiwake.db"), create=True) as store:
        directory = directories.amend(store, Directory("http://a.test/", "http://a.test/"), None, None)
        start = store.one(UrlRecord, directory.key)
        below = replace(start, key="http://a.test/b", outcome=Outcome.FAILED, due=1.0)
        store.write([replace(start, outcome=Outcome.READ), below])
        queue_due(store, everything=True)
        assert store.one(UrlRecord, directory.key).outcome == Outcome.QUEUED


@pytest.mark.usefixtures("on_each_store")
def test_a_review_follows_the_text_and_no_further(web, shiwake):
    chance = random.Random(2)
    names = ("folded", "junked", "temporary", "refreshed", "returns", "parked", "sold", "geparkt")
    a = web.site("a", {f"/{name}": page(article(chance)) for name in names})
    a["/"] = page(article(chance), *a)
    shiwake.crawl(web.directory({"Tea": [a.url()], "Other": [web.site("b", {"/": page(article(chance))}).url()]}))
    for name in names:
        review(shiwake, a.url(f"/{name}"), *([] if name == "junked" else [name]))
    first = dict(a)

    a.update({f"/new-{name}": a[f"/{name}"] for name in ("temporary", "refreshed", "returns")})
    a["/folded"] = a["/junked"] = redirect("/", 301)
    a["/temporary"], a["/returns"] = redirect("/new-temporary"), redirect("/new-returns")
    a["/refreshed"] = page("This page has moved.", head='<meta http-equiv="refresh" content="0; url=/new-refreshed">')
    a["/parked"] = a["/sold"] = page("This domain is for sale. Buy this domain today.")
    a["/geparkt"] = page("Diese Adresse steht zum Verkauf.")
    assert "Trained" in recrawl(shiwake, "--all")
    review(shiwake, a.url("/new-returns"), "later")
    a["/returns"], a["/new-returns"] = first["/returns"], Reply(status=404)
    recrawl(shiwake, "--all")
    labels = {url.removeprefix(a.url()): each[1:] for url, each in corpus_of(shiwake).items() if a.host in url}
    assert labels == {
        "": ([["Tea"]], "listed"),
        "geparkt": ([["Tea"]], "inherited"),
        "new-temporary": ([["temporary"]], "reviewed"),
        "new-refreshed": ([["refreshed"]], "reviewed"),
        "returns": ([["later"]], "reviewed"),
    }

    a["/parked"], a["/geparkt"], a["/sold"] = first["/parked"], first["/geparkt"], page(article(chance))
    review(shiwake, a.url(), "front")
    recrawl(shiwake, "--all")
    after = corpus_of(shiwake)
    assert after[a.url("/parked")][1:] == ([["parked"]], "reviewed") and after[a.url("/sold")][2] == "inherited"
    assert after[a.url("/geparkt")][1:] == ([["geparkt"]], "reviewed")
    with shiwake.store() as store:
        assert CURRENT_MODEL.read(store).labels == labels_fingerprint(store)
        assert not store.one(Review, a.url("/new-returns"))
