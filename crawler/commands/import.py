import argparse

from crawler.cli.command import ShiwakeCommand


class Command(ShiwakeCommand):
    summary = (
        "Read pages (JSON Lines, WARC, WACZ) or listings (Curlie, DMOZ, bookmarks, Markdown, OPML, CSV) into the store"
    )
    arguments = "FILE... [options]"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", metavar="FILE", help="may end in .gz or .xz; - for standard input")
        parser.add_argument(
            "--format",
            choices=("jsonl", "warc", "wacz", "curlie", "dmoz", "bookmarks", "markdown", "opml", "csv"),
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
        from crawler.components.settings_checks import check_pipelines_load
        from crawler.importing.files import Choices, check_files, import_files
        from pipelines.corpus.category_paths import parse_path
        from pipelines.remembered import check_analysis, remember

        under, excluded = None if opts.under is None else parse_path(opts.under), tuple(map(parse_path, opts.exclude))
        choices = Choices(
            opts.format, parse_path(opts.subtree), under, excluded, opts.replace, self.settings, opts.in_place_of
        )
        check_pipelines_load(self.settings)
        check_files(opts.files, choices)
        with self.store(create=True) as (store, options):
            check_analysis(store, options)
            remember(store, self.given())
            import_files(store, options, opts.files, choices)
