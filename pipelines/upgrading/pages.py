"""Main text, fields and signatures for stored pages, from their responses. Terms, links and labels stay as they are."""

from collections.abc import Iterator, Sequence

import msgspec
from msgspec.structs import replace

from pipelines.analysis import Analyser, analyser_for, screen
from pipelines.corpus.offline_analysis import content_of
from pipelines.corpus.stored_pages import as_incoming
from pipelines.db.contract import Row, Store
from pipelines.db.notes import EDITED_BY_PIPELINES
from pipelines.db.page_rows import in_writing_order, signature_of, text_digest, text_rows
from pipelines.db.tables import Digest, Page, RawResponse
from pipelines.options import Options
from pipelines.text.quality import quality_of
from pipelines.upgrading.edited import as_scrubbed
from pipelines.workers.parallel import map_batches
from pipelines.workers.pool import JobError
from pipelines.workers.process import restart_clock

Stored = tuple[Page, RawResponse | None, bool]
_BATCH = 50


def upgraded_pages(store: Store, after: str) -> Iterator[tuple[str, Sequence[Row]]]:
    """Each batch's last key and its rows. A page that cannot be read again keeps its text, all of it as main text."""
    edited = bool(EDITED_BY_PIPELINES.read(store))

    def batches(key: str) -> Iterator[list[Stored]]:
        while pages := store.after(Page, key, _BATCH):
            responses, key = store.get(RawResponse, (page.key for page in pages)), pages[-1].key
            yield [(page, responses.get(page.key), edited) for page in pages]

    # The defaults, so that a store opens even where its word lists are missing.
    for batch in map_batches(_read_again, Options(), batches(after)):
        rows = [row for _, result in batch if isinstance(result, list) for row in result]
        unread = {page.key: page for (page, _, _), result in batch if not result or isinstance(result, JobError)}
        rows += [
            replace(row, digest=text_digest(unread[key].title, unread[key].text))
            for key, row in store.get(Digest, unread).items()
        ]
        rows += [replace(page, quality=quality_of(page.text, page.language, None)) for page in unread.values()]
        rows += map(signature_of, unread.values())
        yield batch[-1][0][0].key, in_writing_order(rows)


def _read_again(options: Options, stored: Sequence[Stored]) -> list[list[Row]]:
    analyser = analyser_for(msgspec.msgpack.encode(options))
    return [_rows(analyser, page, response, edited) if response else [] for page, response, edited in stored]


def _rows(analyser: Analyser, page: Page, response: RawResponse, edited: bool) -> list[Row]:
    restart_clock()
    given = as_incoming(page, response)
    content, _ = content_of(given, analyser)
    if edited:
        content = as_scrubbed(content, page, given)
    return [*text_rows(page.key, page.url, page.site, page.fetched_at, content, *screen(content, page.url))]
