"""Choosing stored pages and writing them out, with checks of what was asked for."""

from collections.abc import Sequence
from pathlib import Path

from classifiers.errors import ShiwakeError
from crawler.reporting import live, say
from crawler.results import ExportResult
from pipelines.corpus.export_records import Selection, find_categories
from pipelines.corpus.splits import SPLITS, SplitRatio
from pipelines.db.contract import Store
from pipelines.db.tables import Digest, SiteList
from pipelines.exporting.dataset import SHARD_SIZE, write_dataset
from pipelines.exporting.export import Export
from pipelines.exporting.files import write_file
from pipelines.formats.kinds import TABLES, Format, file_format, shard_format
from pipelines.formats.spreadsheets import MOST_ROWS, TOO_MANY_ROWS
from pipelines.formats.table_output import Written
from pipelines.options import Options

_SOURCES = ("reviewed", "listed", "inherited", "none")


def checked_format(
    name: str, asked: str | None, *, dataset: bool, shard_size: int | None, vectors: bool, main_text: bool | None
) -> Format:
    """The format that the name or `asked` chooses. Refuses choices that do not go together."""
    form = shard_format(name, asked) if dataset else file_format(name, asked)
    if vectors and form.kind not in ("jsonl", "parquet"):
        raise ShiwakeError(f"--vectors goes only with JSON Lines and Parquet, not {form.kind}")
    if form.kind == "warc" and main_text:
        raise ShiwakeError("a WARC holds whole responses, so it cannot take --main-text")
    if shard_size is not None and not (dataset and shard_size > 0):
        raise ShiwakeError("--shard-size takes a number of pages from 1 up, and goes with --dataset")
    if form.kind == "xlsx" and (shard_size or 0) > MOST_ROWS:
        raise ShiwakeError(f"a sheet holds at most {MOST_ROWS:,} pages; give a smaller --shard-size")
    return form


def checked_selection(
    store: Store,
    *,
    categories: Sequence[str],
    predicted: Sequence[str],
    sources: Sequence[str],
    languages: Sequence[str],
    min_score: float | None,
    splits: Sequence[str],
    split_ratio: str,
    everything: bool,
) -> Selection:
    """Refuses a filter that could match nothing, such as a category that the tree lacks."""
    if unknown := set(sources) - set(_SOURCES):
        raise ShiwakeError(f"there is no label source {unknown.pop()!r}; there is {', '.join(_SOURCES)}")
    if unknown := set(splits) - set(SPLITS):
        raise ShiwakeError(f"there is no split {unknown.pop()!r}; there is {', '.join(SPLITS)}")
    if bad := [code for code in languages if not (code.isalpha() and len(code) in (2, 3))]:
        raise ShiwakeError(f"--language takes a code such as ja or en, not {bad[0]!r}")
    if min_score is not None and not 0 <= min_score <= 1:
        raise ShiwakeError("--min-score must be from 0 to 1")
    return Selection(
        find_categories(store, categories),
        find_categories(store, predicted),
        [None if source == "none" else source for source in sources],
        languages,
        min_score,
        everything,
        splits,
        SplitRatio.parse(split_ratio),
    )


def write_export(
    export: Export, name: str, form: Format, *, dataset: bool, shard_size: int | None, deleted: bool = False
) -> ExportResult:
    total = export.store.count(Digest, {})
    if form.kind == "xlsx" and total > MOST_ROWS and not (dataset or deleted):
        # What a filter or the duplicates take away is known only at the end.
        if {name for name, value in vars(export.selection).items() if value} == {"everything", "ratio"}:
            raise ShiwakeError(TOO_MANY_ROWS)
        say(f"The store has {total:,} pages; this export will fail if it keeps more than a sheet's {MOST_ROWS:,}.")
    with live(lambda: f"Exporting: {export.read:,} of {total:,} pages"):
        if dataset:
            written = write_dataset(export, name, shard_size or SHARD_SIZE, form)
        else:
            written = write_file(export, name, form, deleted=deleted)
    _say_remarks(written)
    return ExportResult(written.rows, dict(export.left_out.most_common()))


def _say_remarks(written: Written) -> None:
    for remark, cells in written.remarks.items():
        say(f"{remark}: {cells:,}.")


def write_by_site(store: Store, options: Options, name: str, asked: str | None) -> ExportResult:
    from pipelines.by_site.table import SiteTable

    for source in store.find(SiteList, {}):
        if not source.is_remote and name != "-" and Path(source.location).resolve() == Path(name).resolve():
            raise ShiwakeError(f"{name} is a list that the store was crawled from; export to another name")
    form, table = file_format(name, asked, TABLES), SiteTable(store, options)
    with live(lambda: f"Exporting: {table.outcomes.total():,} rows"):
        written = table.write(name, form)
    _say_remarks(written)
    return ExportResult(table.outcomes.total(), {}, dict(table.outcomes.most_common()))
