import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.net.sites import site_groups, site_of
from pipelines.net.urls import resolve, split, url_key


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("HTTP://Example.JP:80/a/../b#top", "http://example.jp./b"),
        ("http://a.jp/%7Etaro/%e3%81%82", "http://a.jp/~taro/あ"),
        ("http://a.jp/?b=2&a=1&utm_source=x&gclid=1&fbclid=2", "http://a.jp/?a=1&b=2"),
        ("http://a.jp/p;jsessionid=AB12?PHPSESSID=9", "http://a.jp/p"),
        ("http://a.jp/?sid=0123456789abcdef0123456789abcdef", "http://a.jp/"),
        ("http://日本語.jp/", "http://xn--wgv71a119e.jp"),
        ("http://name:secret@a.jp/", "http://a.jp/"),
    ],
)
def test_spellings_of_one_page_share_a_key(one, other):
    assert url_key(resolve(one)) == url_key(resolve(other))


@pytest.mark.parametrize(
    ("one", "other"),
    [("/?sid=12", "/?sid=13"), ("/?123", "/?124"), ("/A", "/a"), ("/a%2Fb", "/a/b"), ("/?a=1&a=2", "/?a=2&a=1")],
)
def test_different_pages_do_not(one, other):
    assert url_key(resolve(one, "http://a.jp/")) != url_key(resolve(other, "http://a.jp/"))


@pytest.mark.parametrize("href", ["http://[bad/", "http://a:99999/", "mailto:a@b", "file:///x", "ftp://a/", "data:,x"])
def test_only_web_addresses_resolve(href):
    assert resolve(href, "http://a.jp/") is None


PIECES = [
    "http://",
    "//",
    "/",
    ".",
    "..",
    "?",
    "&",
    "=",
    "#",
    "%",
    "%2e",
    "%41",
    ";sid=1",
    "@",
    ":",
    "[::1]",
    "あ",
    "a",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=10).map("".join))
def test_any_link_is_refused_or_has_a_key_and_a_site(href):
    if url := resolve(href, "http://a.jp/x/"):
        assert url.isascii() and url.isprintable()
        assert resolve(url) == url
        assert split(url_key(url)).host == split(url).host
        assert site_of(url_key(url)) == site_of(url) or ";" in url or "%" in url


@pytest.mark.parametrize(
    ("url", "site"),
    [
        ("http://www.shop.example.co.jp/a", "example.co.jp"),
        ("http://www2.provider.ne.jp/%7Etaro/a.html", "provider.ne.jp/~taro"),
        ("http://provider.ne.jp/home/hana/", "provider.ne.jp/home/hana"),
        ("http://example.jp/home/index.html", "example.jp"),
        ("https://taro.github.io/", "taro.github.io"),
        ("https://ameblo.jp/hana/entry-1.html", "ameblo.jp/hana"),
        ("http://127.0.0.9:8000/", "127.0.0.9"),
    ],
)
def test_site(url, site):
    assert site_of(url) == site


def test_mirrors_count_as_one_site():
    groups = site_groups([("c", "x"), ("b", "x"), ("b", "y"), ("a", "y"), ("d", "z"), ("e", ""), ("d", "")])
    assert groups == {"a": "a", "b": "a", "c": "a", "d": "d"}
