"""Listings from DMOZ's content dump."""

import codecs
from collections.abc import Iterator
from html.parser import HTMLParser
from typing import IO

from classifiers.errors import ShiwakeError
from pipelines.formats.incoming import Problem
from pipelines.formats.readers.listed import Listed, listed, topic_path

ATTRIBUTION = (
    "With content from DMOZ, the Open Directory Project (dmoz.org)."
    " Licensed under CC BY 3.0: https://creativecommons.org/licenses/by/3.0/"
)


def read_dmoz(file: IO[bytes], name: str) -> Iterator[Listed]:
    dump = _Dump(name)
    for text in codecs.iterdecode(iter(lambda: file.read(2**16), b""), "utf-8-sig", "replace"):
        dump.feed(text)
        yield from dump.found
        dump.found.clear()
    if not dump.where:
        what = "holds only categories, as DMOZ's structure file does" if dump.topic else "holds no DMOZ listings"
        raise ShiwakeError(f"{name} {what}; import content.rdf.u8, which has the sites and their categories")
    if not dump.is_whole:
        yield Problem(f"{name}, line {dump.getpos()[0]}", "the file is cut short")


class _Dump(HTMLParser):
    """The dumps are not well-formed XML. This parser goes on where one for XML stops, and expands no DTD's entities."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.found: list[Listed] = []
        self.where, self.topic, self.is_whole = "", "", False
        self._name, self._field = name, ""
        self._page: dict[str, str] = {}

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name.rpartition(":")[2]: value or "" for name, value in attrs}
        if tag == "externalpage" or (tag == "topic" and "id" in given):
            self._finish()
        if tag == "externalpage":
            self.where, self._page = f"{self._name}, line {self.getpos()[0]}", {"url": given.get("about", "")}
        elif tag == "topic" and "id" in given:
            self.topic = given["id"]
        elif self._page and tag in ("d:title", "d:description", "topic"):
            self._field = tag

    def handle_data(self, data: str) -> None:
        if self._field:
            self._page[self._field] = self._page.get(self._field, "") + data

    def handle_endtag(self, tag: str) -> None:
        if tag == self._field:
            self._field = ""
        elif tag == "externalpage":
            self._finish()
        elif tag.endswith("rdf"):
            self.is_whole = True

    def _finish(self) -> None:
        page, self._page, self._field = self._page, {}, ""
        if page:
            path = topic_path(page.get("topic", self.topic))
            self.found.append(
                listed(self.where, page["url"], path, page.get("d:title", ""), page.get("d:description", ""))
            )
