"""Listings from OPML, the outline that feed readers and blogrolls export."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser
from typing import IO

from classifiers.documents import CategoryPath
from classifiers.errors import ShiwakeError
from pipelines.formats.incoming import whole_text
from pipelines.formats.readers.listed import Listed, listed
from pipelines.net.urls import resolve
from pipelines.text.spans import one_line

_ROOT = re.compile(r"\s*(?>(?:<!--.*?-->|<[?!][^<>]*>)\s*)*<opml[\s>]", re.I | re.S)
# HTML would read the `&copy` of `?a=1&copy=2` as a sign.
_BARE_AMPERSAND = re.compile(r"&(?!#?\w+;)")
_FEED_SCHEME = re.compile(r"^feed:(?://|(?=https?:))", re.I)
_FEED_ENDING = re.compile(
    r"(?<=[^/]/)(?:(?:feeds?|rss2?|atom|index)(?:\.(?:xml|rss|rdf|atom|json))?/?|feeds/posts/default|\?feed=\w+)$"
)


def is_opml(text: str) -> bool:
    return bool(_ROOT.match(text[:8000]))


def read_opml(file: IO[bytes], name: str) -> Iterator[Listed]:
    text = whole_text(file, name)
    if "<opml" not in text.lower():
        raise ShiwakeError(f"{name} is not OPML: it has no <opml> element")
    yield from Outline(text, name).found


class Outline(HTMLParser):
    """Read as HTML is, since exporters leave `&` bare, and so that no entity is ever expanded."""

    def __init__(self, text: str, name: str) -> None:
        super().__init__()
        self.found: list[Listed] = []
        self.title = ""
        self._name, self._in_title = name, False
        self._folders: list[str] = []
        self._comment_depth = 0
        self.feed(_BARE_AMPERSAND.sub("&amp;", text))
        self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._in_title = tag == "title"
        if tag != "outline":
            return
        given = {name: (value or "").strip() for name, value in attrs}
        text = given.get("text") or given.get("title", "")
        url = _address(given)
        if self._comment_depth or given.get("iscomment", "").lower() == "true":
            self._comment_depth += 1
        elif url:
            where = f"{self._name}, line {self.getpos()[0]}"
            folders = tuple(filter(None, self._folders[:100]))
            for path in [folders] if folders else _categories(given.get("category", "")):
                self.found.append(listed(where, url, path, text, given.get("description", "")))
        self._folders.append("" if url else text)

    def handle_endtag(self, tag: str) -> None:
        self._in_title = False
        if tag == "outline":
            del self._folders[-1:]
            self._comment_depth = max(self._comment_depth - 1, 0)

    def handle_data(self, data: str) -> None:
        if self._in_title:
            self.title = one_line(data)[:200]


def _address(given: dict[str, str]) -> str:
    """The first that is a web address. A feed is no page, but it usually lies at the top of its site."""
    feed = _FEED_SCHEME.sub(lambda found: "http://" * found[0].endswith("/"), given.get("xmlurl", ""))
    written = [each for each in (given.get("htmlurl"), given.get("url"), _FEED_ENDING.sub("", feed)) if each]
    return next(filter(resolve, written), written[0] if written else "")


def _categories(attribute: str) -> list[CategoryPath]:
    """OPML 2.0 writes them as `/Arts/Music,/News`."""
    return [tuple(each.split("/")) for each in attribute.split(",") if each.strip("/ ")] or [()]
