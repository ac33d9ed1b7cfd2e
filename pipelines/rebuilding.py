"""Analysing the stored responses again, with no fetch, after the tokenizer or the tag weights have changed."""

import socket
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import msgspec
from scrapy.exceptions import DropItem
from scrapy.settings import Settings

from classifiers.errors import ShiwakeError
from pipelines.analysis import analyser_for
from pipelines.corpus.offline_analysis import content_of, rows_for
from pipelines.corpus.own_pipelines import check_pipelines, editing_pipelines, keep_pipelines
from pipelines.corpus.stored_pages import as_edited, as_incoming
from pipelines.db import bodies
from pipelines.db.contract import Row, Store
from pipelines.db.notes import EDITED_BY_PIPELINES, corpus_changed
from pipelines.db.page_rows import are_same, in_writing_order, removals, row_of
from pipelines.db.tables import Digest, Page, PageVector, Prediction, RawResponse, UrlRecord
from pipelines.differences import forget_differences
from pipelines.offline_pipelines import OfflinePipelines, Passage, Result
from pipelines.options import Options
from pipelines.records import FetchedPage
from pipelines.remembered import ANALYSIS, UNFINISHED, analysis_fingerprint, options_for, remember
from pipelines.search.upkeep import forget_removed
from pipelines.stores.opening import open_store
from pipelines.workers.parallel import Spread, batched, map_batches
from pipelines.workers.pool import JobError

Stored = tuple[Page, RawResponse, bool]
Progress = tuple[int, list[str]]
"""How many more pages are done, and the faults among them."""
_BATCH = 50


def rebuild(
    store: Store, given: Mapping[str, Any], spread: Spread | None = None, settings: Settings | None = None
) -> Iterator[Progress]:
    """Until the end the store refuses to train, label or crawl. `settings` are Scrapy's, for ITEM_PIPELINES."""
    options, settings = options_for(store, given), settings or Settings()
    fingerprint = analysis_fingerprint(options)
    check_pipelines(settings, store)
    store.write([ANALYSIS.row(UNFINISHED), *corpus_changed()])
    remember(store, given, analysis=UNFINISHED)
    keep_pipelines(settings, store)
    if spread:
        keys = (row.key for rows in store.batches(Digest, 2000) for row in rows)
        yield from spread.map(partial(_rebuild_share, fingerprint, settings), options, keys, store.count(Digest, {}))
    else:
        yield from _rebuild_pages(store, options, settings, store.batches(Page, _BATCH))
    forget_differences(store)
    store.write([*corpus_changed(), ANALYSIS.row(fingerprint)])
    forget_removed(store, options)


def _rebuild_share(fingerprint: str, settings: Settings, options: Options, keys: list[str]) -> Progress:
    if analysis_fingerprint(options) != fingerprint:
        raise ShiwakeError(f"the dictionaries or stop words on {socket.gethostname()} differ from this machine's")
    with open_store(options.store) as store:
        pages = (store.find(Page, {"key": some}) for some in batched(keys, _BATCH))
        done = list(_rebuild_pages(store, options, settings, pages))
    return sum(size for size, _ in done), [fault for _, faults in done for fault in faults]


def _rebuild_pages(
    store: Store, options: Options, settings: Settings, pages: Iterable[list[Page]]
) -> Iterator[Progress]:
    keep_text = bool(EDITED_BY_PIPELINES.read(store))

    def batches() -> Iterator[list[Stored]]:
        for some in pages:
            responses = store.get(RawResponse, (page.key for page in some))
            yield [(page, responses[page.key], keep_text) for page in some if page.key in responses]

    if editing_pipelines(settings):
        results = _through_pipelines(store, options, settings, batches())
    else:
        results = map_batches(_analyse_again, options, batches())
    for batch in results:
        failed = [(page, error) for (page, _, _), error in batch if isinstance(error, JobError)]
        rows: list[Row] = [PageVector(page.key, page.site, (), (), ()) for page, _ in failed]
        for (_, response, _), result in batch:
            rows += _renewed(result, response) if isinstance(result, list) else ()
        dropped = {page.key: str(why) for (page, _, _), why in batch if isinstance(why, DropItem)}
        store.write([*in_writing_order(rows), *removals(dropped)])
        yield len(batch), [f"{page.url}: {error}" for page, error in failed]


def _through_pipelines(
    store: Store, options: Options, settings: Settings, batches: Iterable[list[Stored]]
) -> Iterator[Sequence[tuple[Stored, Result]]]:
    """From the response, where that gives the stored text again. Otherwise the pipelines get the stored text, so
    that nothing comes back that others once took out; as new instances, since one may remember what it has seen."""
    with OfflinePipelines(settings, options) as first, OfflinePipelines(settings, options) as second:
        for batch in batches:
            records = store.get(UrlRecord, (page.key for page, _, _ in batch))
            passages = [_passage(page, response, records.get(page.key)) for page, response, _ in batch]
            results = first.run(passages)
            again = [number for number, (page, _, _) in enumerate(batch) if not _reproduces(page, results[number])]
            from_text = second.run([replace(passages[number], text_of=batch[number][0]) for number in again])
            for number, result in zip(again, from_text, strict=True):
                results[number] = result
            yield list(zip(batch, results, strict=True))


def _passage(page: Page, response: RawResponse, record: UrlRecord | None) -> Passage:
    fetched = FetchedPage(
        key=page.key,
        url=page.url,
        depth=record.depth if record else 0,
        fetched_at=page.fetched_at,
        status=response.status,
        headers=response.headers,
        body=bodies.unpack(response.body),
        rendered=response.rendered and bodies.unpack(response.rendered),
    )
    return Passage(fetched, as_incoming(page, response), may_opt_out=False)


def _reproduces(page: Page, result: Result) -> bool:
    new = row_of(result, Page) if isinstance(result, list) else None
    return new is not None and (new.title, new.text, new.fields) == (page.title, page.text, page.fields)


def _renewed(rows: list[Row], response: RawResponse) -> list[Row]:
    rows = [row for row in rows if not isinstance(row, Prediction)]
    return [row for row in rows if not (isinstance(row, RawResponse) and are_same(row, response))]


def _analyse_again(options: Options, stored: Sequence[Stored]) -> list[list[Row]]:
    analyser, results = analyser_for(msgspec.msgpack.encode(options)), []
    for page, response, keep_text in stored:
        given = as_incoming(page, response)
        content, _ = content_of(given, analyser)
        if keep_text:
            content = as_edited(content, page, analyser.weights)
        rows = rows_for(given, content, analyser)
        results.append([msgspec.structs.replace(row, key=page.key) for row in rows if not isinstance(row, RawResponse)])
    return results
