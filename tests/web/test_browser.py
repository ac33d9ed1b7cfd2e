import json

from msgspec.structs import replace
from playwright.sync_api import expect

from crawler.api import Corpus
from pipelines.db.tables import Page, UrlRecord
from pipelines.stores.opening import open_store
from pipelines.text.content import FIELDS


def test_from_the_overview_to_a_page(page, server):
    page.goto(f"{server}/browse")
    page.get_by_role("link", name="All pages").wait_for()
    page.goto(server)
    page.locator(".treemap a", has_text="Astronomy").click()
    page.get_by_label("Keywords").fill("comet")
    page.get_by_role("button", name="Search").click()
    page.wait_for_url("**q=comet**")
    page.locator(".results .title").first.click()
    assert page.locator("mark").first.inner_text() in page.locator("aside").inner_text()
    assert "Science › Astronomy" in page.locator("aside").inner_text()


def test_hostile_titles_and_urls_stay_text(page, server, trained):
    key, markup = "http://site00.example/", '"></title><script>window.ran=1</script><img src=x onerror="window.ran=1">'
    with open_store(trained) as store:
        stored = store.one(Page, key)
        stored = replace(stored, **dict.fromkeys(FIELDS, markup))
        store.write([replace(stored, title=markup, text=markup + stored.text, language=markup, url=key + markup)])
        store.write([replace(store.one(UrlRecord, key), url="javascript:window.ran=1")])
    for path in ("/browse", f"/page?url={key}"):
        page.goto(server + path)
        page.get_by_text(markup).first.wait_for()
        assert page.locator("main img, main script, a[href^=javascript]").count() == 0
        assert page.evaluate("window.ran") is None


def test_a_search_follows_the_store_keeps_what_is_typed_and_says_when_contact_is_lost(page, server, trained, tmp_path):
    page.clock.install()
    page.goto(f"{server}/browse?q=京都大学 2024")
    expect(page.get_by_text("No pages match")).to_be_visible()
    page.get_by_label("Keywords").fill("half typed")
    rows = [
        {"url": "http://a.example/", "title": "日記", "text": "2024年、京都大学と東京都庁に行きました。"},
        {"url": "http://b.example/茶", "title": "京都大学", "text": "2024年の入学案内です。"},
    ]
    (tmp_path / "new.jsonl").write_text("\n".join(map(json.dumps, rows)))
    Corpus(trained, {"SHIWAKE_WORKERS": 1}).import_files(tmp_path / "new.jsonl")
    page.clock.fast_forward(2000)
    expect(page.locator(".results .title")).to_have_text(["京都大学", "日記"])
    assert page.locator(".results li").last.locator("mark").all_inner_texts() == ["2024", "京都大学"]
    expect(page.get_by_text("http://b.example/茶")).to_be_visible()
    expect(page.get_by_label("Keywords")).to_have_value("half typed")
    expect(page.get_by_label("Keywords")).to_be_focused()

    page.route("**", lambda route: route.abort())
    page.clock.fast_forward(2000)
    expect(page.get_by_role("alert")).to_contain_text("Contact with the server is lost")
    page.unroute("**")
    page.clock.fast_forward(2000)
    expect(page.get_by_role("alert")).to_be_hidden()
