"""Listings from the Netscape bookmark file that browsers and bookmarking services export."""

from collections.abc import Iterator
from html.parser import HTMLParser
from typing import IO

from classifiers.errors import ShiwakeError
from pipelines.formats.incoming import whole_text
from pipelines.formats.readers.listed import Listed, listed

_ROOT_MARKS = {"personal_toolbar_folder", "unfiled_bookmarks_folder"}
_ROOT_NAMES = {
    "bookmarks", "bookmarks bar", "bookmarks toolbar", "bookmarks menu", "other bookmarks", "mobile bookmarks",
    "unsorted bookmarks", "favorites", "favourites", "favorites bar", "favourites bar", "other favorites",
    "reading list", "links", "unlabeled", "favoris", "menu signets",
    "ブックマーク", "ブックマーク バー", "ブックマークバー", "ブックマークツールバー", "ブックマークメニュー",
    "その他のブックマーク", "他のブックマーク", "モバイルのブックマーク", "お気に入り", "お気に入りバー",
    "その他のお気に入り", "リーディングリスト",
}  # fmt: skip


def read_bookmarks(file: IO[bytes], name: str) -> Iterator[Listed]:
    text, export = whole_text(file, name), _Export(name)
    if text.strip() and not any(mark in text.lower() for mark in ("netscape-bookmark", "<dt>")):
        raise ShiwakeError(f"{name} is not a bookmark export; to label a saved page, use `shiwake classify`")
    export.feed(text)
    export.close()
    yield from export.found


class _Export(HTMLParser):
    """Works on tags, since the format leaves most of them open and an HTML tree would nest them wrongly."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.found: list[Listed] = []
        self._name, self._field = name, ""
        self._folders: list[str] = []
        self._item: dict[str, str] = {}

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        if tag == "dl":
            folder = self._item.get("folder", "").strip()
            is_root = "root" in self._item or (not any(self._folders) and folder.lower() in _ROOT_NAMES)
            self._finish()
            self._folders.append("" if is_root else folder)
        elif tag == "dt":
            self._finish()
        elif tag == "dd":
            self._field = "description"
        elif tag == "h3" and self._field != "description":
            self._finish()
            self._item, self._field = {"root": ""} if _ROOT_MARKS & given.keys() else {}, "folder"
        elif tag == "a" and "href" in given and self._field != "description":
            self._finish()
            where = f"{self._name}, line {self.getpos()[0]}"
            self._item = {"where": where, "url": given["href"], "description": given.get("description", "")}
            self._field = "title"

    def handle_data(self, data: str) -> None:
        if self._field:
            self._item[self._field] = self._item.get(self._field, "") + data

    def handle_endtag(self, tag: str) -> None:
        if tag in ("a", "h3") and self._field != "description":
            self._field = ""
        elif tag == "dl":
            self._finish()
            del self._folders[-1:]

    def close(self) -> None:
        super().close()
        self._finish()

    def _finish(self) -> None:
        item, self._item, self._field = self._item, {}, ""
        if "url" in item:
            path = tuple(filter(None, self._folders))
            self.found.append(listed(item["where"], item["url"], path, item.get("title", ""), item["description"]))
