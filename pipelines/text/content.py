"""What is read out of one page."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, get_args

from pipelines.text.scripts import HIRAGANA, KANJI, KATAKANA

Field = Literal["headline", "description", "author", "published", "license", "canonical_url"]
FIELDS: tuple[Field, ...] = get_args(Field)
"""What a page may say about itself."""
MAX_FIELD_LENGTH = 2000
Role = Literal["text", "boilerplate", Field]
Range = tuple[int, int]
_LETTER = f"[^\\W{HIRAGANA}{KATAKANA}{KANJI}]"
# Compiled on first use, since every command imports this module.
_WORD = f"{_LETTER}+(?:[@.+-]+{_LETTER}+)*|[{KANJI}]+|[{KATAKANA}]+|[{HIRAGANA}]+"
"""An e-mail address or a telephone number is one word. In Japanese, a change of script ends one."""
FIELD_WEIGHT = -1.0
"""Keeps a field out of the text even if a pipeline copies its span without the role."""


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
    section: Range | None = None
    caption: Range | None = None


@dataclass(frozen=True, slots=True)
class Span:
    """A run of text that counts `weight` times. Titles, meta text and alt text are not `visible`."""

    text: str
    weight: float = 1.0
    visible: bool = True
    role: Role = "text"
    """`boilerplate` is not main text. Fields are visible spans too, so that what edits the text also edits them."""

    @property
    def in_text(self) -> bool:
        return self.visible and self.weight >= 0 and self.role in ("text", "boilerplate")


@dataclass(frozen=True)
class Content:
    """A page's title, weighted spans of text, links, images and meta tags."""

    title: str
    language: str
    spans: tuple[Span, ...]
    links: tuple[Link, ...] = ()
    images: tuple[Image, ...] = ()
    meta: tuple[tuple[str, str], ...] = ()
    """The lower-case name (or http-equiv) and the content of each `<meta>` tag.

    An RSL licence is here too: one inside the page under RSL_TYPE, and a link to one as a `link` header would be.
    """
    quoted: tuple[str, ...] = ()
    """The words of fields that the title or the text held too, when the page was read."""
    link_share: float | None = None
    """How much of the main text was in links, when the page was read; None for plain text."""

    @cached_property
    def text(self) -> str:
        """All visible text."""
        return "".join([span.text for span in self.spans if span.in_text])

    @cached_property
    def main_text(self) -> str:
        return without(self.text, self.boilerplate)

    @cached_property
    def boilerplate(self) -> tuple[Range, ...]:
        """The parts of `text` that are not main text."""
        ranges: list[Range] = []
        end = 0
        for span in self.spans:
            if span.in_text:
                start, end = end, end + len(span.text)
                if span.role == "boilerplate":
                    ranges.append((ranges.pop()[0] if ranges and ranges[-1][1] == start else start, end))
        return tuple(ranges)

    @property
    def fields(self) -> dict[Field, str]:
        """Those that have a value. One goes if a word of it has since been taken out of the title and the text."""
        values = {span.role: span.text for span in self.spans}
        given = {name: value for name in FIELDS if (value := values.get(name, "").strip())}
        if not (removed := self._removed):
            return given
        return {name: value for name, value in given.items() if removed.isdisjoint(re.findall(_WORD, value))}

    @cached_property
    def _removed(self) -> frozenset[str]:
        said = f"{self.title} {self.text}" if self.quoted else ""
        return frozenset([word for word in self.quoted if word not in said])

    def quoting(self, values: Collection[str]) -> tuple[str, ...]:
        """The words of these values that the title or the text holds."""
        said = f"{self.title} {self.text}" if values else ""
        return tuple(word for word in dict.fromkeys(re.findall(_WORD, " ".join(values))) if word in said)


def without(text: str, boilerplate: Iterable[Range]) -> str:
    """The main text; the whole text where nothing else would be left."""
    edges = [0, *(edge for each in boilerplate for edge in each), len(text)]
    main = "".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    return main.strip("\n") if main.strip() else text


class Quality(NamedTuple):
    """Signals of a page's main text, as docs/how-to/publish.md defines them."""

    characters: int = 0
    words: int = 0
    repetition: float = 0.0
    link_share: float | None = None
    language_confidence: float = 0.0


@dataclass(frozen=True, slots=True)
class Vector:
    """A page's distinct terms, each with its plain count and its tag-weighted count. No IDF."""

    terms: tuple[str, ...]
    counts: tuple[int, ...]
    weights: tuple[float, ...]
