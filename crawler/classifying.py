"""Labelling URLs and files that a person names."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from scrapy.settings import Settings

from classifiers.errors import ShiwakeError
from crawler.frontier.directories import start_reach, start_url
from crawler.single_pages import fetched, page_at
from pipelines.formats.incoming import IncomingPage, open_input
from pipelines.formats.page_lines import MOST_PAGE_BYTES
from pipelines.labeller import NOWHERE
from pipelines.options import Options
from pipelines.stores.contract import Store
from pipelines.stores.tables import Page

Found = tuple[Store, Page] | IncomingPage | ShiwakeError


def pages_named(
    settings: Settings, store: Store, options: Options, names: Sequence[str], depth: int = 0, *, fresh: bool = False
) -> Iterator[tuple[str, Found]]:
    """A URL that the store holds is not fetched, unless `fresh`. One bad name does not stop the others."""
    found: dict[str, Found] = {}
    to_fetch = {}
    for name in names:
        try:
            if "://" not in name:
                found[name] = _read_file(name)
            elif isinstance(page := page_at(store, start_url(name)), Page) and not fresh:
                found[name] = store, page
            else:
                to_fetch[start_url(name)] = start_reach(start_url(name), options.contact)
        except ShiwakeError as error:
            found[name] = error
    with ExitStack() as stack:
        scratch = stack.enter_context(fetched(settings, store, options, to_fetch, depth)) if to_fetch else store
        for name in names:
            if name not in found:
                page = page_at(scratch, start_url(name))
                found[name] = (scratch, page) if isinstance(page, Page) else ShiwakeError(f"cannot read {name}: {page}")
            yield name, found[name]


def _read_file(name: str) -> IncomingPage:
    with open_input(name) as file:
        body = file.read(MOST_PAGE_BYTES + 1)
    if len(body) > MOST_PAGE_BYTES:
        raise ShiwakeError(f"{name} is larger than {MOST_PAGE_BYTES // 2**20} MiB")
    is_utf16 = body.startswith((b"\xff\xfe", b"\xfe\xff"))
    if body.startswith(b"%PDF") or (b"\0" in body[:1024] and not is_utf16):
        raise ShiwakeError(f"{name} is not HTML or plain text")
    is_text = Path(name).suffix.lower() in (".txt", ".text", ".md")
    return IncomingPage(name, NOWHERE, (("Content-Type", "text/plain" if is_text else "text/html"),), body)
