"""Choosing stored pages and writing them out, with checks of what was asked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from classifiers.errors import ShiwakeError
from crawler.freshness.history import time_of
from crawler.reporting import live, say
from crawler.results import ExportResult
from pipelines.clock import exact_timestamp
from pipelines.corpus.selection import Selection, find_categories
from pipelines.corpus.splits import SPLITS, SplitRatio
from pipelines.db.contract import Store, StoreError
from pipelines.db.notes import state_of
from pipelines.db.tables import Digest, RawResponse, SiteList
from pipelines.exporting.change_log import ChangeLog
from pipelines.exporting.dataset import SHARD_SIZE, write_dataset
from pipelines.exporting.export import Export, Form
from pipelines.exporting.files import write_file
from pipelines.exporting.snapshots import snapshot_of
from pipelines.formats.kinds import TABLES, Format, file_format, shard_format
from pipelines.formats.spreadsheets import MOST_ROWS, TOO_MANY_ROWS
from pipelines.formats.table_output import Written
from pipelines.options import Options

_SOURCES = ("reviewed", "listed", "inherited", "none")


@dataclass(frozen=True)
class Target:
    """Where an export goes, and in what format."""

    name: str
    format: Format
    shard_size: int | None
    """None for a single file."""


def checked_form(*, main_text: bool, markdown: bool, vectors: bool, mask: bool) -> Form:
    if markdown and not main_text:
        raise ShiwakeError("--markdown gives the main text, so it cannot take --no-main-text")
    return Form("markdown" if markdown else "main" if main_text else "full", vectors, mask)


def checked_target(
    name: str, asked: str | None, form: Form, *, dataset: bool, shard_size: int | None, main_text: bool, is_delta: bool
) -> Target:
    """Refuses choices that do not go together."""
    chosen = shard_format(name, asked) if dataset else file_format(name, asked)
    if form.vectors and chosen.kind not in ("jsonl", "parquet"):
        raise ShiwakeError(f"--vectors goes only with JSON Lines and Parquet, not {chosen.kind}")
    if chosen.kind == "warc" and (main_text or form.mask or form.text_kind == "markdown"):
        raise ShiwakeError("a WARC holds whole responses, so it cannot take --main-text, --markdown or --mask")
    if chosen.kind == "fasttext" and form.text_kind == "markdown":
        raise ShiwakeError("fastText's lines hold terms, so they cannot take --markdown")
    if is_delta and chosen.kind in ("warc", "fasttext"):
        raise ShiwakeError(f"--since needs a format with ids and tombstones, such as JSON Lines, not {chosen.kind}")
    if is_delta and dataset:
        raise ShiwakeError("a data set is replaced whole; write its changes to a file, with --since and --mask")
    if shard_size is not None and not (dataset and shard_size > 0):
        raise ShiwakeError("--shard-size takes a number of pages from 1 up, and goes with --dataset")
    if chosen.kind == "xlsx" and (shard_size or 0) > MOST_ROWS:
        raise ShiwakeError(f"a sheet holds at most {MOST_ROWS:,} pages; give a smaller --shard-size")
    return Target(name, chosen, (shard_size or SHARD_SIZE) if dataset else None)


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
    quality: bool,
    open_license: bool,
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
        quality,
        open_license,
    )


def write_export(
    store: Store, options: Options, selection: Selection, form: Form, target: Target, since: str | None
) -> ExportResult:
    after, total, state = None if since is None else time_of(store, since), store.count(Digest, {}), state_of(store)
    if target.format.kind == "xlsx" and not target.shard_size and after is None:
        _check_rows(total, selection)
    with live(lambda: "Preparing the export..."):
        snapshot = snapshot_of(store, [RawResponse] if target.format.kind == "warc" else form.tables)
    with snapshot:
        log = _change_log(store, state, is_needed=after is not None)
        export = Export(snapshot, options, selection, form, log, after)
        with live(lambda: f"Exporting: {export.read:,} of {total:,} pages"):
            if target.shard_size:
                written = write_dataset(export, target.name, target.shard_size, target.format)
            else:
                written = write_file(export, target.name, target.format)
    _say_remarks(written)
    return ExportResult(
        written.rows - export.deleted,
        dict(export.left_out.most_common()),
        deleted=export.deleted,
        masked=export.masked,
        as_of=exact_timestamp(log.time) if log else None,
    )


def _change_log(store: Store, state: str, *, is_needed: bool) -> ChangeLog | None:
    try:
        return ChangeLog(store, state)
    except StoreError as error:
        if is_needed:
            raise StoreError(f"--since must write to the store; {error}") from error
        say(f"The store cannot be written, so --since cannot follow this export ({error}).")
        return None


def _check_rows(total: int, selection: Selection) -> None:
    """What a filter or the duplicates take away is known only at the end."""
    if total > MOST_ROWS:
        if {name for name, value in vars(selection).items() if value} == {"everything", "ratio"}:
            raise ShiwakeError(TOO_MANY_ROWS)
        say(f"The store has {total:,} pages; this export will fail if it keeps more than a sheet's {MOST_ROWS:,}.")


def _say_remarks(written: Written) -> None:
    for remark, cells in written.remarks.items():
        say(f"{remark}: {cells:,}.")


def write_by_site(store: Store, options: Options, name: str, asked: str | None, *, mask: bool) -> ExportResult:
    from pipelines.by_site.table import SiteTable

    for source in store.find(SiteList, {}):
        if not source.is_remote and name != "-" and Path(source.location).resolve() == Path(name).resolve():
            raise ShiwakeError(f"{name} is a list that the store was crawled from; export to another name")
    chosen, table = file_format(name, asked, TABLES), SiteTable(store, options, mask=mask)
    with live(lambda: f"Exporting: {table.outcomes.total():,} rows"):
        written = table.write(name, chosen)
    _say_remarks(written)
    return ExportResult(table.outcomes.total(), {}, dict(table.outcomes.most_common()))
