"""From each figure to its pages, in a browser."""

import json
import random
import re
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from crawler.api import Corpus
from crawler.freshness.history import begin_run, event
from crawler.reports.accounting import story_of
from crawler.state.lease import leased
from crawler.web import insights
from crawler.web.messages import message
from pipelines.db.contract import Update
from pipelines.db.notes import corpus_changed
from pipelines.db.tables import Duplicate, Review, UrlRecord
from pipelines.stores.opening import open_store
from tests.support.shiwake import wait_until
from tests.support.web import Reply
from tests.web.conftest import TOPICS

BAKING, ASTRONOMY, _ = TOPICS
FRONT, INNER = "http://site00.example/", "http://site00.example/more.html"
JAPANESE = "http://例え.example/パン/"


def write(location, *changes):
    with open_store(location) as store:
        store.write([*changes, *corpus_changed()])


def add_pages(location, folder, rows):
    (folder / "more.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    with Corpus(location) as corpus:
        corpus.import_files(folder / "more.jsonl")


def on_baking(seed):
    return " ".join(random.Random(seed).choices(TOPICS[BAKING].split(), k=80))


def fits_a_phone(page, *main_things):
    page.set_viewport_size({"width": 360, "height": 640})
    for each in main_things:
        expect(each).to_be_in_viewport(ratio=1)
    return page.evaluate("""() => [...document.querySelectorAll("html, main :is(section, div, pre, td, th)")]
        .every((each) => each.scrollWidth <= each.clientWidth + 1)""")


def test_a_confusion_leads_to_its_pages_and_a_fix_dates_the_figures(page, server, trained, client):
    write(trained, Review(FRONT, (ASTRONOMY,)))
    client.post("/evaluation", data={"quick": "on"})
    wait_until(lambda: "Evaluating…" not in client.get("/evaluation").text)
    page.goto(f"{server}/evaluation")
    assert fits_a_phone(page, *map(page.get_by_text, ("hF balances", "hP, precision", "hR, recall")))
    assert "are old" not in page.inner_text("main")
    for link in page.locator("td.number a").all():
        listed = client.get(link.get_attribute("href")).text.count('class="title"')
        assert listed == int(link.inner_text().split()[0])

    page.locator("#confusions tr", has_text="Astronomy").get_by_role("link", name="1 page").click()
    expect(page.locator(".results li")).to_contain_text([FRONT])
    the_list = page.url
    assert fits_a_phone(page, page.get_by_role("link", name="Correct"))
    page.locator(".results .title").click()
    fix = page.get_by_role("link", name="Correct in Review")
    assert fits_a_phone(page, fix)
    asked = parse_qs(urlsplit(fix.get_attribute("href")).query)
    assert asked["url"] == [FRONT] and server + asked["next"][0] == the_list

    write(trained, Review(FRONT, (BAKING,)))
    page.get_by_role("link", name="Back to the list").click()
    expect(page.locator(".results li")).to_contain_text(["now Food › Baking"])
    expect(page.get_by_text("These figures are old")).to_be_visible()


def test_a_page_says_what_why_does(page, server, trained):
    with open_store(trained) as store:
        assert [each.url for each in story_of(store, INNER).inherits_from] == [FRONT]
        drifted = replace(store.one(UrlRecord, INNER), topic_changed=True, due=2e9)
        # The pages differ, so a search for duplicates would drop this row.
        store.write([drifted, Duplicate(INNER, "http://site01.example/", exact=False), *corpus_changed()])
    page.goto(f"{server}/page?{urlencode({'url': INNER})}")
    for words in (
        f"Inherits from {FRONT}, filed in Food › Baking",
        "near-duplicate. The original is http://site01.example/",
        "Topic changed",
        "Next re-crawl: 2033-05-18",
    ):
        expect(page.locator("main")).to_contain_text(words)


def test_the_overview_accounts_for_every_page(page, server, trained, tmp_path):
    write(trained, Review(FRONT, (("Food",),)), Review("http://site10.example/more.html", ()))
    add_pages(trained, tmp_path, [{"url": JAPANESE, "text": on_baking(0)}])
    page.goto(server)
    expect(page.locator("#account")).to_have_text(re.compile(r"49 pages: 47 in a \D+ 1 with no \D+ 1 left out"))
    tiles = dict(re.findall(r"(.+): (\d+)", "\n".join(page.locator(".treemap title").all_text_contents())))
    assert tiles == {"Food itself": "2", "Food › Baking": "14", "Science › Astronomy": "15", "趣味 › 鉄道": "16"}
    assert fits_a_phone(page, page.locator(".figures"), page.locator("#account"))
    page.locator(".treemap a", has_text="Food itself").click()
    expect(page.locator(".results li")).to_have_count(2)
    page.go_back()
    page.get_by_role("link", name="1 with no category").click()
    expect(page.locator(".results li")).to_contain_text([JAPANESE])
    assert fits_a_phone(page, page.get_by_role("button", name="Search"))


def test_a_recrawls_progress_and_an_old_runs_edits(page, server, trained):
    with open_store(trained) as store, leased(trained) as lease:
        for _ in range(11):
            begin_run(store, "crawl")
        store.write([event(1, "edited", FRONT, "Open on [-Monday-]{+<b>Sunday</b>+}."), event(1, "added", INNER)])
        store.write([Update(UrlRecord, {}, {"revisit": True})])
        begin_run(store, "recrawl", lease.token)
        store.write([Update(UrlRecord, {"key": [FRONT, INNER]}, {"revisit": False})])
        page.goto(server)
        expect(page.get_by_text("Re-crawl: 2 of 48 URLs")).to_be_visible()
    page.get_by_role("link", name="Older runs").click()
    page.get_by_role("link", name="1 edited").click()
    expect(page.locator(".results del, .results ins")).to_have_text(["Monday", "<b>Sunday</b>"])
    assert page.locator(".results li").count() == 1 and fits_a_phone(page, page.locator("ins"))


def test_unusual_goes_on_and_drops_junk(page, server, trained, monkeypatch):
    monkeypatch.setattr(insights, "UNUSUAL_A_PAGE", 10)
    # As on a large store, the old answer stays for a while.
    monkeypatch.setattr("crawler.web.jobs._COOLDOWN", 10_000)
    addresses = page.locator(".results .muted")
    page.goto(f"{server}/unusual?q=bread")
    expect(addresses).to_have_count(10)
    first = addresses.all_inner_texts()
    assert fits_a_phone(page, page.get_by_role("button", name="Rank"), addresses.first)
    page.get_by_role("link", name="Next").click()
    expect(addresses).to_have_count(6)
    assert len({*first, *addresses.all_inner_texts()}) == 16
    write(trained, Review(first[0], ()))
    page.get_by_role("link", name="Previous").click()
    expect(addresses).to_have_text(first[1:])


def test_images_load_from_their_site_only_when_asked(page, server, trained, tmp_path, web, monkeypatch):
    monkeypatch.setattr(insights, "IMAGES_A_PAGE", 2)
    picture = Reply('<svg xmlns="http://www.w3.org/2000/svg" width="80" height="60"/>', type="image/svg+xml")
    site = web.site("127.0.0.1", {"*": picture})
    bodies = [f"<p>brioche {on_baking(n)}<img src='{site.url(f'/写真{n}.svg')}'>" for n in range(3)]
    add_pages(trained, tmp_path, [{"url": f"{JAPANESE}{n}", "html": html} for n, html in enumerate(bodies)])
    page.goto(f"{server}/images?q=brioche")
    expect(page.locator(".gallery .card")).to_contain_text([site.url("/写真"), JAPANESE])
    load = page.get_by_role("link", name="Load images")
    assert fits_a_phone(page, load) and site.hits == []
    load.click()
    expect(page.locator("main img").first).to_have_js_property("naturalWidth", 80)
    page.get_by_role("link", name="Next").click()
    expect(page.locator("main img")).to_have_count(1)
    expect(page.locator("main img")).to_have_js_property("naturalWidth", 80)
    assert len(set(site.paths)) > 1 and not any("referer" in hit.headers for hit in site.hits)

    add_pages(trained, tmp_path, [{"url": "http://rare.example/", "text": f"stollen {on_baking(9)}"}])
    page.goto(f"{server}/images?q=stollen")
    expect(page.locator(".empty p")).to_have_text(re.compile(r"too few pages .* crawl more$"))


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("compared a sample of 5 of 9 pages; --max-pages takes more", "compared a sample of 5 of 9 pages"),
        ("It needs 5, not 3. Add sites, or use --folds 3.", "It needs 5, not 3. Add sites."),
        (
            "no store; crawl first, or name one with -s SHIWAKE_STORE=...; then go on",
            "no store; crawl first; then go on",
        ),
        ("moved; to http://xn--r8jz45g.jp/%E5%AF%BA--a", "moved; to http://例え.jp/寺--a"),
    ],
)
def test_a_message_loses_its_flags(written, shown):
    assert message(written) == shown
