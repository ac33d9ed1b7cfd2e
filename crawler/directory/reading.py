"""What goes into and comes out of reading one category page."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Place:
    """Where a page is expected to sit in the tree. `Place(start_url)` is the start page."""

    start_url: str
    path: tuple[str, ...] = ()
    page: int = 1
    start_name: str = ""
    # How many categories the start page's breadcrumb shows above it.
    start_depth: int = 0
    # A fingerprint of the category that linked here, to compare with this page's breadcrumb.
    parent: int = 0
    # Reached by a cross-reference, so `path` is a guess.
    shortcut: bool = False
    # Deeper categories seen above, to be followed unless a proper link turns up:
    # (URL, name, fingerprint of the category it was shown under).
    promised: tuple[tuple[str, str, int], ...] = ()
    # Fingerprints of stray links on the pages above, which would pass for listings on an empty page.
    strays: tuple[int, ...] = ()


@dataclass(frozen=True)
class Listing:
    url: str
    title: str
    description: str


@dataclass(frozen=True)
class Onward:
    url: str
    place: Place


@dataclass(frozen=True)
class Reading:
    """`path` is the page's true path. `outside` says why it is no category below the start, if it is not."""

    name: str
    path: tuple[str, ...]
    subcategories: tuple[Onward, ...] = ()
    next_pages: tuple[Onward, ...] = ()
    listings: tuple[Listing, ...] = ()
    outside: str | None = None
