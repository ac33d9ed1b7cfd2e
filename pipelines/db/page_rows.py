"""The rows that hold one page."""

import hashlib
from collections.abc import Collection, Iterable, Mapping

from pipelines.db import bodies
from pipelines.db.contract import Change, Delete, R, Row, Update
from pipelines.db.tables import (
    PAGE_TABLES,
    Code,
    Digest,
    Duplicate,
    Held,
    Inheritance,
    Outcome,
    PackedLink,
    Page,
    PageLinks,
    PageVector,
    Prediction,
    RawResponse,
    Signature,
    UrlRecord,
)
from pipelines.net.sites import site_of
from pipelines.records import LabelledPage
from pipelines.signatures.signed import Signed, checksum_of
from pipelines.text.content import Content, Quality
from pipelines.text.fields.dates import date_in

_NO_VALIDATORS = {"etag": "", "last_modified": "", "fingerprint": ""}
_SPACES = bytes.maketrans(b"\t\n\v\f\r", b" " * 5)


def page_rows(page: LabelledPage, site: str | None = None) -> list[Row]:
    key, content, vector, site = page.key, page.content, page.vector, site or site_of(page.url)
    return [
        RawResponse(
            key,
            page.status,
            page.headers,
            bodies.pack(page.body),
            page.rendered and bodies.pack(page.rendered),
        ),
        PageVector(key, site, vector.terms, vector.counts, vector.weights),
        PageLinks(key, tuple(map(PackedLink.of, content.links))),
        Prediction(key, page.predicted, page.model, provisional=True),
        *text_rows(key, page.url, site, page.fetched_at, content, page.junk, page.sketch, page.quality, page.signed),
    ]


def text_rows(
    key: str,
    url: str,
    site: str,
    fetched_at: str,
    content: Content,
    junk: str,
    sketch: bytes,
    quality: Quality,
    signed: Signed,
) -> tuple[Signature, Digest, Page]:
    fields: dict[str, str] = {str(name): value for name, value in content.fields.items()}
    # A user's pipeline that masks digits leaves no date.
    fields["published"] = date_in(fields.get("published", ""))
    text, boilerplate = content.text, content.boilerplate
    page = Page(
        key,
        url,
        site,
        content.title,
        text,
        content.language,
        fetched_at,
        content.images,
        boilerplate,
        quality,
        **fields,
    )
    return signature_of(page, signed), Digest(key, text_digest(page.title, page.main_text), site, junk, sketch), page


def signature_of(page: Page, made: Signed | None = None) -> Signature:
    """The one that a worker has made, unless a user's pipeline has changed the text since."""
    if not made or made.checksum != checksum_of(page.title, page.text):
        from pipelines.signatures.bloom import signed

        made = signed(page.title, page.text)
    return Signature(page.key, made.title, len(made.bits), made.bits)


def are_same(one: RawResponse, other: RawResponse) -> bool:
    """However each was compressed."""
    pairs = (one.body, other.body), (one.rendered, other.rendered)
    return (one.status, one.headers) == (other.status, other.headers) and all(
        first == second or (first and second and bodies.unpack(first) == bodies.unpack(second))
        for first, second in pairs
    )


def row_of(rows: Iterable[Row], table: type[R]) -> R:
    return next(row for row in rows if isinstance(row, table))


def in_writing_order(rows: Iterable[Row]) -> list[Row]:
    """Table by table, for bulk writes, and with `Page` last, so that a page exists only once it is whole."""
    return sorted(rows, key=lambda row: PAGE_TABLES.index(type(row)))


def validator_resets(keys: Collection[str]) -> list[Update]:
    """To write before pages are replaced, so that one left half written is never taken for unchanged."""
    return [Update(UrlRecord, {"key": keys}, _NO_VALIDATORS)] if keys else []


def deletions(keys: Collection[str]) -> list[Delete]:
    """With `Page` first, so that a page that is half deleted does not exist."""
    tables: tuple[type[Row], ...] = (*reversed(PAGE_TABLES), Inheritance, Duplicate, Held)
    return [*(Delete(table, {"key": keys}) for table in tables), Delete(Duplicate, {"original": keys})]


def removals(reasons: Mapping[str, str]) -> list[Change]:
    """Drop stored pages, by key, and record why."""
    ended = {"outcome": Outcome.DROPPED, "code": Code.NONE, **_NO_VALIDATORS}
    updates = [Update(UrlRecord, {"key": key}, {**ended, "reason": reason}) for key, reason in reasons.items()]
    return [*updates, *deletions(list(reasons))] if reasons else []


def text_digest(title: str, text: str) -> str:
    """Equal for pages that say the same, however it is spaced; empty for a page with no text."""
    words = text.encode().translate(_SPACES).strip()
    while b"  " in words:
        words = words.replace(b"  ", b" ")
    return hashlib.blake2b(b"%b\n%b" % (title.encode(), words), digest_size=12).hexdigest() if text.strip() else ""
