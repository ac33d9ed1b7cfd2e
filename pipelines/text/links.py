"""From the addresses written in a page to its distinct links and images."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from pipelines.net.urls import resolve, url_key
from pipelines.text.content import Image, Link
from pipelines.text.pictures import Picture, Pictures

MAX_IMAGES = 2000
MAX_ANCHOR_LENGTH = 200

_REFRESH = re.compile(r"""\s*+[\d.]*+\s*+[;,]?\s*+(?:url\s*+=\s*+)?(?:"([^"]*)|'([^']*)|(.*))""", re.I | re.S)
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(slots=True)
class Reference:
    """A link as it is written."""

    href: str
    kind: Literal["anchor", "frame", "refresh"] = "anchor"
    nofollow: bool = False
    has_image: bool = False
    text: str = ""
    alt: str = ""


def refresh_target(content: str) -> str:
    """The address in a meta refresh's `5; url=next.html`, or "" where the page only reloads."""
    match = _REFRESH.match(content)
    return (match[1] or match[2] or match[3] or "") if match else ""


class Resolver:
    def __init__(self, url: str, base_href: str | None, encoding: str) -> None:
        self._encoding = encoding
        self._resolved: dict[str, str | None] = {}
        self._base: str | None = None
        self._base = self._resolve(url)
        self._own_key = self._base and url_key(self._base)
        if base_href:
            self._base = self._resolve(base_href) or self._base

    def links(self, references: Iterable[Reference], limit: int) -> tuple[Link, ...]:
        links: dict[str, Link] = {}
        # Menus repeat their links. A bare fragment points into this page, whatever <base> says.
        written = [
            (each.href.partition("#")[0], each.kind, each.has_image and not each.text, each.nofollow)
            for each in references
        ]
        for href, kind, image_only, nofollow in dict.fromkeys(written):
            if not (url := self.resolve(href)):
                continue
            key = url_key(url)
            link = Link(url, key, kind, image_only, nofollow)
            if key in links:
                links[key] = _stronger(links[key], link)
            elif key != self._own_key and len(links) < limit:
                links[key] = link
        return tuple(links.values())

    def images(self, pictures: Pictures, offsets: Sequence[int]) -> tuple[Image, ...]:
        """Each once, where it first has alt text, or else where it first is."""
        chosen: dict[str, Picture] = {}
        for each in pictures.found:
            if len(chosen) == MAX_IMAGES:
                break
            if (url := self.resolve(each.address)) and (url not in chosen or (each.alt and not chosen[url].alt)):
                chosen[url] = each
        return tuple(pictures.placed(chosen, offsets))

    def resolve(self, href: str) -> str | None:
        """None for an empty address too. Pages repeat theirs, so each is worked out once."""
        if href not in self._resolved:
            self._resolved[href] = self._resolve(href) if href.strip() else None
        return self._resolved[href]

    def _resolve(self, href: str) -> str | None:
        if not href.isascii() and _SURROGATE.search(href):
            return None
        return resolve(href, self._base, self._encoding)


def _stronger(first: Link, second: Link) -> Link:
    kind = second.kind if first.kind == "anchor" else first.kind
    return Link(first.url, first.key, kind, first.image_only and second.image_only, first.nofollow and second.nofollow)
