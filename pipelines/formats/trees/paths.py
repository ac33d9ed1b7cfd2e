"""Whole paths, one in each line or cell. A file divides all its paths in the same way."""

import re
from collections.abc import Callable, Sequence

from classifiers.documents import CategoryPath
from classifiers.errors import ShiwakeError
from pipelines.category_paths import parse_path

Splitter = Callable[[str, str], CategoryPath]
"""From where a text is, and the text, to its path."""

_ARROW = re.compile("-?>|[＞›»→]")


def splitter_for(texts: Sequence[str]) -> Splitter:
    """Where arrows divide the levels, a slash is part of a name."""
    arrows, slashes, wide = (sum(bool(re.search(mark, text)) for text in texts) for mark in (_ARROW, "/", "／"))
    # A name such as `Age >65` has an arrow too, but hardly one with a space on each side.
    is_arrows = arrows >= max(slashes, 1) or 2 * sum(" > " in text for text in texts) > len(texts)
    is_wide = 2 * wide >= len(texts)

    def split(where: str, text: str) -> CategoryPath:
        if is_arrows and not text.startswith('["'):
            return tuple(name.strip() for name in _ARROW.split(text) if name.strip())
        try:
            return parse_path(text.replace("／", "/") if is_wide and not text.startswith('["') else text)
        except ShiwakeError as error:
            raise ShiwakeError(f"{where}: {error}") from None

    return split
