"""An export as one file, in any format."""

from collections.abc import Iterator, Sequence

import msgspec

from classifiers.errors import ShiwakeError
from pipelines.analysis import analyser_for
from pipelines.db.notes import EDITED_BY_PIPELINES
from pipelines.db.tables import RawResponse
from pipelines.exporting.export import Export
from pipelines.formats.fasttext import fasttext_line
from pipelines.formats.kinds import Format
from pipelines.formats.output import open_output
from pipelines.formats.page_columns import DELETED, page_columns
from pipelines.formats.table_output import Written, write_table
from pipelines.net.opt_outs import wishes_of
from pipelines.options import Options
from pipelines.workers.parallel import batched, map_batches

Example = tuple[list[list[str]], str]


def write_file(export: Export, name: str, form: Format) -> Written:
    if form.kind == "warc":
        from pipelines.formats.warc_output import write_warc

        _refuse_edited(export)
        return Written(write_warc(name, _responses(export), form.compression))
    if form.kind == "fasttext":
        return Written(_write_fasttext(export, name, form.compression))
    records, deleted = export.records(), export.since is not None
    if deleted and form.kind != "jsonl":
        records = ({DELETED: False} | record for record in records)
    return write_table(name, form, page_columns(vectors=export.form.vectors, deleted=deleted), records)


def _responses(export: Export) -> Iterator[tuple[str, str, RawResponse]]:
    for batch in export.with_responses():
        _refuse_edited(export)
        for record, response in batch:
            if response is None:
                export.left_out["no response"] += 1
            elif wishes_of(response.headers, ()).opt_out:
                export.left_out["opted out"] += 1
            else:
                yield record["url"], record["fetched_at"], response


def _refuse_edited(export: Export) -> None:
    if EDITED_BY_PIPELINES.read(export.store):
        raise ShiwakeError(
            "this store was crawled with your own pipelines, and a WARC would bring back whatever they removed;"
            " export JSON Lines instead"
        )


def _write_fasttext(export: Export, name: str, compression: str) -> int:
    def examples() -> Iterator[Example]:
        for record in export.records():
            if record["labels"] or None in export.selection.sources:
                yield record["labels"], f"{record['title']}\n{record['text']}"
            else:
                export.left_out["unlabelled"] += 1

    # A missing word list is then one error here, and not one for each page.
    analyser_for(msgspec.msgpack.encode(export.options))
    count = 0
    with open_output(name, compression) as file:
        for batch in map_batches(_lines, export.options, batched(examples(), 50)):
            for _, line in batch:
                if isinstance(line, bytes):
                    file.write(line)
                    count += 1
                else:
                    export.left_out["not tokenized"] += 1
    return count


def _lines(options: Options, examples: Sequence[Example]) -> list[bytes]:
    tokenizer = analyser_for(msgspec.msgpack.encode(options)).tokenizer
    return [fasttext_line(labels, tokenizer.terms(text)) for labels, text in examples]
