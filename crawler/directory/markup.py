"""Parses a page into the elements and links that the rest of the package works on."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import turbohtml
from parsel import Selector

from crawler.directory.addresses import Address
from crawler.directory.wording import MAX_TITLE, category_name, tidy, visible

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
MOST_DEPTH = 500
EMPHASIS = frozenset({"b", "strong", "big"})
_DIGIT = re.compile(r"\d")
_TOO_DEEP = "/*" * MOST_DEPTH
_STYLING_TAG = re.compile(r"</?(?:font|span|b|i|u|em|strong|small|big|tt|nobr)(?=[\s>])[^<>]*>", re.I)
_GROUPING_TAG = re.compile(r"</?(?:div|center|blockquote|section|[uod]l|table)(?=[\s>])[^<>]*>", re.I)


@dataclass(slots=True, eq=False)
class Box:
    """An element, as a span of the page's text and of its links."""

    element: Any
    tag: str
    parent: "Box | None"
    start: int
    first_link: int
    depth: int
    end: int = 0
    links: int = 0
    region: str = ""

    @property
    def kind(self) -> str:
        """The tag and first class, which a template repeats. Classes with digits number the instances."""
        classes = self.element.get("class", "").split()
        return f"{self.tag}.{next((name for name in classes if not _DIGIT.search(name)), '')}"

    def holds(self, other: "Box") -> bool:
        return self.start <= other.start and other.end <= self.end

    def upward(self, limit: int = 8) -> Iterator["Box"]:
        """This box and its nearest ancestors. The limit keeps deep nesting cheap."""
        box: Box | None = self
        for _ in range(limit):
            if box is None:
                return
            yield box
            box = box.parent


@dataclass(slots=True, eq=False)
class Link:
    url: str
    address: Address
    box: Box
    number: int
    line: int
    internal: bool
    raw: str = ""
    text: str = ""
    region: str = ""
    title: str = ""
    """Its record's, where its own text is only "Read more"."""

    def attribute(self, name: str) -> str:
        return str(self.box.element.get(name, "")).lower()

    @property
    def has_picture(self) -> bool:
        return next(self.box.element.iter("img"), None) is not None

    @property
    def name(self) -> str:
        return category_name(self.title or self.raw or self.caption)

    @property
    def caption(self) -> str:
        """The text, or for a picture what stands in for it."""
        if self.title or self.text:
            return self.title or self.text
        element = self.box.element
        image = next(element.iter("img"), element)
        return tidy(
            image.get("alt") or element.get("aria-label") or element.get("title") or image.get("title", ""), MAX_TITLE
        )


def parse(html: str) -> Selector:
    """parsel alone loses text after deep nesting, so turbohtml first repairs the markup as a browser does."""
    html = visible(html)
    document = _repaired(html)
    # Like browsers, turbohtml stops nesting at 512 levels, which parts a link from its text.
    for unclosed, replacement in ((_STYLING_TAG, ""), (_GROUPING_TAG, "<p>")):
        if document.xpath(_TOO_DEEP):
            html = unclosed.sub(replacement, html)
            document = _repaired(html)
    return document


def _repaired(html: str) -> Selector:
    return Selector(text=turbohtml.parse(html, positions=False).html, type="html")
