"""What the host does around every plugin. A model keeps the policy that it was trained with."""

import msgspec

from classifiers.documents import CategoryPath


class UrlRule(msgspec.Struct, frozen=True):
    """Pages at matching addresses are also classified starting from `category`."""

    domain: str
    """The host, or any ending of it at a dot: `ac.jp`."""
    category: CategoryPath
    max_path_depth: int | None = 1
    """How many folders deep the page may be; None for any."""


class Policy(msgspec.Struct, frozen=True, kw_only=True):
    linked_weight: float = 1.0
    further_weight: float = 0.5
    min_precision: float = 0.0
    none_of_these: bool = True
    url_rules: tuple[UrlRule, ...] = ()


DEFAULT_POLICY = Policy()
