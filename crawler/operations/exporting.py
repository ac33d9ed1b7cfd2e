"""Choosing stored pages and writing them out, with checks of what was asked for."""

from collections.abc import Sequence
from pathlib import Path

from classifiers.errors import ShiwakeError
from crawler.reporting import live
from crawler.results import ExportResult
from pipelines.corpus.export_records import Selection, find_categories
from pipelines.corpus.splits import SPLITS, SplitRatio
from pipelines.db.contract import Store
from pipelines.db.tables import Digest, SiteList
from pipelines.exporting.dataset import SHARD_SIZE, write_dataset
from pipelines.exporting.export import Export
from pipelines.exporting.files import format_of, write_file
from pipelines.options import Options

_SOURCES = ("reviewed", "listed", "inherited", "none")
_FORMATS = ("jsonl", "fasttext", "warc")


def checked_format(
    name: str, asked: str | None, *, dataset: bool, shard_size: int | None, vectors: bool, main_text: bool | None
) -> str:
    """The format that was asked for, or else that of the file's name. Refuses choices that do not go together."""
    kind = (asked or format_of(name)).lower()
    if (asked or name).lower().rpartition(".")[2] in ("csv", "tsv", "xlsx") and not dataset:
        raise ShiwakeError("a spreadsheet has a row for each site, not for each page; add --by-site")
    if kind not in _FORMATS:
        raise ShiwakeError(f"there is no format {kind!r}; there is {', '.join(_FORMATS)}")
    if kind != "jsonl" and (dataset or vectors):
        raise ShiwakeError(f"{'--dataset' if dataset else '--vectors'} goes only with JSON Lines, not {kind}")
    if kind == "warc" and main_text:
        raise ShiwakeError("a WARC holds whole responses, so it cannot take --main-text")
    if shard_size is not None and not (dataset and shard_size > 0):
        raise ShiwakeError("--shard-size takes a number of pages from 1 up, and goes with --dataset")
    return kind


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


def write_export(export: Export, name: str, kind: str, *, dataset: bool, shard_size: int | None) -> ExportResult:
    total = export.store.count(Digest, {})
    with live(lambda: f"Exporting: {export.read:,} of {total:,} pages"):
        count = write_dataset(export, name, shard_size or SHARD_SIZE) if dataset else write_file(export, name, kind)
    return ExportResult(count, dict(export.left_out.most_common()))


def write_by_site(store: Store, options: Options, name: str, asked: str | None) -> ExportResult:
    from pipelines.by_site.table import SiteTable, table_format

    for source in store.find(SiteList, {}):
        if not source.is_remote and name != "-" and Path(source.location).resolve() == Path(name).resolve():
            raise ShiwakeError(f"{name} is a list that the store was crawled from; export to another name")
    kind, table = table_format(name, asked), SiteTable(store, options)
    with live(lambda: f"Exporting: {table.outcomes.total():,} rows"):
        table.write(name, kind)
    return ExportResult(table.outcomes.total(), {}, dict(table.outcomes.most_common()))
