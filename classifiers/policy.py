"""The settings that apply around every plugin. A model keeps those that it was trained with."""

from math import inf

import msgspec

from classifiers.documents import CategoryPath
from classifiers.errors import ShiwakeError


class UrlRule(msgspec.Struct, frozen=True):
    """Pages at matching addresses are also classified starting from `category`."""

    domain: str
    """The host, or any ending of it at a dot: `ac.jp`."""
    category: CategoryPath
    max_path_depth: int | None = 1
    """How many folders deep the page may be; None for any."""


class Policy(msgspec.Struct, frozen=True, kw_only=True):
    """Link weights, the least precision to accept, whether to answer none of these, and URL rules."""

    linked_weight: float = 1.0
    further_weight: float = 0.5
    min_precision: float = 0.0
    """A guess backs off to its deepest ancestor that is at least this likely."""
    none_of_these: bool = True
    """Whether a page unlike anything in the tree gets no category."""
    url_rules: tuple[UrlRule, ...] = ()

    def __post_init__(self) -> None:
        if not (0 <= self.linked_weight < inf and 0 <= self.further_weight < inf):
            raise ShiwakeError(f"Link weights must be 0 or more, not {self.linked_weight} and {self.further_weight}.")
        if not 0 <= self.min_precision <= 1:
            raise ShiwakeError(f"The minimum precision must be from 0 to 1, not {self.min_precision}.")


DEFAULT_POLICY = Policy()
