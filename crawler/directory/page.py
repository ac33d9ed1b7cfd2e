"""A page flattened into one text, with its links and elements as spans of that text."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from parsel import Selector

from crawler.directory.addresses import address_of
from crawler.directory.markup import HEADINGS, Box, Link
from crawler.directory.wording import MAX_TITLE, is_counted, tidy, visible
from pipelines.urls import resolve

_BLOCKS = HEADINGS | {
    "address", "article", "aside", "blockquote", "br", "caption", "center", "dd", "details", "div", "dl",
    "dt", "figcaption", "footer", "form", "header", "hr", "li", "main", "nav", "ol", "p", "pre", "section",
    "summary", "table", "tr", "ul",
}  # fmt: skip
_UNSEEN = frozenset({"head", "script", "style", "template", "select", "textarea", "svg", "iframe", "rt"})
_BADGE = re.compile(r"(?<![a-z])(?:count|badge|num)(?![a-z])", re.I)
_SPACE = re.compile(r"\s+")
_SPACE_IN_LINE = re.compile(r"[^\S\n]+")
_LONGEST_LINE = 300


@dataclass(eq=False)
class Page:
    """In `text`, blocks end with a newline and table cells with a tab."""

    document: Selector
    url: str
    encoding: str = "utf-8"
    links: list[Link] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.address = address_of(self.url)
        self._base = resolve(self.document.xpath("//base/@href").get(""), self.url) or self.url
        self.text = "".join(self._flatten())
        self.dividers = [box.start for box in self.boxes if box.tag in HEADINGS or box.tag == "hr"]
        for link in self.links:
            link.raw = self.text_of(link.box)
            link.text = tidy(link.raw, MAX_TITLE)

    def resolve(self, href: str) -> str | None:
        return resolve(href, self._base, self.encoding)

    def text_of(self, box: Box) -> str:
        return self.text[box.start : min(box.end, box.start + 4 * MAX_TITLE)].strip()

    def before(self, link: Link) -> str:
        """The text from the start of the line or cell, or from the previous link, up to this link."""
        floor = self.links[link.number - 1].box.end if link.number else 0
        text = self.text[max(floor, link.box.start - _LONGEST_LINE) : link.box.start]
        return text.rpartition("\n")[2].rpartition("\t")[2]

    def after(self, link: Link) -> str:
        return self.text[link.box.end : link.box.end + _LONGEST_LINE].partition("\n")[0]

    def is_counted(self, link: Link) -> bool:
        return is_counted(link.raw, self.after(link))

    def shares_line(self, link: Link) -> bool:
        neighbours = self.links[max(link.number - 1, 0) : link.number + 2]
        return sum(other.line == link.line for other in neighbours) > 1

    def next_divider(self, position: int) -> int:
        """Where the next heading or rule starts."""
        index = bisect_left(self.dividers, position)
        return self.dividers[index] if index < len(self.dividers) else len(self.text)

    def _flatten(self) -> Iterator[str]:
        length = line = 0
        box: Box | None = None
        waiting: list[Any] = [self.document.root]
        while waiting:
            node = waiting.pop()
            if isinstance(node, Box):
                node.end, node.links, box = length, len(self.links) - node.first_link, node.parent
                edge, text = "" if node.tag == "br" else _edge(node), node.element.tail
            elif not isinstance(node.tag, str) or node.tag in _UNSEEN:
                edge, text = "", node.tail
            else:
                box = Box(node, node.tag, box, length, len(self.links))
                self._add(box, line)
                waiting += [box, *reversed(node)]
                edge, text = _edge(box), node.text
            spaces = _SPACE_IN_LINE if box and box.tag == "pre" else _SPACE
            piece = edge + (spaces.sub(" ", visible(text)) if text else "")
            length, line = length + len(piece), line + bool(edge or "\n" in piece)
            yield piece

    def _add(self, box: Box, line: int) -> None:
        self.boxes.append(box)
        href = box.element.get("href", "").strip() if box.tag in ("a", "area") else ""
        if href and not href.startswith("#") and (url := self.resolve(href)):
            address = address_of(url)
            internal = address.server == self.address.server
            self.links.append(Link(url, address, box, len(self.links), line, internal))


def _edge(box: Box) -> str:
    if box.tag in _BLOCKS:
        return "\n"
    is_badge = box.tag in ("span", "small") and _BADGE.search(box.element.get("class", ""))
    return "\t" if box.tag in ("td", "th") or is_badge else ""
