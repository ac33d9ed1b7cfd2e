"""What WARC and ARC files hold of pages, redirects and sites' rules."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from io import BytesIO
from typing import IO, Any

from warcio.archiveiterator import ArchiveIterator
from warcio.bufferedreaders import ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed
from warcio.statusandheaders import StatusAndHeadersParserException

from classifiers.errors import ShiwakeError
from pipelines.formats.incoming import TRUNCATED, IncomingPage, IncomingRedirect, Problem, Skipped
from pipelines.formats.page_lines import MOST_PAGE_BYTES, moment_of
from pipelines.net.rules_paths import RULES_PATHS
from pipelines.net.urls import resolve, split

_RULES_NAMES = tuple(path.rpartition("/")[2] for path in RULES_PATHS)
_PAGE_TYPES = ("text/html", "application/xhtml+xml", "text/plain")
_REDIRECTS = ("301", "302", "303", "307", "308")
_NOT_MODIFIED = "server-not-modified"
# The standard forbids interpreting a revisit of any other profile.
_PROFILES = ("identical-payload-digest", _NOT_MODIFIED)
# Cookies are private, and the rest describe the body as it was sent, not as it is kept.
_DROPPED = ("set-cookie", "set-cookie2", "content-encoding", "transfer-encoding", "content-length")


@dataclass(frozen=True, slots=True)
class Capture:
    """One archived response."""

    page: IncomingPage
    """Its body is still compressed with the `codings`."""
    codings: tuple[str, ...]
    record_id: str
    digest: str


@dataclass(frozen=True, slots=True)
class Revisit:
    """A visit that found the same body as an earlier capture, of which it may give any of these marks."""

    page: IncomingPage
    record_id: str
    digest: str
    url: str
    date: str


Record = Capture | Revisit | IncomingRedirect | Skipped | Problem


def read_warc(file: IO[bytes], name: str) -> Iterator[Record]:
    number = 0
    try:
        for number, record in enumerate(ArchiveIterator(_Loud(file, name), arc2warc=True), 1):
            where = f"{name}, record {number}"
            try:
                result = _read(record, where)
            except ValueError as error:
                result = Problem(where, str(error))
            while record.raw_stream.read(2**16):
                pass
            yield Problem(where, "the file ends inside it") if getattr(record.raw_stream, "limit", 0) else result
    # warcio raises AttributeError for a record that lacks a header which it needs.
    except (ArchiveLoadFailed, StatusAndHeadersParserException, AttributeError):
        raise ShiwakeError(f"{name}, record {number + 1}: not a WARC or ARC record; the rest was not read") from None


def is_rules_file(url: str) -> bool:
    return split(url).path in RULES_PATHS and not split(url).query


def is_wanted(page: IncomingPage) -> bool:
    """By its type or its name. Only its body tells an RSL licence from other XML."""
    kind = page.content_type.partition(";")[0].strip().lower()
    return kind in ("", *_PAGE_TYPES) or page.url.endswith(_RULES_NAMES)


class _Loud:
    """warcio takes a gzip stream that is cut short for one that has ended."""

    def __init__(self, file: Any, name: str) -> None:
        self._file, self._name = file, name

    def read(self, size: int = -1) -> bytes:
        try:
            return bytes(self._file.read1(size))
        except EOFError as error:
            raise ShiwakeError(f"cannot read {self._name}: {error}") from None


def _read(record: Any, where: str) -> Record:
    def about(name: str) -> str:
        return str(record.rec_headers.get_header(f"WARC-{name}") or "").strip("<> ")

    http, url, is_revisit = record.http_headers, resolve(about("Target-URI")), record.rec_type == "revisit"
    if not url or not (
        about("Profile").endswith(_PROFILES) if is_revisit else record.rec_type in ("response", "resource")
    ):
        return Skipped("other record")
    status = http.get_statuscode() if http else "200"
    if status in _REDIRECTS and (target := resolve(http.get_header("Location") or "", url)):
        return IncomingRedirect(url, target)
    if status not in ("200", "203") and not (is_revisit and status == "304"):
        return Skipped("unsuccessful response")
    headers = http.headers if http else [] if is_revisit else [("Content-Type", record.content_type or "")]
    kept = tuple((name, value) for name, value in headers if name.lower() not in _DROPPED)
    page = IncomingPage(where, url, kept, b"", fetched_at=moment_of(about("Date"), "WARC-Date"), is_capture=True)
    may_be_licence = "xml" in page.content_type.lower() or split(url).path.endswith((".xml", ".rsl"))
    if not (may_be_licence or is_wanted(page)):
        return Skipped("other record")
    if is_revisit:
        date = moment_of(about("Refers-To-Date"), "WARC-Refers-To-Date") or ""
        earlier = resolve(about("Refers-To-Target-URI")) or url
        # For a 304, Heritrix gives the digest of the empty reply, and the ETag in a field of its own.
        digest = "" if about("Profile").endswith(_NOT_MODIFIED) else about("Payload-Digest")
        page = replace(page, headers=(("ETag", about("Etag")),)) if about("Etag") and not kept else page
        return Revisit(page, about("Refers-To"), digest, earlier, date)

    body = record.raw_stream.read(2 * MOST_PAGE_BYTES)
    if record.raw_stream.read(1):
        return Skipped("oversized page")
    codings = [*_values(headers, "content-encoding"), *_values(headers, "transfer-encoding")]
    lengths = [int(each) for each in _values(headers, "content-length") if each.isdecimal()]
    # Not every archiver says that it stopped early. Later segments are not joined on.
    is_short = "chunked" not in codings and len(body) < min(lengths, default=0)
    if reason := about("Truncated") or ("unspecified" if is_short or about("Segment-Number") else ""):
        kept = (*kept, (TRUNCATED, reason))
    if "chunked" in codings:
        body = ChunkedDataReader(BytesIO(body)).read()
    return Capture(replace(page, headers=kept, body=body), tuple(codings), about("Record-ID"), about("Payload-Digest"))


def _values(headers: list[tuple[str, str]], wanted: str) -> list[str]:
    return [each.strip().lower() for name, value in headers if name.lower() == wanted for each in value.split(",")]
