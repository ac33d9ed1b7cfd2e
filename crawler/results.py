"""What operations on a corpus return. `crawler.api` exports these types."""

from dataclasses import dataclass, field
from typing import Literal, NotRequired, TypedDict

from pipelines.labels.verdict import Verdict


class PredictedCategory(TypedDict):
    path: list[str]
    score: float


class TermVector(TypedDict):
    terms: tuple[str, ...]
    counts: tuple[int, ...]
    weights: tuple[float, ...]


class QualitySignals(TypedDict):
    characters: int
    words: int
    repetition: float
    link_share: float | None
    language_confidence: float


class PageRecord(TypedDict):
    """A stored page, with the fields of a line that `shiwake export` writes."""

    id: str
    url: str
    site: str
    title: str
    text: str
    text_kind: Literal["main", "full", "markdown"]
    headline: str | None
    description: str | None
    author: str | None
    published: str | None
    license: str | None
    canonical_url: str | None
    language: str
    quality: QualitySignals
    fetched_at: str
    depth: int | None
    labels: list[list[str]]
    label_source: Literal["reviewed", "listed", "inherited"] | None
    predicted: list[PredictedCategory]
    provisional: bool
    split: Literal["train", "validation", "test"] | None
    topic_changed: bool
    left_out: str | None
    vector: NotRequired[TermVector]


@dataclass(frozen=True)
class TrainResult:
    """The model that a training has stored."""

    model_id: str
    classifier: str
    examples: int
    """The listed and reviewed pages that it learnt from."""
    categories: int
    labelled: int
    """The stored pages that were then given its predictions."""


@dataclass(frozen=True)
class Classification:
    """The categories of one file, URL or page in a file."""

    input: str
    """The name as it was given, or the URL of a page in a file of pages."""
    predicted: list[Verdict]
    """Best first. Empty if no category fits, or if there is an `error`."""
    error: str | None = None
    """Why it could not be read."""


@dataclass(frozen=True)
class ExportResult:
    """The counts of an export."""

    exported: int
    left_out: dict[str, int]
    """The other pages by reason, such as `duplicate` or `too short`, commonest first."""
    outcomes: dict[str, int] = field(default_factory=dict)
    """For an export by site, the rows by their `outcome`, commonest first."""
    deleted: int = 0
    """The tombstones, which `exported` does not count."""
    masked: dict[str, int] = field(default_factory=dict)
    """The values that were masked, by kind: `email`, `phone` and `ip`."""
    as_of: str | None = None
    """What to give as `since` for the changes after this export. None by site, or if the store is read-only."""


@dataclass(frozen=True)
class ImportResult:
    """The counts of an import."""

    pages: dict[str, int]
    """By what became of them, such as `new`, `changed`, `unchanged` or `opted out`."""
    listings: dict[str, int]
    """By what became of them, such as `new`, `already known` or `removed`."""
    passed_over: dict[str, int]
    """Records that are neither, by kind."""
    problems: tuple[str, ...]
    """The first 100 records or files that could not be read, each with its place and the reason."""
    problem_count: int


@dataclass(frozen=True)
class CrawlResult:
    """What one run of a spider did."""

    ending: str
    """`finished`, or what stopped it, such as `SHIWAKE_MAX_PAGES`."""
    pages: int
    """Those stored."""
    unchanged: int
    """How many of them the store already had with the same text."""
    new_listings: int
    queued: int
    """URLs that are left for the next run."""
    outcomes: dict[str, int]
    """How many URLs ended in each way, such as `stored` and `disallowed`."""
