"""Analysing the stored responses again, with no fetch, after the tokenizer or the tag weights have changed."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import msgspec

from pipelines.analysis import analyser_for
from pipelines.formats.incoming import IncomingPage
from pipelines.offline_analysis import content_of, rows_for
from pipelines.options import Options
from pipelines.page_rows import in_writing_order
from pipelines.parallel import map_batches
from pipelines.records import RENDERED_TYPE
from pipelines.remembered import ANALYSIS, UNFINISHED, analysis_fingerprint, options_for, remember
from pipelines.stores.contract import Row, Store
from pipelines.stores.notes import EDITED_BY_PIPELINES, corpus_changed
from pipelines.stores.tables import Page, PageVector, Prediction, RawResponse
from pipelines.text.extract import extract_text
from pipelines.workers import JobError

Stored = tuple[Page, RawResponse, bool]


def rebuild(store: Store, given: Mapping[str, Any]) -> Iterator[tuple[int, list[str]]]:
    """Yields each batch's size and faults. Until the end the store refuses to train, label or crawl."""
    options = options_for(store, given)
    fingerprint, keep_text = analysis_fingerprint(options), bool(EDITED_BY_PIPELINES.read(store))
    store.write([ANALYSIS.row(UNFINISHED), *corpus_changed()])
    remember(store, given, analysis=UNFINISHED)

    def batches() -> Iterator[list[Stored]]:
        for pages in store.batches(Page, 50):
            responses = store.get(RawResponse, (page.key for page in pages))
            yield [(page, responses[page.key], keep_text) for page in pages if page.key in responses]

    for batch in map_batches(_analyse_again, options, batches()):
        failed = [(page, error) for (page, _, _), error in batch if isinstance(error, JobError)]
        rows: list[Row] = [PageVector(page.key, page.site, (), (), ()) for page, _ in failed]
        store.write(in_writing_order([*rows, *(row for _, each in batch if isinstance(each, list) for row in each)]))
        yield len(batch), [f"{page.url}: {error}" for page, error in failed]
    store.write([*corpus_changed(), ANALYSIS.row(fingerprint)])


def _analyse_again(options: Options, stored: Sequence[Stored]) -> list[list[Row]]:
    analyser, results = analyser_for(msgspec.msgpack.encode(options)), []
    for page, response, keep_text in stored:
        headers = (("Content-Type", RENDERED_TYPE),) if response.rendered else response.headers
        body = zlib.decompress(response.rendered or response.body)
        given = IncomingPage("", page.url, headers, body, page.title, page.site, page.language, page.fetched_at)
        content, _ = content_of(given, analyser)
        if keep_text and (content.title, content.text) != (page.title, page.text):
            # What a user's pipeline took out must not come back.
            edited = extract_text(page.text, page.title, analyser.weights)
            content = replace(content, title=page.title, spans=edited.spans)
        rows = rows_for(given, content, analyser)
        results.append(
            [
                msgspec.structs.replace(row, key=page.key)
                for row in rows
                if not isinstance(row, RawResponse | Prediction)
            ]
        )
    return results
