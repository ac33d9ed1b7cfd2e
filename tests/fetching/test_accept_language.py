"""Sites that answer in the language asked for."""

import pytest

from crawler.taxonomy.tree_language import guess_language
from pipelines.db.connecting import IN_MEMORY
from pipelines.db.tables import Listing
from pipelines.stores.opening import open_store
from tests.support.web import page

ENGLISH, JAPANESE = "This is the page for those who read English.", "これは日本語で読む人のためのページです。"


def negotiating(web, name):
    def answer(hit):
        text = JAPANESE if hit.headers.get("accept-language", "").startswith("ja") else ENGLISH
        return page(f"{text} {name} {hit.path}", "/deeper")

    return web.site(name, {"*": answer})


def asked(site):
    return [hit.headers.get("accept-language", "").partition(",")[0] for hit in site.hits if hit.path in site.pages]


def japanese_directory(web, url):
    listing = f'<li><a href="{url}">Kyoto Web</a> - 京都のお寺を紹介しています。'
    return web.site(
        "jp",
        {
            "/": '<title>リンク集</title><h1>リンク集</h1><ul><li><a href="/trip/">旅行</a></ul>',
            "/trip/": f'<title>旅行</title><p><a href="/">トップ</a> &gt; 旅行<h1>旅行</h1><ul>{listing}</ul>',
        },
    )


def test_each_directory_has_its_own_language_in_every_run(web, shiwake):
    a, b = negotiating(web, "a"), negotiating(web, "b")
    english, japanese = web.directory({"Travel": [a.url()]}), japanese_directory(web, b.url())
    shiwake.crawl(english, SHIWAKE_MAX_PAGES=1)
    shiwake.crawl(japanese, "-a", "under=/")
    assert (asked(english), asked(japanese)) == (["", ""], ["", "ja"])
    languages = {url: row["language"] for url, row in shiwake.export("--all").items()}
    assert languages == {a.url(): "en", a.url("/deeper"): "en", b.url(): "ja", b.url("/deeper"): "ja"}
    web.hits.clear()
    shiwake.run("recrawl", "--all", DOWNLOAD_DELAY=0)
    assert asked(english) + asked(a) == ["en"] * 4 and asked(japanese) + asked(b) == ["ja"] * 4


def test_imported_listings_and_a_header_of_ones_own(web, shiwake):
    a = negotiating(web, "a")
    (shiwake.folder / "sites.csv").write_text(f"url,category\n{a.url()},旅行\n")
    shiwake.run("import", "sites.csv")
    shiwake.crawl(SHIWAKE_IMPORT_REACH="loopback", SHIWAKE_MAX_PAGES=1)
    shiwake.crawl(SHIWAKE_IMPORT_REACH="loopback", DEFAULT_REQUEST_HEADERS='{"accept-language": "fr"}')
    assert asked(a) == ["ja", "fr"]


@pytest.mark.parametrize(
    ("category", "title", "description", "language"),
    [
        ("Temples", "清水寺の公式サイト", "The history of the temple, with a map and its opening hours.", "en"),
        ("IT", "GitHub", "ソースコードを共有するためのサービスです。", "ja"),
        ("IT", "プログラミング入門", "", "ja"),
        ("Cuisine", "Marmiton", "Des recettes faciles à préparer, classées par saison et par région.", "fr"),
        ("Pizza", "", "", "en"),
    ],
)
def test_the_editors_words_decide(category, title, description, language):
    with open_store(IN_MEMORY, create=True) as store:
        assert guess_language(store).language == ""
        store.write([Listing(str(n), "", (category,), title, description, "", "", "", "") for n in range(5)])
        assert guess_language(store).language == language
