"""Sitemaps, sitemap indexes, and RSS and Atom feeds. A file that declares entities is refused."""

import html
import re
from collections.abc import Iterator
from typing import IO

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser, ParseError

from classifiers.errors import ShiwakeError
from pipelines.formats.incoming import Problem
from pipelines.formats.site_lists.records import Heading, Record, Sitemap, entry
from pipelines.net.urls import resolve
from pipelines.text.spans import one_line

FEED = "feed"
_SITEMAP, _FEED = Heading("sitemap", ("lastmod",)), Heading(FEED, ("title", "date"))
_ROOTS = {"urlset": _SITEMAP, "sitemapindex": _SITEMAP, "rss": _FEED, "RDF": _FEED, "feed": _FEED}
_ITEMS = ("url", "sitemap", "item", "entry")
_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
# Generators leave the `&` of a query bare, and use HTML's entities.
_NOT_XML = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_CHUNK, _MOST_TEXT, _MOST_LEVELS = 2**16, 4000, 100


def read_xml(file: IO[str], name: str, base: str | None) -> Iterator[Record]:
    items = _Items(name, base)
    parser = DefusedXMLParser(target=items)
    try:
        for chunk in _chunks(file):
            parser.feed(chunk)
            yield from items.take()
        parser.close()
    except DefusedXmlException:
        raise ShiwakeError(f"{name} declares XML entities, which are never expanded; remove its DOCTYPE") from None
    except ParseError as error:
        items.found.append(Problem(name, f"broken XML ({error}); the rest was not read"))
    yield from items.take()


def _chunks(file: IO[str]) -> Iterator[str]:
    text = file.read(_CHUNK).lstrip()
    while text:
        more = file.read(_CHUNK)
        # An entity must not be judged by its first half.
        cut = text.rfind("&", -12) if more else -1
        text, more = (text[:cut], text[cut:] + more) if cut >= 0 else (text, more)
        yield _NOT_XML.sub("&amp;", _CONTROL.sub("", text))
        text = more


class _Items:
    """A parser's target that builds no tree."""

    def __init__(self, name: str, base: str | None) -> None:
        self.found: list[Record] = []
        self._name, self._bases, self._count = name, [base], 0
        self._heading, self._item_level, self._namespace = _SITEMAP, 0, ""
        self._fields: dict[str, str] = {}
        self._text = ""

    def take(self) -> list[Record]:
        found, self.found = self.found, []
        return found

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        namespace, _, name = tag.rpartition("}")
        base, level = self._bases[-1], len(self._bases)
        self._bases.append(resolve(attributes[_XML_BASE], base) if _XML_BASE in attributes else base)
        if level > _MOST_LEVELS:
            raise ShiwakeError(f"{self._name} is nested over {_MOST_LEVELS} levels deep")
        if level == 1:
            if name not in _ROOTS:
                raise ShiwakeError(f"{self._name} is no sitemap or feed: it starts with <{name}>")
            self._heading = _ROOTS[name]
            self.found.append(self._heading)
        elif not self._item_level and name in (_ITEMS[2:] if self._heading is _FEED else _ITEMS[:2]):
            self._item_level, self._namespace, self._fields = level, namespace, {}
        elif self._item_level and level == self._item_level + 1:
            self._text = ""
            if name == "link" and "href" in attributes and attributes.get("rel", "alternate") == "alternate":
                self._fields.setdefault("link", resolve(attributes["href"], self._bases[-1]) or attributes["href"])

    def data(self, text: str) -> None:
        if len(self._text) < _MOST_TEXT:
            self._text += text

    def end(self, tag: str) -> None:
        namespace, _, name = tag.rpartition("}")
        base, level = self._bases.pop(), len(self._bases)
        if self._item_level and level == self._item_level + 1:
            # Extensions have a `loc` and a `title` of their own. RSS 1.0 takes its date from one.
            if (namespace == self._namespace or name == "date") and self._text.strip():
                # In a CDATA section, the mending of `&` is not undone by the parser.
                self._fields.setdefault(name, self._text.strip().replace("&amp;", "&"))
        elif level == self._item_level:
            self._item_level, self._count = 0, self._count + 1
            self.found.append(self._record(name, base))

    def _record(self, name: str, base: str | None) -> Record:
        fields, where = self._fields, f"{self._name}, entry {self._count}"
        permalink = fields.get("guid") or fields.get("id", "")
        address = fields.get("loc") or fields.get("link") or (permalink if resolve(permalink) else "")
        url = resolve(address, base) if address else None
        if name == "sitemap":
            return Sitemap(url) if url else Problem(where, f"{address[:80]!r} is not the address of a sitemap")
        date = next(
            (fields[each] for each in ("lastmod", "pubDate", "published", "date", "updated") if each in fields), ""
        )
        cells = (one_line(html.unescape(fields.get("title", ""))), date) if self._heading is _FEED else (date,)
        found = entry(where, url if url and address.startswith(("/", ".")) else address, cells=cells)
        return found if found.url or not url else entry(where, url, cells=cells)
