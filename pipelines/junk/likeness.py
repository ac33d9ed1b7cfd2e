"""Whether two pages with like sketches say the same. A sketch cannot tell: a large template drowns what differs."""

import numpy as np

from pipelines.junk.sketches import shingles, squeezed
from pipelines.stores.tables import Page

_SAME_SITE_BYTES = 60
"""Room for a date and a counter."""
_SAME_TITLE_SHARE = 0.15
_OTHER_TITLE_SHARE = 0.05


def nearly_same(one: Page, other: Page) -> bool:
    same_title = squeezed(one.title) == squeezed(other.title)
    if one.site == other.site:
        # What two pages of a site share may all be template, so only the size of the difference counts.
        return same_title and _difference(one.text, other.text) <= _SAME_SITE_BYTES
    size = min(len(squeezed(page.text).encode(errors="replace")) for page in (one, other))
    return _difference(one.text, other.text) <= size * (_SAME_TITLE_SHARE if same_title else _OTHER_TITLE_SHARE)


def _difference(one: str, other: str) -> int:
    """The bytes of text that only one of them has, for the one that has more."""
    lines, other_lines = dict.fromkeys(one.splitlines()), dict.fromkeys(other.splitlines())
    mine = squeezed("".join(line for line in lines if line not in other_lines))
    theirs = squeezed("".join(line for line in other_lines if line not in lines))
    return max(_own_bytes(mine, theirs), _own_bytes(theirs, mine))


def _own_bytes(mine: str, theirs: str) -> int:
    known = set(shingles(theirs).tolist())
    own = np.flatnonzero([each not in known for each in shingles(mine).tolist()])
    return len("".join(mine[place] for place in own.tolist()).encode(errors="replace"))
