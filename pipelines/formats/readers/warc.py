"""Pages and redirects from WARC and ARC files."""

import zlib
from collections.abc import Iterator
from typing import IO, Any

from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed
from warcio.statusandheaders import StatusAndHeadersParserException

from classifiers.errors import ShiwakeError
from pipelines.formats.incoming import IncomingPage, IncomingRedirect, Passed, Problem
from pipelines.formats.page_lines import MOST_PAGE_BYTES, moment_of
from pipelines.urls import resolve

_PAGE_TYPES = ("text/html", "application/xhtml+xml", "text/plain")
_REDIRECTS = ("301", "302", "303", "307", "308")
# Cookies are private, and the rest describe the body as it was sent, not as it is kept.
_DROPPED = ("set-cookie", "set-cookie2", "content-encoding", "transfer-encoding", "content-length")

Record = IncomingPage | IncomingRedirect | Passed | Problem


def read_warc(file: IO[bytes], name: str) -> Iterator[Record]:
    number = 0
    try:
        for number, record in enumerate(ArchiveIterator(_Loud(file, name), arc2warc=True), 1):
            where = f"{name}, record {number}"
            try:
                result = _read(record, where)
            except (ValueError, zlib.error) as error:
                result = Problem(where, str(error))
            while record.raw_stream.read(2**16):
                pass
            yield Problem(where, "the file ends inside it") if getattr(record.raw_stream, "limit", 0) else result
    # warcio raises AttributeError for a record that lacks a header which it needs.
    except (ArchiveLoadFailed, StatusAndHeadersParserException, AttributeError):
        raise ShiwakeError(f"{name}, record {number + 1}: not a WARC or ARC record; the rest was not read") from None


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
    about, http = record.rec_headers, record.http_headers
    url = resolve((about.get_header("WARC-Target-URI") or "").strip("<>"))
    if record.rec_type not in ("response", "resource") or not url:
        return Passed("other record")
    if http and http.get_statuscode() in _REDIRECTS and (target := resolve(http.get_header("Location") or "", url)):
        return IncomingRedirect(url, target)
    if http and http.get_statuscode() not in ("200", "203"):
        return Passed("unsuccessful response")
    headers = http.headers if http else [("Content-Type", record.content_type or "")]
    kind = (http.get_header("Content-Type") if http else record.content_type) or ""
    if kind.partition(";")[0].strip().lower() not in _PAGE_TYPES or url.endswith("/robots.txt"):
        return Passed("other record")
    coding = ((http and http.get_header("Content-Encoding")) or "").strip().lower()
    if coding in ("br", "zstd", "x-gzip", "compress"):
        # warcio would hand most of these on undecoded, and inflates Brotli without a bound.
        return Passed(f"{coding}-compressed response")
    if len(body := record.content_stream().read(MOST_PAGE_BYTES + 1)) > MOST_PAGE_BYTES:
        return Passed("oversized page")
    kept = tuple((name, value) for name, value in headers if name.lower() not in _DROPPED)
    fetched_at = moment_of(about.get_header("WARC-Date"), "WARC-Date")
    return IncomingPage(where, url, kept, body, fetched_at=fetched_at, is_capture=True)
