"""What goes into and comes out of reading one page of a directory."""

from dataclasses import dataclass

from pipelines.category_paths import standard_name, standard_path

Path = tuple[str, ...]

# Of one details page.
MOST_CATEGORIES = 50
NO_SITE_LINK = "it was taken for a details page, but no link on it stands out as the site (`details`)"


@dataclass(frozen=True)
class Listing:
    """A site that the page lists."""

    url: str
    title: str
    description: str
    section: Path = ()
    """The headings that it stands under, which continue the page's own path."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "section", standard_path(self.section))


@dataclass(frozen=True)
class Place:
    """Where a page is expected to sit in the tree. `Place(start_url)` is the start page."""

    start_url: str
    path: Path = ()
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
    # The servers that hold categories, besides the start page's.
    servers: tuple[str, ...] = ()
    # The record that linked here, if this may be a listing's details page. Its section is its whole path.
    teaser: Listing | None = None
    # If it is no details page, it is no category either.
    details_only: bool = False
    # The page that showed the record opts out of mining, so its words must not be stored with the listing.
    is_reserved: bool = False
    # The other categories that show the same record.
    also_in: tuple[Path, ...] = ()
    # Once it has been read as a details page, what it lists.
    listed: Listing | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "path", standard_path(self.path))
        object.__setattr__(self, "start_name", standard_name(self.start_name))


@dataclass(frozen=True)
class Onward:
    """A link to a further page of the directory, with that page's expected place in the tree."""

    url: str
    place: Place


@dataclass(frozen=True)
class Reading:
    """`path` is the page's true path. `outside` says why it is no category below the start, if it is not."""

    name: str
    path: Path
    subcategories: tuple[Onward, ...] = ()
    """With the details pages, since only a visit tells the two apart."""
    next_pages: tuple[Onward, ...] = ()
    listings: tuple[Listing, ...] = ()
    outside: str | None = None
    is_details_page: bool = False
    """Then `path` is empty, and its one listing's section is the whole path."""
    doubts: tuple[str, ...] = ()
    lacks_site_link: bool = False
    """It is `outside` as a details page on which no link stands out, which may be a misreading."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", standard_name(self.name))
        object.__setattr__(self, "path", standard_path(self.path))


def details_reading(place: Place, url: str, summary: str = "") -> Reading:
    """The record that led here, now with its site's address, and the page's summary if it had none."""
    teaser = place.teaser
    assert teaser is not None
    title, description = ("", "") if place.is_reserved else (teaser.title, teaser.description or summary)
    listing = Listing(url, title, description, teaser.section)
    return Reading(place.start_name, (), listings=(listing,), is_details_page=True)
