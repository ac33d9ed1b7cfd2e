"""The rows that hold one page."""

import hashlib
import zlib
from collections.abc import Collection, Iterable

from pipelines.records import LabelledPage
from pipelines.sites import site_of
from pipelines.stores.contract import Delete, Row
from pipelines.stores.tables import (
    PAGE_TABLES,
    Digest,
    Duplicate,
    Inheritance,
    PackedLink,
    Page,
    PageLinks,
    PageVector,
    Prediction,
    RawResponse,
)


def page_rows(page: LabelledPage, site: str | None = None) -> list[Row]:
    key, content, vector, site = page.key, page.content, page.vector, site or site_of(page.url)
    text = content.text
    return [
        RawResponse(
            key,
            page.status,
            page.headers,
            zlib.compress(page.body, 1),
            page.rendered and zlib.compress(page.rendered, 1),
        ),
        PageVector(key, site, vector.terms, vector.counts, vector.weights),
        PageLinks(key, tuple(map(PackedLink.of, content.links))),
        Prediction(key, page.predicted, page.model, provisional=True),
        Digest(key, text_digest(content.title, text), site, page.junk, page.sketch),
        Page(key, page.url, site, content.title, text, content.language, page.fetched_at, content.images),
    ]


def in_writing_order(rows: Iterable[Row]) -> list[Row]:
    """Table by table, for bulk writes, and with `Page` last, so that a page exists only once it is whole."""
    return sorted(rows, key=lambda row: PAGE_TABLES.index(type(row)))


def deletions(keys: Collection[str]) -> list[Delete]:
    """With `Page` first, so that a page that is half deleted does not exist."""
    tables: tuple[type[Row], ...] = (*reversed(PAGE_TABLES), Inheritance, Duplicate)
    return [*(Delete(table, {"key": keys}) for table in tables), Delete(Duplicate, {"original": keys})]


def text_digest(title: str, text: str) -> str:
    """Equal for pages that say the same; empty for a page with no text."""
    return hashlib.blake2b(f"{title}\n{text}".encode(), digest_size=12).hexdigest() if text.strip() else ""
