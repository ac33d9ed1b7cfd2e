"""What a page's tags say of its images: the real address, the size, and the text that belongs with each."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from turbohtml import Token

from pipelines.text.content import Image, Range

SECTION_TAGS = frozenset(["h1", "h2", "h3", "h4", "article", "section", "hr"])
PICTURE_TAGS = SECTION_TAGS | {"picture", "source", "figure", "figcaption"}

_LAZY = ("data-src", "data-lazy-src", "data-original", "data-lazy")
_CANDIDATE = re.compile(r"[\s,]*+(\S*[^\s,])(?:,+|\s++(?:(\d{1,5}(?:\.\d+)?)[wx])?[^,]*+|$)")
_PIXELS = re.compile(r"\s*(\d{1,5})(?:\.\d*)?(?:px)?\s*")
_MOST_CAPTION = 300


def largest(srcset: str) -> str:
    found = [(float(size or 1), url) for url, size in _CANDIDATE.findall(srcset[:4000]) if not url.startswith("data:")]
    return max(found, key=lambda each: each[0])[1] if found else ""


@dataclass(slots=True)
class Picture:
    """An image as it is written. Its places are numbers of runs."""

    address: str
    alt: str
    width: int
    height: int
    at: int
    caption: Range | None = None


class Pictures:
    """Places are given as numbers of runs, and come out as offsets into the visible text."""

    def __init__(self) -> None:
        self.found: list[Picture] = []
        self._cuts = [0]
        self._source = ""
        self._figure = self._caption = 0
        self._captions: dict[int, tuple[int, int]] = {}

    def add(self, token: Token, alt: str, at: int) -> None:
        given = dict(token.attrs or ())
        url = lazy = ""
        if len(given) > 1 or "src" not in given:
            lazy = largest(given.get("data-srcset") or given.get("data-lazy-srcset") or "")
            lazy = lazy or next((value for name in _LAZY if (value := given.get(name))), "")
            url = lazy or largest(given.get("srcset") or "")
        url = url or given.get("src") or ""
        if not url or url.startswith("data:"):
            url = self._source
        width, height = _pixels(given.get("width")), _pixels(given.get("height"))
        if lazy and width <= 1 and height <= 1:
            width = height = 0  # The placeholder's size.
        self.found.append(Picture(url, alt, width, height, at))

    def start(self, tag: str, token: Token, at: int) -> None:
        if tag in SECTION_TAGS:
            self._cuts.append(at)
        elif tag == "source":
            self._source = self._source or largest(token.attr("data-srcset") or token.attr("srcset") or "")
        elif tag == "figure":
            self._figure = len(self.found)
        elif tag == "figcaption":
            self._caption = at

    def end(self, tag: str, at: int) -> None:
        if tag == "picture":
            self._source = ""
        elif tag == "article":
            self._cuts.append(at)
        elif tag == "figcaption":
            self._captions[self._figure] = self._caption, at
        elif tag == "figure":
            if caption := self._captions.pop(self._figure, None):
                for each in self.found[self._figure :]:
                    each.caption = caption
            self._figure = len(self.found)

    def placed(self, by_url: Mapping[str, Picture], offsets: Sequence[int]) -> Iterator[Image]:
        cuts = [*(offsets[cut] for cut in self._cuts), offsets[-1] + 1]
        for url, each in by_url.items():
            at = offsets[each.at]
            section = (cuts[(end := bisect_right(cuts, at)) - 1], cuts[end]) if len(self._cuts) > 1 else None
            caption = None
            if each.caption:
                start, end = (offsets[run] for run in each.caption)
                caption = start, min(end, start + _MOST_CAPTION)
            yield Image(url, each.alt, each.width, each.height, at, section, caption)


def _pixels(value: str | None) -> int:
    match = _PIXELS.fullmatch(value) if value else None
    return max(int(match[1]), 1) if match else 0
