import argparse
from typing import TYPE_CHECKING

from classifiers.errors import ShiwakeError
from crawler.cli.command import ShiwakeCommand
from crawler.reporting import counted, live, say

if TYPE_CHECKING:
    from pipelines.corpus.export_records import Selection
    from pipelines.stores.contract import Store

_SOURCES = ("reviewed", "listed", "inherited", "none")
_FORMATS = ("jsonl", "fasttext", "warc")


class Command(ShiwakeCommand):
    summary = "Write the stored pages as JSON Lines, a data set folder, fastText's format or WARC"
    arguments = "FILE [--all] [options]"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add = parser.add_argument
        add("file", metavar="FILE", help="- for standard output; .gz and .xz are compressed")
        add("--format", help=f"{', '.join(_FORMATS)}; by default warc for .warc and .warc.gz, otherwise jsonl")
        add("--dataset", action="store_true", help="make FILE a folder of shards, with a manifest and a data card")
        add("--shard-size", type=int, metavar="N", help="pages in each shard of a data set (50,000)")
        add("--main-text", action=argparse.BooleanOptionalAction, help="main text (the default), or all visible text")
        add("--all", action="store_true", help="add the pages that are left out by default: empty, junk and duplicates")
        add("--category", action="append", default=[], metavar="PATH", help="only pages labelled in or below PATH")
        add("--predicted", action="append", default=[], metavar="PATH", help="only pages predicted in or below PATH")
        add("--source", action="append", default=[], help=f"only this label source: {', '.join(_SOURCES)}")
        add("--language", action="append", default=[], metavar="CODE", help="only this language, such as ja or en")
        add("--min-score", type=float, metavar="SCORE", help="only pages with a prediction of at least SCORE, 0 to 1")
        add("--split", action="append", default=[], metavar="NAME", help="only this split: train, validation, test")
        add("--split-ratio", default="80,10,10", metavar="A,B,C", help="the splits' shares of sites (80,10,10)")
        add("--vectors", action="store_true", help="include each page's terms, counts and weights")

    def execute(self, opts: argparse.Namespace) -> None:
        from pipelines.exporting.dataset import SHARD_SIZE, write_dataset
        from pipelines.exporting.export import Export
        from pipelines.exporting.files import format_of, write_file
        from pipelines.stores.tables import Digest

        kind = (opts.format or format_of(opts.file)).lower()
        _check_format(kind, opts)
        with self.store() as (store, options):
            main_text = opts.main_text is not False
            export = Export(store, options, _selection(store, opts), vectors=opts.vectors, main_text=main_text)
            total = store.count(Digest, {})
            with live(lambda: f"Exporting: {export.read:,} of {total:,} pages"):
                if opts.dataset:
                    count = write_dataset(export, opts.file, opts.shard_size or SHARD_SIZE)
                else:
                    count = write_file(export, opts.file, kind)
        left_out = ", ".join(f"{pages:,} {reason}" for reason, pages in export.left_out.most_common())
        say(f"Exported {counted(count, 'page')}." + (f" Left out {left_out}." if left_out else ""))


def _check_format(kind: str, opts: argparse.Namespace) -> None:
    if kind not in _FORMATS:
        raise ShiwakeError(f"there is no format {kind!r}; there is {', '.join(_FORMATS)}")
    if kind != "jsonl" and (opts.dataset or opts.vectors):
        raise ShiwakeError(f"{'--dataset' if opts.dataset else '--vectors'} goes only with JSON Lines, not {kind}")
    if kind == "warc" and opts.main_text:
        raise ShiwakeError("a WARC holds whole responses, so it cannot take --main-text")
    if opts.shard_size is not None and not (opts.dataset and opts.shard_size > 0):
        raise ShiwakeError("--shard-size takes a number of pages from 1 up, and goes with --dataset")


def _selection(store: "Store", opts: argparse.Namespace) -> "Selection":
    from pipelines.corpus.export_records import Selection, find_categories
    from pipelines.exporting.splits import SPLITS, SplitRatio

    sources, languages, splits = _words(opts.source), _words(opts.language), _words(opts.split)
    if unknown := set(sources) - set(_SOURCES):
        raise ShiwakeError(f"there is no label source {unknown.pop()!r}; there is {', '.join(_SOURCES)}")
    if unknown := set(splits) - set(SPLITS):
        raise ShiwakeError(f"there is no split {unknown.pop()!r}; there is {', '.join(SPLITS)}")
    if bad := [code for code in languages if not (code.isalpha() and len(code) in (2, 3))]:
        raise ShiwakeError(f"--language takes a code such as ja or en, not {bad[0]!r}")
    if opts.min_score is not None and not 0 <= opts.min_score <= 1:
        raise ShiwakeError("--min-score must be from 0 to 1")
    return Selection(
        find_categories(store, opts.category),
        find_categories(store, opts.predicted),
        [None if source == "none" else source for source in sources],
        languages,
        opts.min_score,
        opts.all,
        splits,
        SplitRatio.parse(opts.split_ratio),
    )


def _words(values: list[str]) -> list[str]:
    return [word for value in values for word in value.lower().replace(",", " ").split()]
