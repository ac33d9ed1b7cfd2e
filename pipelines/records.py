"""A page after each item pipeline. To change one in a pipeline of your own, use `dataclasses.replace`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from classifiers.documents import CategoryPath, Guess
from pipelines.category_paths import standard_path
from pipelines.clock import timestamp
from pipelines.net.urls import resolve, url_key
from pipelines.signatures.signed import Signed
from pipelines.text.content import Content, Quality, Vector

if TYPE_CHECKING:
    from scrapy.http import Response

RENDERED_TYPE = "text/html; charset=utf-8"
MOST_STORED_BYTES = 5 * 2**20
"""One MongoDB document holds 16 MB, and text can be three times its source."""
AS_FETCHED = "shiwake_page"
"""The key of `Request.meta` for the page as its server sent it, where the response is now a rendered one."""


@dataclass(frozen=True, kw_only=True)
class FetchedPage:
    key: str
    url: str
    depth: int
    fetched_at: str
    status: int
    headers: tuple[tuple[str, str], ...] = field(repr=False)
    body: bytes = field(repr=False)
    rendered: bytes = field(default=b"", repr=False)
    """The document after its scripts had run, in UTF-8; empty where no browser was used."""
    rendering: str = ""
    """That it was rendered, or why it could not be."""
    labels: tuple[CategoryPath, ...] | None = None
    """The categories that its spider gave it, which count as `listed`; None to leave its labels as they are."""

    @staticmethod
    def from_response(response: "Response", labels: Iterable[Sequence[str]] | None = None) -> "FetchedPage":
        """The item for a spider to yield, to have a page stored, labelled and exported.

        Args:
            response: The page's response.
            labels: Its categories, each as a list of names from the top down: `[["Shop", "Tea"]]`.
        """
        meta = response.request.meta if response.request else {}
        page: FetchedPage | None = meta.get(AS_FETCHED)
        if not page or page.source[0] is not response.body:
            if not (url := resolve(response.url)):
                raise ValueError(f"{response.url} is not a web address")
            page = FetchedPage(
                key=url_key(url),
                url=url,
                depth=meta.get("depth", 0),
                fetched_at=timestamp(),
                status=response.status,
                headers=header_pairs(response),
                body=response.body,
            )
        return page if labels is None else replace(page, labels=tuple(map(_checked_path, labels)))

    def header(self, name: str) -> str:
        """The last value of the header; empty where there is none."""
        return next((value for each, value in reversed(self.headers) if each.lower() == name.lower()), "")

    @property
    def source(self) -> tuple[bytes, str]:
        """The bytes to analyse, and their type."""
        return (self.rendered, RENDERED_TYPE) if self.rendered else (self.body, self.header("content-type"))


@dataclass(frozen=True, kw_only=True)
class ParsedPage(FetchedPage):
    content: Content = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class TokenizedPage(ParsedPage):
    vector: Vector = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class LabelledPage(TokenizedPage):
    predicted: tuple[Guess, ...]
    model: str
    """The id of the model that predicted; empty until there is one."""
    junk: str = ""
    """Why the page is of no use, such as `parked`; empty for a sound one."""
    sketch: bytes = field(default=b"", repr=False)
    """A MinHash of its main text, to find near-duplicates by."""
    quality: Quality = field(default=Quality(), repr=False)
    signed: Signed = field(default=Signed(), repr=False)
    """A signature of its title and text, to search by."""


def header_pairs(response: "Response") -> tuple[tuple[str, str], ...]:
    """Without cookies, which stay in their jar."""
    return tuple(
        (name.decode("latin-1"), value.decode("latin-1"))
        for name, values in response.headers.items()
        for value in values
        if name.lower() != b"set-cookie"
    )


def _checked_path(names: Sequence[str]) -> CategoryPath:
    if isinstance(names, str) or not names or not all(isinstance(name, str) and name.strip() for name in names):
        raise ValueError(f'labels must be lists of names, such as [["Shop", "Tea"]], and {names!r} is not one')
    return standard_path(" ".join(name.split()) for name in names)
