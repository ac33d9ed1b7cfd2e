"""What is asked of `find_unusual`, and what it answers."""

from dataclasses import dataclass
from typing import Literal, get_args

from classifiers.errors import ShiwakeError

Method = Literal["combined", "document-frequency", "hit-counts"]
METHODS: tuple[Method, ...] = get_args(Method)
FEWEST_PAGES = 5


@dataclass(frozen=True)
class Query:
    keyword: str = ""
    category: str = ""
    method: Method | None = None
    """By default `combined`, or `hit-counts` where a source of counts is given."""
    limit: int = 20
    index_terms: int = 10
    threshold: float = 0.1
    max_pages: int = 1000
    """A larger topic is sampled."""
    ask_pages: int = 20
    """How many pages a remote source of counts is asked about."""
    offset: int = 0
    """How many of the most unusual pages to pass over."""

    def __post_init__(self) -> None:
        if bool(self.keyword.strip()) == bool(self.category.strip()):
            raise ShiwakeError("name the topic by keywords or by --category, one of the two")
        if self.method not in (None, *METHODS):
            raise ShiwakeError(f"the method must be one of {', '.join(METHODS)}")
        if not 0 <= self.threshold <= 1:
            raise ShiwakeError("--threshold must be between 0 and 1")
        for name, least in (("limit", 1), ("index_terms", 1), ("max_pages", FEWEST_PAGES), ("ask_pages", 1)):
            if getattr(self, name) < least:
                raise ShiwakeError(f"--{name.replace('_', '-')} must be at least {least}")


@dataclass(frozen=True)
class Judgement:
    url: str
    title: str
    score: float
    """From 0 to 1; higher is more unusual."""
    unusual: bool
    terms: tuple[str, ...]
    near_empty: bool
    """It says too little to be judged, and scores 0."""


@dataclass(frozen=True)
class Ranking:
    pages: list[Judgement]
    hits: int
    """The pages on the topic; an estimate for a sampled category."""
    compared: int
    notes: list[str]
    """What a person should know about the answer, a line each."""
