"""Conditional requests, which let a server answer 304 and send nothing."""

import zlib
from dataclasses import replace

from crawler.state.write_queue import WriteQueue
from pipelines.records import FetchedPage
from pipelines.stores.contract import Delete, Store
from pipelines.stores.tables import CategoryResponse

_LONGEST = 500


def conditions(etag: str, last_modified: str) -> dict[str, str]:
    given = {"If-None-Match": etag, "If-Modified-Since": last_modified}
    return {
        name: value
        for name, value in given.items()
        if 0 < len(value) < _LONGEST and value.isascii() and value.isprintable()
    }


class CategoryCache:
    """A 304 for a category page is read from the copy here, so that every edition of a directory is whole."""

    def __init__(self, store: Store, writes: WriteQueue) -> None:
        self._store, self._writes = store, writes

    async def copy_of(self, key: str) -> tuple[CategoryResponse | None, dict[str, str]]:
        """The copy, and the headers that ask whether it still holds."""
        copy = await self._writes.call(self._store.one, CategoryResponse, key)
        headers = {name.lower(): value for name, value in copy.headers} if copy else {}
        return copy, conditions(headers.get("etag", ""), headers.get("last-modified", ""))

    def keep(self, page: FetchedPage, *, may_keep: bool, had_copy: bool) -> None:
        if may_keep and not page.rendering and conditions(page.header("etag"), page.header("last-modified")):
            self._writes.save(CategoryResponse(page.key, page.headers, zlib.compress(page.body, 1)))
        elif had_copy:
            self._writes.save(Delete(CategoryResponse, {"key": page.key}))


def restored(page: FetchedPage, copy: CategoryResponse) -> FetchedPage:
    """From a 304, whose headers update those of the copy."""
    renewed = [(name, value) for name, value in page.headers if name.lower() != "content-type"]
    names = {name.lower() for name, _ in renewed}
    headers = (*(pair for pair in copy.headers if pair[0].lower() not in names), *renewed)
    return replace(page, status=200, headers=headers, body=zlib.decompress(copy.body))
