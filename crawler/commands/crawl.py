import argparse

from crawler.cli.command import RunCommand


class Command(RunCommand):
    summary = "Crawl the sites of a directory or a list, or run a spider of your own"
    arguments = (
        "directory [-a url=URL] [-a depth=2] [-a profile=FILE] [-a under=PATH] | urls [-a source=FILE_OR_URL] [options]"
    )

    def parser_class(self) -> type[argparse.ArgumentParser]:
        from scrapy.cmdline import ScrapyArgumentParser  # It takes `-o -:json`.

        return ScrapyArgumentParser

    def add_global_options(self, parser: argparse.ArgumentParser) -> None:
        from scrapy.commands.crawl import Command as StockCrawl

        # It has -a, -o, -O and --pdb too.
        self._stock = StockCrawl()
        self._stock.settings = self.scrapy_settings()
        self._stock.add_options(parser)

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("spider", help="`directory`, `urls`, or the name of a spider in your Scrapy project")

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        from scrapy.exceptions import UsageError

        try:
            self._stock.process_options(args, opts)
        except UsageError as error:
            self._parser.error(str(error))

    def execute(self, opts: argparse.Namespace) -> None:
        from crawler.api import crawl

        crawl(opts.spider, self.scrapy_settings(), **opts.spargs)
