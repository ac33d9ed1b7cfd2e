"""The possible results of fetching a URL from the frontier."""

from dataclasses import dataclass

from crawler.directory.reading import Reading
from pipelines.db.tables import Code, Outcome, UrlRecord
from pipelines.records import FetchedPage, LabelledPage
from pipelines.text.content import Content, Link


@dataclass(frozen=True, slots=True)
class Analysed:
    record: UrlRecord
    page: LabelledPage


@dataclass(frozen=True, slots=True)
class CategoryRead:
    record: UrlRecord
    reading: Reading
    rendering: str = ""
    status: int = 0


@dataclass(frozen=True, slots=True)
class Redirected:
    record: UrlRecord
    url: str
    reason: str = ""
    status: int = 0
    code: Code = Code.NONE


@dataclass(frozen=True, slots=True)
class Unchanged:
    record: UrlRecord
    again: FetchedPage | None = None
    """Where it was no 304: the page that came again."""


@dataclass(frozen=True, slots=True)
class Ended:
    record: UrlRecord
    outcome: Outcome
    reason: str
    links: tuple[Link, ...] = ()
    """Those of a page that is not kept, which may still be followed."""
    unindexed: Content | None = None
    """The content of a page whose only opt-out is `noindex`, which error notices and bot challenges have too."""
    status: int = 0
    code: Code = Code.NONE


@dataclass(frozen=True, slots=True)
class Postponed:
    """Try the URL again, up to `tries` times in all. With None, this attempt is not counted against it."""

    record: UrlRecord
    reason: str
    tries: int | None = None
    status: int = 0


Visit = Analysed | CategoryRead | Redirected | Unchanged | Ended | Postponed
