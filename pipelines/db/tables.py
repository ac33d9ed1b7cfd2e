"""Everything that a store holds. Changing a row's shape changes the format: raise FORMAT_VERSION and see upgrading/."""

from enum import StrEnum
from typing import Literal

import msgspec

from classifiers.documents import CategoryPath, Guess
from pipelines.db.contract import Row
from pipelines.text.content import FIELDS, Field, Image, Link, Quality, Range, without

FORMAT_VERSION = 2


class Note(Row, frozen=True):
    """One fact about the store as a whole, as JSON."""

    TABLE = "notes"

    value: str


class Directory(Row, frozen=True):
    TABLE = "directories"

    url: str
    under: CategoryPath = ()
    profile: str = ""
    """The profile's TOML, so that a later run does not need the file."""
    generation: int = 0
    """Goes up when the directory is to be read anew; listings from earlier generations then lapse."""
    reach: int = 0
    """How private the start URL's address was when the user gave it."""
    concluded: int = 0
    """The last generation that was read to its end."""
    due: float = 0.0
    history: tuple[float, ...] = ()


class Listing(Row, frozen=True):
    """A directory's editors filed a URL under a category."""

    TABLE = "listings"
    INDEXES = (("page",), ("start",), ("home",), ("scope",), ("directory", "generation"), ("category",))

    url: str
    path: CategoryPath
    title: str
    description: str
    page: str
    """The key of the page that the URL leads to, after the redirects known so far."""
    home: str
    """The same, or where that page forwards to, if it only frames or refreshes to another site."""
    site: str
    scope: str
    """The folder whose pages inherit the label; empty for none."""
    directory: str = ""
    generation: int = 0
    category: str = ""
    """The directory, generation and path as one value."""
    found_on: str = ""
    position: int = 0
    start: str = ""
    """The key of the URL as listed."""


class ListingSource(Row, frozen=True):
    """A file that listings were imported from. Its key is their `directory`."""

    TABLE = "sources"

    name: str
    kind: str
    attribution: str = ""


class Category(Row, frozen=True):
    """A category of the tree that the user gave, whether or not any page is filed under it."""

    TABLE = "categories"

    path: CategoryPath
    description: str = ""
    keywords: tuple[str, ...] = ()
    other_names: tuple[str, ...] = ()
    """Its name in other languages."""
    position: int = 0
    """Its place in the user's file."""


class SiteList(Row, frozen=True):
    """A list, spreadsheet, sitemap or feed of `crawl urls`. Its key is the `directory` of its listings and URLs."""

    TABLE = "site_lists"

    location: str
    """A URL, an absolute path, or `-` for standard input."""
    reach: int = 0
    """How private the URL's address was when the user gave it."""
    choices: tuple[str, str | None, str] = ("", None, "")
    """What the user said of its columns and sheet, as in `SheetChoices`."""
    under: CategoryPath = ()
    generation: int = 0
    """Goes up with each reading."""
    addresses: int = 0
    columns: tuple[str, ...] = ()
    """The names of its entries' cells."""
    due: float = 0.0
    history: tuple[float, ...] = ()
    is_asked_for: bool = False
    """The user has named it, and it has not been read since."""
    is_queued: bool = False
    """A re-crawl is to read it."""

    @property
    def is_remote(self) -> bool:
        return self.location.startswith(("http://", "https://"))

    @property
    def reading(self) -> str:
        """How the keys of its current entries start. Their position follows."""
        return f"{self.key}:{self.generation}:"


class ListEntry(Row, frozen=True):
    """A line or row of a SiteList, sound or not. One with a category has a Listing too."""

    TABLE = "list_entries"
    INDEXES = (("start", "reading"),)

    reading: str
    input: str
    url: str
    start: str
    """The key of the URL. Both are empty where the input is no address."""
    is_bare: bool
    path: CategoryPath
    category: str
    """As in its Listing."""
    cells: tuple[str, ...]
    fault: str


class Review(Row, frozen=True):
    """The categories that a person gave a page."""

    TABLE = "reviews"

    paths: tuple[CategoryPath, ...]


class SuspendedReview(Row, frozen=True):
    """The review of a page that has since turned to junk, kept for its return."""

    TABLE = "suspended_reviews"

    paths: tuple[CategoryPath, ...]
    seen: tuple[int, ...]
    """Hashes of the text that was reviewed."""


class Inheritance(Row, frozen=True):
    """What an imported page inherited where it came from, since its listing may not have come with it."""

    TABLE = "inheritances"

    paths: tuple[CategoryPath, ...]


class Outcome(StrEnum):
    QUEUED = "queued"
    WAITING = "waiting"
    STORED = "stored"
    READ = "read"
    PARSED = "parsed"
    """A spider's own request had its answer, and the spider yielded no page for it."""
    REDIRECTED = "redirected"
    SKIPPED = "skipped"
    DISALLOWED = "disallowed"
    OPTED_OUT = "opted out"
    BLOCKED = "blocked"
    OUT_OF_BOUNDS = "out of bounds"
    UNSUITABLE = "unsuitable"
    DROPPED = "dropped"
    FAILED = "failed"
    ERROR = "error"


class Code(StrEnum):
    """What the program needs to know of a URL beyond its outcome and status. `reason` says the same for people."""

    NONE = ""
    HELD = "held"
    """The last visit found a drastic change, which a later run must confirm."""
    KEPT = "kept"
    """The last visit failed, and what was stored stays."""
    IMPORTED = "imported"
    META_REFRESH = "meta refresh"
    NEXT_GUESS = "next guess"
    """A bare domain did not answer at this address, which is treated as a redirect to the next one to try."""
    REFUSED_REDIRECT = "refused redirect"
    TOO_MANY_REDIRECTS = "too many redirects"
    DOUBTFUL = "doubtful"
    """A category page that may have been misread."""
    EXCLUDED = "excluded"
    """A setting leaves out its category, or caps that category's listings."""
    TRAP = "trap"
    """It is in what looks like an endless address space."""
    TRAP_LIMIT = "trap limit"
    """The same, judged by a limit that a setting can raise."""


Via = Literal[
    "start", "subcategory", "next page", "listing", "anchor", "frame", "refresh", "redirect", "import", "request"
]
MISSING = (404, 410)
"""The statuses by which a server says that there is no such page."""
UNKNOWN_DEPTH = 100
"""Of an imported page that no listed page leads to."""


class UrlRecord(Row, frozen=True):
    """A URL that the crawl has come upon, and what became of it."""

    TABLE = "urls"
    INDEXES = (
        ("outcome", "origin", "priority", "sequence"),
        ("listing", "outcome", "own"),
        ("category",),
        ("revisit", "origin", "priority", "sequence"),
        ("due",),
    )

    url: str
    origin: str
    via: Via
    directory: str = ""
    found_on: str = ""
    category_position: str = ""
    """For a category page, where it is in the tree, as JSON; empty for any other page."""
    depth: int = 0
    listing: str = ""
    """The key of the listed URL whose budget pays for this one; for a category page, its directory's."""
    own: bool = True
    """Whether it was reached without leaving that listing's site."""
    priority: float = 0
    sequence: int = 0
    """An origin's URLs are fetched in ascending order of priority, then sequence."""
    outcome: Outcome = Outcome.QUEUED
    reason: str = ""
    """For people only: decide by `status` and `code`."""
    target: str = ""
    """Where it redirects to or, for a stored page that only forwards to another site, where that is."""
    hops: int = 0
    attempts: int = 0
    due: float = 0.0
    """When to visit it again, in seconds since 1970; 0 for never, or while it is in the queue."""
    interval: float = 0.0
    history: tuple[float, ...] = ()
    """What the schedule knows of how often it changes."""
    revisit: bool = False
    """It is in the queue again, and keeps its outcome until the visit gives another."""
    etag: str = ""
    last_modified: str = ""
    topic_changed: bool = False
    """A listed page now has next to nothing in common with what it said before."""
    status: int = 0
    """The HTTP status that the last visit ended with; 0 for none."""
    code: Code = Code.NONE
    category: str = ""
    """This and the rest are for category pages, to tell an endless directory from a large one."""
    barren: int = 0
    dull_pages: int = 0
    listings_above: str = ""
    boost: float = 0.0
    """The highest priority that the link policy has given a link to it."""
    is_guess: bool = False
    """It was made from a bare domain, which may answer at another scheme or with `www.`."""
    is_focused: bool = False
    """Only a focused crawl has led to it. It inherits no label, and other crawls do not follow its links."""
    fingerprint: str = ""
    """Of the response that the stored page was made from. It is written last, so the page and its links are whole."""

    @property
    def is_pending(self) -> bool:
        return self.revisit or self.outcome == Outcome.QUEUED

    @property
    def has_moved_for_good(self) -> bool:
        return self.status in (301, 308) and not self.code


class StoredRequest(Row, frozen=True):
    """A request that a spider has made. Once it is done, its key stays until the job ends, to filter duplicates."""

    TABLE = "requests"
    INDEXES = (("job", "is_pending", "origin", "priority", "sequence"),)

    job: str
    url: str
    origin: str
    priority: float
    sequence: int
    reach: int
    """How private an address it may go to; negative for a start request, which may go to its own."""
    depth: int = 0
    found_on: str = ""
    data: bytes = b""
    """The request as MessagePack, while it is pending."""
    is_durable: bool = True
    """False where it could not be serialized, and lives only in the crawl's memory."""
    is_pending: bool = True


class SavedCookies(Row, frozen=True):
    """Cookies that a spider's request gave or got, kept until its job ends."""

    TABLE = "cookies"
    INDEXES = (("job", "sequence"),)

    job: str
    sequence: int
    data: bytes


class ShardMessage(Row, frozen=True):
    """A message from one shard of a crawl to another, until it has been acted on."""

    TABLE = "messages"
    INDEXES = (("to", "sequence"), ("listing",))

    to: int
    sequence: int
    listing: str
    """The listing whose budget it carries part of, if any."""
    body: bytes


class Departure(Row, frozen=True):
    """A stored page that now redirects, until it is known where that ends."""

    TABLE = "departures"

    was: str = ""
    """Set where the address redirected before too: to where."""
    back_to: str = ""
    """Set instead where that address used to redirect here, and now has its page again."""


class CategoryLinks(Row, frozen=True):
    """Hashes of the addresses that a category page led to in the last generation that read it."""

    TABLE = "category_links"

    directory: str
    listings: tuple[int, ...]
    subcategories: tuple[int, ...]


class Held(Row, frozen=True):
    """A page or category page whose latest reading was too drastic to believe at one look. What is stored stays."""

    TABLE = "held"

    url: str
    reason: str
    run: int
    """The last run that saw it so."""
    since: str
    directory: str = ""
    """Empty unless it is a category page."""
    seen: tuple[int, ...] = ()
    """Hashes of what the reading had, for a later one to agree with."""
    looks: int = 1
    accepted: bool = False


class CategoryResponse(Row, frozen=True):
    """A category page as last served, to read again when its server says that it has not changed."""

    TABLE = "category_responses"

    headers: tuple[tuple[str, str], ...]
    body: bytes


RunResult = Literal["ok", "failed", "error", "interrupted", "running", "killed", "unknown"]


class Run(Row, frozen=True):
    TABLE = "runs"

    number: int
    command: str
    started: str
    lease: str = ""
    """The token of its lease, which tells a run that goes on from one that was killed."""
    result: RunResult = "unknown"
    reason: str = ""
    duration: float = 0.0
    fetched: int = 0
    unchanged: int = 0
    failed: int = 0
    deferred: int = 0
    held: int = 0
    state: str = ""
    """That of the corpus when it ended."""
    logged_at: float = 0.0
    """When the log of versions had all its changes and no later ones; 0 if it never did."""


EventKind = Literal["added", "edited", "moved", "removed", "flagged", "held"]


class Event(Row, frozen=True):
    """A change that a run made to a page or a listing. Keys begin with the run's number."""

    TABLE = "changes"
    INDEXES = (("at",),)

    run: int
    at: str
    kind: EventKind
    subject: str
    url: str
    detail: str
    listed: bool


class Backoff(Row, frozen=True):
    """A host that is not to be asked for anything yet."""

    TABLE = "backoffs"

    until: float
    backoffs: int = 0
    reason: str = ""


class Outage(Row, frozen=True):
    """An origin that has been failing since it last answered."""

    TABLE = "outages"

    since: float
    strikes: int
    reason: str
    until: float = 0.0


class RulesFile(Row, frozen=True):
    """An origin's robots.txt or tdmrep.json, by URL; empty where it has none."""

    TABLE = "rules"
    INDEXES = (("origin",), ("is_new",))

    origin: str
    text: str
    fetched_at: float
    is_new: bool = False
    """It has changed, and the pages already stored have not been held to it yet."""


class Blocked(Row, frozen=True):
    """A host, with its subdomains, that is on the block list."""

    TABLE = "blocked"


class Page(Row, frozen=True):
    TABLE = "pages"

    url: str
    site: str
    title: str
    text: str
    """All visible text. Images' places and `boilerplate` are offsets into it."""
    language: str
    fetched_at: str
    images: tuple[Image, ...] = ()
    boilerplate: tuple[Range, ...] = ()
    quality: Quality = Quality()
    headline: str = ""
    description: str = ""
    author: str = ""
    published: str = ""
    license: str = ""
    canonical_url: str = ""

    @property
    def main_text(self) -> str:
        return without(self.text, self.boilerplate)

    @property
    def fields(self) -> dict[Field, str]:
        """Those that have a value."""
        return {name: value for name in FIELDS if (value := getattr(self, name))}


class Digest(Row, frozen=True):
    """A hash of a page's title and main text, kept apart so that duplicates are found without reading any text."""

    TABLE = "digests"
    INDEXES = (("digest",), ("site",))

    digest: str
    site: str
    junk: str = ""
    """Why the page is of no use, such as `parked`; empty for a sound one."""
    sketch: bytes = b""
    """A MinHash of its main text, to find near-duplicates by."""


class Signature(Row, frozen=True):
    """What a search looks at to choose the pages to read, and their order."""

    TABLE = "signatures"

    title: str
    """Folded, and cut short."""
    size: int
    bits: bytes
    """A Bloom filter, of `size` bytes, of the n-grams in the title and all visible text."""


class Duplicate(Row, frozen=True):
    """A page that says the same, or nearly, as a better one."""

    TABLE = "duplicates"
    INDEXES = (("original",),)

    original: str
    exact: bool


class RawResponse(Row, frozen=True):
    TABLE = "responses"

    status: int
    headers: tuple[tuple[str, str], ...]
    body: bytes
    """Made by `bodies.pack`, as is the next."""
    rendered: bytes = b""
    """The document after its scripts had run, in UTF-8; empty where no browser was used."""


class PageVector(Row, frozen=True):
    TABLE = "vectors"

    site: str
    terms: tuple[str, ...]
    counts: tuple[int, ...]
    weights: tuple[float, ...]


class PackedLink(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A link without its field names, and without its key where that equals the URL: half the size."""

    url: str
    key: str
    kind: Literal["anchor", "frame", "refresh"]
    image_only: bool
    nofollow: bool

    @classmethod
    def of(cls, link: Link) -> "PackedLink":
        return cls(link.url, "" if link.key == link.url else link.key, link.kind, link.image_only, link.nofollow)

    def unpack(self) -> Link:
        return Link(self.url, self.key or self.url, self.kind, self.image_only, self.nofollow)


class PageLinks(Row, frozen=True):
    TABLE = "links"

    links: tuple[PackedLink, ...]


class Prediction(Row, frozen=True):
    TABLE = "predictions"

    predicted: tuple[Guess, ...]
    model: str
    provisional: bool


class Version(Row, frozen=True):
    """When a page's export record last changed. It outlasts the page, to tell of its removal."""

    TABLE = "versions"

    url: str = ""
    selections: tuple[str, ...] = ()
    """The fingerprints of the filters that it has been seen to pass, now or earlier."""
    aspects: tuple[tuple[str, str, float], ...] = ()
    """The name, hash and time of change of the record, and of what only some exports have."""


class PageTerms(Row, frozen=True):
    """A page in the search index: its terms, and after them its Japanese compounds."""

    TABLE = "page_terms"
    WORDS = "terms"

    site: str
    length: int
    """In words, compounds not counted."""
    terms: tuple[str, ...]
    counts: tuple[int, ...]
    alone: tuple[int, ...]
    """How often each is not part of a longer compound."""


class Indexed(Row, frozen=True):
    """Which text of a page the search index has."""

    TABLE = "indexed_pages"
    INDEXES = (("lot",),)

    digest: str
    length: int
    lot: int
    """A hash of the key, to draw samples by."""


class TermCount(Row, frozen=True):
    TABLE = "term_counts"

    pages: int


class RemoteCount(Row, frozen=True):
    """What a remote source of hit counts answered to one query."""

    TABLE = "remote_counts"

    hits: int
    fetched_at: float


class StandingsPart(Row, frozen=True):
    """Part of the summary of all pages' labels that the web app starts from. It can be made again."""

    TABLE = "standings"

    total: int
    data: bytes


class Chunk(Row, frozen=True):
    """Part of a saved model, small enough for one MongoDB document."""

    TABLE = "chunks"
    INDEXES = (("model", "name", "number"),)

    model: str
    name: str
    number: int
    data: bytes


PAGE_TABLES: tuple[type[Row], ...] = (RawResponse, PageVector, PageLinks, Prediction, Signature, Digest, Page)
SEARCH_TABLES: tuple[type[Row], ...] = (PageTerms, Indexed, TermCount)
TABLES: tuple[type[Row], ...] = (
    Note,
    Directory,
    Listing,
    ListingSource,
    SiteList,
    ListEntry,
    Category,
    Duplicate,
    Review,
    SuspendedReview,
    Inheritance,
    UrlRecord,
    StoredRequest,
    SavedCookies,
    ShardMessage,
    Departure,
    CategoryLinks,
    Held,
    CategoryResponse,
    Run,
    Event,
    Version,
    Backoff,
    Outage,
    RulesFile,
    Blocked,
    *SEARCH_TABLES,
    RemoteCount,
    StandingsPart,
    Chunk,
    *PAGE_TABLES,
)
