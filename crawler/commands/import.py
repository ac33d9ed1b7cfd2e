import argparse

from crawler.cli.command import ShiwakeCommand


class Command(ShiwakeCommand):
    summary = "Read pages (JSON Lines, Parquet, WARC, WACZ) or listings (Curlie, DMOZ, bookmarks, Markdown, OPML, CSV)"
    arguments = "FILE... [options]"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument(
            "files",
            nargs="+",
            metavar="FILE",
            help="may end in .gz, .xz or .zst, or be a data set's folder; - for standard input",
        )
        parser.add_argument(
            "--format",
            choices=("jsonl", "parquet", "warc", "wacz", "curlie", "dmoz", "bookmarks", "markdown", "opml", "csv"),
            help="if the name and first bytes do not tell; warc covers ARC, and csv covers TSV",
        )
        parser.add_argument("--subtree", metavar="PATH", default="/", help="take only the listings in this category")
        parser.add_argument(
            "--under", metavar="PATH", help="where the listings hang in the store's tree; / for the top"
        )
        parser.add_argument(
            "--exclude", metavar="PATH", action="append", default=[], help="leave out this category; may be repeated"
        )
        parser.add_argument(
            "--replace",
            action="store_true",
            help="remove listings that only earlier versions of this file had; let older lines replace pages",
        )
        parser.add_argument(
            "--in-place-of", metavar="PATH", help="where an earlier version of this file was, if in another folder"
        )

    def execute(self, opts: argparse.Namespace) -> None:
        from crawler.api import Corpus
        from crawler.importing.files import refuse_problems

        result = Corpus(settings=self.scrapy_settings()).import_files(
            opts.files,
            format=opts.format,
            subtree=opts.subtree,
            under=opts.under,
            exclude=opts.exclude,
            replace=opts.replace,
            in_place_of=opts.in_place_of,
        )
        refuse_problems(result)
