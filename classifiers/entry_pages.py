"""What an address says about a page's place in its site. It is all that every caller knows."""

import re

FRONT_PAGE = re.compile(r"(?:(?:index|default|home|top|main|welcome)(?:[._-]\w{1,5})*\.\w+)?", re.I)
_TOP = re.compile(r"/(?:(?:~|%7e)[^/]*/)?", re.I)


def path_of(url: str) -> str:
    """With its query."""
    return "/" + "".join(url.partition("#")[0].split("/", 3)[3:])


def folder_of(url: str) -> str | None:
    """The folder whose front page this is, if it is one."""
    folder, _, name = (path := path_of(url)).rpartition("/")
    if "?" in path:
        return None
    return f"{folder}/" if FRONT_PAGE.fullmatch(name) else None if "." in name else f"{path}/"


def is_entry_page(url: str) -> bool:
    """The front page of a host or of a user's folder. A text with no address counts as one."""
    return bool(_TOP.fullmatch(folder_of(url) or ""))
