"""A page flattened into one text, with its links and elements as spans of that text."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, takewhile
from typing import Any

from parsel import Selector

from crawler.directory import vocabulary
from crawler.directory.addresses import address_of
from crawler.directory.markup import HEADINGS, MOST_DEPTH, Box, Link
from crawler.directory.targets import targets_of
from crawler.directory.wording import MAX_TITLE, category_name, is_counted, tidy, visible
from pipelines.net.urls import resolve

_BLOCKS = HEADINGS | {
    "address", "article", "aside", "blockquote", "br", "caption", "center", "dd", "details", "div", "dl",
    "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend", "li", "main", "nav", "ol",
    "p", "pre", "section", "summary", "table", "tr", "ul",
}  # fmt: skip
_UNSEEN = frozenset({"head", "script", "style", "template", "select", "textarea", "svg", "iframe", "rt"})
_BADGE = re.compile(r"(?<![a-z])(?:count|badge|num)(?![a-z])", re.I)
_COUNT = re.compile(r"\s*(?!(?:19|20)\d\d\b)\d[\d,]*\s*")
_INLINE = frozenset({"span", "small", "em", "i", "b", "strong", "sup"})
_NAMING = HEADINGS | {"a", "button", "label", "summary"}
_ORNAMENT = re.compile(r"material-(?:icons|symbols)|mw-editsection|(?:chapter|section|heading)-number")
_BREAK = re.compile(r"[\n\t]")
_LINE = re.compile(r"\S(?:[^\n\t]*\S)?")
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
        self._breaks = [-1, *(found.start() for found in _BREAK.finditer(self.text)), len(self.text)]
        self._starts = [box.start for box in self.boxes]
        for link in self.links:
            self._trim(link.box)
            link.raw = self.text_of(link.box)
            link.text = tidy(link.raw, MAX_TITLE)
            if link.internal and vocabulary.MORE.fullmatch(link.text):
                link.title = self._named_beside(link)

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

    def line_at(self, position: int) -> tuple[int, int]:
        """The span of the line or table cell around a position."""
        index = max(bisect_left(self._breaks, position), 1)
        return self._breaks[index - 1] + 1, self._breaks[index]

    def lines(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """The spans of the lines and cells in a part of the text, without their outer spaces."""
        return (found.span() for found in _LINE.finditer(self.text, start, end))

    def first_word(self, box: Box) -> int:
        """Where a box's text begins; its start if it has none."""
        return next(self.lines(box.start, box.end), (box.start,))[0]

    def box_around(self, start: int, end: int) -> Box:
        """The innermost element that holds a span."""
        last = self.boxes[max(bisect_right(self._starts, start) - 1, 0)]
        return next((box for box in last.upward(MOST_DEPTH) if box.end >= end), self.boxes[0])

    def next_divider(self, position: int) -> int:
        """Where the next heading or rule starts."""
        index = bisect_left(self.dividers, position)
        return self.dividers[index] if index < len(self.dividers) else len(self.text)

    def _named_beside(self, link: Link) -> str:
        """The name of the section whose "View all" this is: the first words of an element that holds few others."""
        opening = next((up for up in link.box.upward(4) if self.first_word(up) < link.box.start), None)
        text = self.text[self.first_word(opening) : link.box.start][:_LONGEST_LINE] if opening else ""
        is_heading_row = opening is not None and opening.links == 1 and len(text.strip()) < 60
        return category_name(text) if is_heading_row else ""

    def _trim(self, link: Box) -> None:
        """Editors leave line breaks inside a link's ends, which do not make it a block."""
        lines = list(islice(self.lines(link.start, link.end), 2)) if link.element.find(".//br") is not None else []
        if len(lines) == 1:
            link.start, link.end = lines[0]

    def _flatten(self) -> Iterator[str]:
        length = line = 0
        box: Box | None = None
        waiting: list[Any] = [self.document.root]
        while waiting:
            node = waiting.pop()
            if isinstance(node, Box):
                node.end, node.links, box = length, len(self.links) - node.first_link, node.parent
                edge, text = "" if node.tag == "br" else _edge(node), node.element.tail
            elif not isinstance(node.tag, str) or node.tag in _UNSEEN or _is_ornament(node):
                edge, text = "", node.tail
            else:
                box = Box(node, node.tag, box, length, len(self.links), box.depth + 1 if box else 0)
                self._add(box, line)
                waiting += [box, *reversed(node)]
                # A space gives a link without text a span of its own.
                is_empty = len(self.links) > box.first_link and not (node.text or "").strip()
                edge, text = _edge(box), " " if is_empty else node.text
                text = f" {text or ''}" if not edge and _touches_previous(node) else text
            spaces = _SPACE_IN_LINE if box and box.tag == "pre" else _SPACE
            piece = edge + (spaces.sub(" ", visible(text)) if text else "")
            length, line = length + len(piece), line + bool(edge or "\n" in piece)
            yield piece

    def _add(self, box: Box, line: int) -> None:
        self.boxes.append(box)
        links = []
        for url in filter(None, map(self.resolve, targets_of(box.element))):
            address = address_of(url)
            internal = address.server == self.address.server
            links.append(Link(url, address, box, len(self.links), line, internal))
        # A card may link to the directory's page about a site, and name the site itself in an attribute.
        self.links += sorted(links, key=lambda link: link.internal)[:1]


def _is_ornament(element: Any) -> bool:
    """A heading's permalink or edit link, or an icon that a font draws from a word."""
    if element.tag == "a" and "#" in element.get("href", "") and len(element) < 2:
        return "".join(element.itertext()).strip() in ("¶", "#", "§", "🔗", "⚓", "⚓︎", "∞")
    return element.tag in ("span", "i") and bool(_ORNAMENT.search(element.get("class", "")))


def _edge(box: Box) -> str:
    if box.tag in _BLOCKS:
        return "\n"
    is_badge = box.tag in ("span", "small") and _BADGE.search(box.element.get("class", ""))
    return "\t" if box.tag in ("td", "th") or is_badge or _is_final_count(box) else ""


def _is_final_count(box: Box) -> bool:
    """A number that ends a name, in an element of its own."""
    if box.tag not in _INLINE or not _COUNT.fullmatch(box.element.text or "") or len(box.element):
        return False
    last = takewhile(lambda up: up.element.getnext() is None and not (up.element.tail or "").strip(), box.upward(3))
    return any(up.parent and up.parent.tag in _NAMING for up in last)


def _touches_previous(element: Any) -> bool:
    """Style sheets part such elements, as they do a card's tags."""
    previous = element.getprevious()
    return previous is not None and not previous.tail and bool(element.get("class") and previous.get("class"))
