"""Addresses as a directory uses them: which name one category, which lie below another, which look alike."""

import re
import zlib
from typing import NamedTuple
from urllib.parse import unquote

from crawler.directory.wording import MAX_NAME, tidy
from pipelines.net.urls import split, url_key

_PAGE_EXTENSION = re.compile(r"\.(?:[sx]?html?|php\d?|aspx?|jsp|cgi|cfm|pl)$", re.I)
_FILE = re.compile(r"\.(?:pdf|zip|lzh|gz|gif|jpe?g|png|svg|css|xml|rss|rdf|atom|txt|csv|docx?|xlsx?|mp[34])$")
_VIEW_PARAMETER = re.compile(
    r"(?:sort\w*|order\w*|print\w*|format|lang|hl|locale|limit|per_?page|ref|from)=.*|view=(?:list|grid|print)"
    r"|dir=(?:asc|desc)|page=1|(?:start|offset)=0",
    re.I,
)
_PAGE_PARAMETER = re.compile(r"(?:p|pg|pn|page\w*|start|offset|skip|first|b|o|s)=\d+", re.I)
_PAGE_STEP = re.compile(r"(?:index|page|more|p)[-_]?\d+", re.I)


class Address(NamedTuple):
    """`/dir`, `/dir/`, `/dir.html` and `/dir/index.html?sort=name` are one address; `www.` is ignored."""

    server: str
    steps: tuple[str, ...]
    query: tuple[str, ...]

    def is_below(self, other: "Address") -> bool:
        depth = len(other.steps)
        if self.server != other.server or self.steps[:depth] != other.steps:
            return False
        return len(self.steps) > depth and set(other.query) <= set(self.query)

    def unpaged(self) -> "Address":
        steps = self.steps
        if len(steps) > 1 and steps[-2] in ("page", "p") and steps[-1].isdecimal():
            steps = steps[:-2]
        elif steps and _PAGE_STEP.fullmatch(steps[-1]):
            steps = steps[:-1]
        return Address(self.server, steps, tuple(p for p in self.query if not _PAGE_PARAMETER.fullmatch(p)))

    @property
    def shape(self) -> tuple[str, ...]:
        """What the addresses of one script or one folder of pages have in common."""
        if self.query:
            return (*self.steps, "?", *(p.partition("=")[0] if "=" in p else "" for p in self.query))
        return (*("#" if step[0].isdecimal() else step for step in self.steps[:-1]), "*")

    @property
    def fingerprint(self) -> int:
        return zlib.crc32(repr(tuple(self)).encode())

    @property
    def is_file(self) -> bool:
        return bool(self.steps and _FILE.search(self.steps[-1]))

    @property
    def words(self) -> str:
        return " ".join(self.steps + self.query)


def address_of(url: str) -> Address:
    origin, _, path, query = split(url_key(url))
    steps = [step for step in path.split("/") if step]
    if steps:
        last = _PAGE_EXTENSION.sub("", steps.pop())
        is_index = last.lower() in ("index", "default") and not path.endswith("/")
        steps += [last] if last and not is_index else []
    if steps[-2:] == ["page", "1"]:
        del steps[-2:]
    # Servers answer to "a,b" and "a%2Cb" alike; bytes that are not UTF-8 must still be told apart.
    decoded = tuple(unquote(step, errors="backslashreplace") for step in steps)
    parameters = tuple(each for each in query.split("&") if each and not _VIEW_PARAMETER.fullmatch(each))
    return Address(origin.partition("://")[2].removeprefix("www."), decoded, parameters)


def name_from(step: str) -> str:
    """The last resort for a category whose name no page shows."""
    return tidy(step.replace("_", " "), MAX_NAME) or "-"
