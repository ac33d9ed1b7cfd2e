"""The captures of an import's archives. They wait on disk, since a revisit or a robots.txt may be in any file."""

import base64
import hashlib
import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import msgspec

from classifiers.errors import ShiwakeError
from crawler.fetching.compression import inflate
from crawler.fetching.failures import BrokenReply
from crawler.politeness.robots import MOST_BYTES
from crawler.politeness.site_rules import rules_text
from pipelines.db import bodies
from pipelines.db.contract import Store
from pipelines.db.tables import Page, RawResponse
from pipelines.formats.incoming import IncomingPage, Problem, Skipped, is_truncated
from pipelines.formats.page_lines import MOST_PAGE_BYTES
from pipelines.formats.readers.warc import Capture, Revisit, is_rules_file, is_wanted
from pipelines.net.rsl import Licence
from pipelines.net.urls import url_key

_SCHEMA = """
    create table captures (key, date, whole, id, digest, page);
    create index by_key on captures (key, date);
    create index by_id on captures (id);
    create index by_digest on captures (digest);
    create table revisits (key, date, revisit);
"""
_FIRST_ELEMENT = re.compile(r"<(?:\w+:)?(\w+)[\s>]")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)


class Captures:
    """A temporary store of archived responses, which resolves revisits and gives them back by date."""

    def __init__(self, store: Store) -> None:
        self._store, self._db = store, sqlite3.connect("")
        self._db.executescript(_SCHEMA)
        self.licences: set[str] = set()
        """The keys of the captures that are RSL licences."""

    def add(self, record: Capture | Revisit) -> Skipped | Problem | None:
        """Gives the reason why it is of no use, if it is."""
        page = record.page
        if isinstance(record, Revisit):
            row = url_key(page.url), page.fetched_at, msgspec.msgpack.encode(record)
            with _on_disk():
                self._db.execute("insert into revisits values (?, ?, ?)", row)
            return None
        if "compress" in record.codings or "x-compress" in record.codings:
            return Skipped("LZW-compressed response")
        try:
            body = _inflated(page.body, record.codings)
        except BrokenReply as error:
            if not is_wanted(page):
                return Skipped("other record")
            return Skipped("truncated capture") if is_truncated(page.headers) else Problem(page.where, str(error))
        if not is_wanted(page) and not licence_text(body):
            return Skipped("other record")
        if len(body) > MOST_PAGE_BYTES:
            return Skipped("oversized page")
        if not page.content_type and not is_rules_file(page.url) and not _is_markup(body):
            return Skipped("other record")
        self._put(replace(page, body=body), record.record_id, record.digest)
        return None

    def resolve_revisits(self) -> Iterator[Skipped]:
        """Make a capture of each revisit whose original is in this import or in the store."""
        for (packed,) in self._db.execute("select revisit from revisits order by date"):
            revisit = msgspec.msgpack.decode(packed, type=Revisit)
            if original := self._archived(revisit) or self._stored(revisit):
                renewed = {name.lower() for name, _ in revisit.page.headers}
                kept = (pair for pair in original.headers if pair[0].lower() not in renewed)
                self._put(replace(revisit.page, headers=(*kept, *revisit.page.headers), body=original.body), "", "")
            else:
                yield Skipped("revisit without its original")

    def urls(self) -> list[str]:
        """Without the licences."""
        keys = self._db.execute("select key from captures group by key order by min(rowid)")
        return [key for (key,) in keys if key not in self.licences]

    def of(self, key: str) -> Iterator[IncomingPage]:
        """The best first: whole before truncated, and then the latest."""
        return self._select("key = ? order by whole desc, date desc", key)

    def oldest_first(self) -> Iterator[IncomingPage]:
        return self._select("1 order by date, rowid")

    def close(self) -> None:
        self._db.close()

    def _put(self, page: IncomingPage, record_id: str, digest: str) -> None:
        packed, whole = bodies.pack(msgspec.msgpack.encode(page)), not is_truncated(page.headers)
        row = url_key(page.url), page.fetched_at or "", whole, record_id or None, digest or None, packed
        if licence_text(page.body):
            self.licences.add(url_key(page.url))
        with _on_disk():
            self._db.execute("insert into captures values (?, ?, ?, ?, ?, ?)", row)

    def _select(self, clauses: str, *values: str) -> Iterator[IncomingPage]:
        with _on_disk():
            # Numbers first, so that no body passes through a sort.
            for (number,) in self._db.execute(f"select rowid from captures where {clauses}", values):
                (packed,) = self._db.execute("select page from captures where rowid = ?", [number]).fetchone()
                yield msgspec.msgpack.decode(bodies.unpack(packed), type=IncomingPage)

    def _archived(self, revisit: Revisit) -> IncomingPage | None:
        key = url_key(revisit.url)
        ways = [
            ("id = ?", revisit.record_id),
            ("digest = ?", revisit.digest),
            ("key = ? and date = ?", key, revisit.date),
        ]
        if revisit.record_id or revisit.digest or revisit.date:
            return next((page for clauses, *values in ways for page in self._select(clauses, *values)), None)
        earlier = self._select("key = ? and date <= ? order by date desc", key, revisit.page.fetched_at or "")
        return next((page for page in earlier if _etag(revisit.page) in ("", _etag(page))), None)

    def _stored(self, revisit: Revisit) -> IncomingPage | None:
        key = url_key(revisit.url)
        if not (page := self._store.one(Page, key)) or not (response := self._store.one(RawResponse, key)):
            return None
        body = bodies.unpack(response.body)
        # An earlier revisit may have moved the stored page's date on.
        is_between = key == url_key(revisit.page.url) and "" < revisit.date < page.fetched_at
        stored = IncomingPage("", page.url, response.headers, body)
        has_etag = "" != _etag(revisit.page) == _etag(stored)
        return (
            stored
            if revisit.date == page.fetched_at or is_between or has_etag or _has_digest(body, revisit.digest)
            else None
        )


def licence_text(body: bytes) -> str:
    """Empty unless it is an RSL licence or a feed with one, whatever type it was served as."""
    first = _FIRST_ELEMENT.search(_COMMENT.sub("", rules_text(body[:4096])))
    if not first or first[1] not in ("rsl", "rss", "feed", "RDF"):
        return ""
    return text if Licence(text := rules_text(body[:MOST_BYTES])).is_valid else ""


def _etag(page: IncomingPage) -> str:
    return next((value for name, value in page.headers if name.lower() == "etag"), "")


def _inflated(sent: bytes, codings: Sequence[str]) -> bytes:
    """A browser's archive holds the decoded body under the headers that came with the encoded one."""
    try:
        return inflate(sent, codings, MOST_PAGE_BYTES) or (sent if _is_text(sent) else b"")
    except BrokenReply:
        if _is_text(sent):
            return sent
        raise


def _is_text(body: bytes) -> bool:
    start = body[:1024]
    return min(start.translate(None, b"\t\n\r\x0c\x1b"), default=0) >= 32 and (_is_markup(start) or len(start) > 100)


def _is_markup(body: bytes) -> bool:
    return body[:1024].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")


def _has_digest(body: bytes, labelled: str) -> bool:
    name, _, value = labelled.lower().replace("-", "").partition(":")
    if name not in ("md5", "sha1", "sha256", "sha512"):
        return False
    digest = hashlib.new(name, body).digest()
    return value.rstrip("=") in (digest.hex(), base64.b32encode(digest).decode().lower().rstrip("="))


@contextmanager
def _on_disk() -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise ShiwakeError(f"cannot keep the captures in a temporary file: {error}; set TMPDIR") from None
