"""What the readers of listings share."""

import re
from functools import lru_cache

from classifiers.documents import CategoryPath
from pipelines.category_paths import standard_path
from pipelines.formats.incoming import IncomingListing, Problem, Skipped
from pipelines.net.urls import resolve
from pipelines.text.spans import one_line

Listed = IncomingListing | Skipped | Problem

_MOST_LEVELS, _MOST_TEXT = 30, 2000
_OTHER_SCHEME = re.compile(r"(?!https?:)[a-z][a-z+-]+:(?!\d+(/|$))\S", re.I)
_MISTYPED_HTTP = re.compile(r"h?t{1,3}p{1,2}s?:", re.I)


def listed(where: str, address: str, path: CategoryPath, title: str = "", description: str = "") -> Listed:
    if not (url := resolve(address := address.strip())):
        # Shaarli exports its notes as bookmarks of `?id`.
        if address.startswith("?") or (_OTHER_SCHEME.match(address) and not _MISTYPED_HTTP.match(address)):
            return Skipped("non-web link")
        return Problem(where, f"{address[:80]!r} is not a web address" if address else "no URL", (path,))
    if len(path) > _MOST_LEVELS or any(len(name) > _MOST_TEXT for name in path):
        fault = f"the category has over {_MOST_LEVELS} levels, or a name of over {_MOST_TEXT} characters"
        return Problem(where, fault, (path,))
    names = standard_path(filter(None, map(one_line, path)))
    return IncomingListing(url, names, one_line(title[:_MOST_TEXT]), one_line(description[:_MOST_TEXT]))


@lru_cache(256)
def topic_path(topic: str) -> CategoryPath:
    """DMOZ and Curlie write `Top/Home_and_Garden` where a reader sees `Home and Garden`."""
    names = topic.strip().strip("/").replace("_", " ").split("/")
    return tuple(names[names[0] == "Top" :])
