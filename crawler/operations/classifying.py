"""Labelling URLs and files that a person names."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import IO

from scrapy.settings import Settings

from classifiers.errors import ShiwakeError
from crawler.importing.captures import Captures
from crawler.importing.formats import PAGE_READERS
from crawler.operations.single_pages import fetched
from crawler.taxonomy.directories import start_reach, start_url
from pipelines.corpus.lookup import page_at
from pipelines.db.contract import Store
from pipelines.db.tables import Page
from pipelines.formats.compression import split_compression
from pipelines.formats.incoming import IncomingPage, Problem
from pipelines.formats.page_lines import MOST_PAGE_BYTES, read_page_lines
from pipelines.formats.readers.detection import format_of, open_detected
from pipelines.formats.readers.parquet import read_parquet
from pipelines.formats.readers.warc import Capture, Revisit, is_rules_file
from pipelines.labeller import NOWHERE
from pipelines.options import Options

Found = tuple[Store, Page] | IncomingPage | ShiwakeError


def pages_named(
    settings: Settings,
    store: Store,
    options: Options,
    names: Sequence[str],
    depth: int = 0,
    *,
    fresh: bool = False,
    several: bool = False,
) -> Iterator[tuple[str, Found]]:
    """A URL that the store holds is not fetched, unless `fresh`. One bad name does not stop the others.

    With `several`, a file of pages gives each of them, by its URL.
    """
    found: dict[str, Found] = {}
    to_fetch = {}
    for name in names:
        try:
            if "://" not in name:
                continue
            if isinstance(page := page_at(store, start_url(name)), Page) and not fresh:
                found[name] = store, page
            else:
                to_fetch[start_url(name)] = start_reach(start_url(name), options.contact)
        except ShiwakeError as error:
            found[name] = error
    with ExitStack() as stack:
        scratch = stack.enter_context(fetched(settings, store, options, to_fetch, depth)) if to_fetch else store
        for name in names:
            if "://" not in name:
                yield from _pages_in(name, store, several)
                continue
            if name not in found:
                page = page_at(scratch, start_url(name))
                found[name] = (scratch, page) if isinstance(page, Page) else ShiwakeError(f"cannot read {name}: {page}")
            yield name, found[name]


def _pages_in(name: str, store: Store, several: bool) -> Iterator[tuple[str, Found]]:
    try:
        with open_detected(name, None, _kind_of if several else lambda *_: "page") as (kind, file):
            if kind == "page":
                yield name, _one_page(file, name)
                return
            is_empty = True
            read_rows = {"jsonl": read_page_lines, "parquet": read_parquet}.get(kind)
            for each in read_rows(file, name, NOWHERE) if read_rows else _archived(file, name, kind, store):
                is_empty = False
                if isinstance(each, Problem):
                    yield name, ShiwakeError(str(each))
                elif isinstance(each, IncomingPage):
                    yield each.where if each.url == NOWHERE else each.url, each
            if is_empty:
                raise ShiwakeError(f"{name} holds no pages")
    except ShiwakeError as error:
        yield name, error


def _kind_of(name: str, head: bytes) -> str:
    """Any text is a page, unless its name or its first line says that it holds many."""
    ending = _ending(name)
    if ending in (".csv", ".tsv", ".opml", ".u8", ".rdf"):
        raise ShiwakeError(f"{name} is a list and not a page; name its URLs, or import it and crawl")
    kind = ""
    with suppress(ShiwakeError):
        kind = format_of(name, head)
    is_lines = ending in (".jsonl", ".ndjson", ".json") or re.match(rb'(\xef\xbb\xbf)?\s*\{\s*"', head)
    return kind if kind in PAGE_READERS and (kind != "jsonl" or is_lines) else "page"


def _archived(file: IO[bytes], name: str, kind: str, store: Store) -> Iterator[IncomingPage | Problem]:
    with closing(Captures(store)) as captures:
        for record in PAGE_READERS[kind](file, name):
            if isinstance(fault := captures.add(record) if isinstance(record, Capture | Revisit) else record, Problem):
                yield fault
        list(captures.resolve_revisits())
        yield from (next(captures.of(key)) for key in captures.urls() if not is_rules_file(key))


def _ending(name: str) -> str:
    return Path(split_compression(name.lower())[0]).suffix


def _one_page(file: IO[bytes], name: str) -> IncomingPage:
    body = file.read(MOST_PAGE_BYTES + 1)
    if len(body) > MOST_PAGE_BYTES:
        raise ShiwakeError(f"{name} is larger than {MOST_PAGE_BYTES // 2**20} MiB")
    is_utf16 = body.startswith((b"\xff\xfe", b"\xfe\xff"))
    if body.startswith(b"%PDF") or (b"\0" in body[:1024] and not is_utf16):
        raise ShiwakeError(f"{name} is not HTML or plain text")
    is_text = _ending(name) in (".txt", ".text", ".md")
    return IncomingPage(name, NOWHERE, (("Content-Type", "text/plain" if is_text else "text/html"),), body)
