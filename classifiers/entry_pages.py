"""Tells a site's entry page from its inner pages, which say less about the site and so need their own calibration."""

import re

_ENTRY = re.compile(r"[^/]*(//[^/?]*)?(/(~|%7e)[^/?]*)?/?((index|default|home|welcome)\.\w+)?(#.*)?", re.IGNORECASE)


def is_entry_page(url: str) -> bool:
    """By its address, which is all that every caller knows. A text with no address counts as one."""
    return bool(_ENTRY.fullmatch(url))
