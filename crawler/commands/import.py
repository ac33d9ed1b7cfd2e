import argparse

from crawler.command import ShiwakeCommand


class Command(ShiwakeCommand):
    summary = "Read pages and their labels from JSON Lines files into the store"
    arguments = "FILE... [options]"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", metavar="FILE", help="may end in .gz or .xz; - for standard input")

    def execute(self, opts: argparse.Namespace) -> None:
        from crawler.import_files import check_files, import_files
        from pipelines.remembered import check_analysis, remember

        check_files(opts.files)
        with self.store(create=True) as (store, options):
            check_analysis(store, options)
            remember(store, self.given())
            import_files(store, options, opts.files)
