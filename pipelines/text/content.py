"""What is read out of one page."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Link:
    url: str
    key: str
    kind: Literal["anchor", "frame", "refresh"] = "anchor"
    image_only: bool = False
    nofollow: bool = False


@dataclass(frozen=True, slots=True)
class Image:
    url: str
    alt: str = ""
    width: int = 0
    height: int = 0
    """In pixels, as the tag gives them; 0 where it does not."""
    at: int = -1
    """Where it is in the page's text; -1 for unknown. The next two are ranges of that text."""
    section: tuple[int, int] | None = None
    caption: tuple[int, int] | None = None


@dataclass(frozen=True, slots=True)
class Span:
    """A run of text that counts `weight` times. Titles, meta text and alt text are not `visible`."""

    text: str
    weight: float = 1.0
    visible: bool = True


@dataclass(frozen=True, slots=True)
class Content:
    title: str
    language: str
    spans: tuple[Span, ...]
    links: tuple[Link, ...] = ()
    images: tuple[Image, ...] = ()
    meta: tuple[tuple[str, str], ...] = ()
    """The lower-case name (or http-equiv) and the content of each `<meta>` tag."""

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans if span.visible)


@dataclass(frozen=True, slots=True)
class Vector:
    """A page's distinct terms, each with its plain count and its tag-weighted count. No IDF."""

    terms: tuple[str, ...]
    counts: tuple[int, ...]
    weights: tuple[float, ...]
