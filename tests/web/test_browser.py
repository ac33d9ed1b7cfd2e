from msgspec.structs import replace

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
