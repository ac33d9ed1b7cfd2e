import argparse

from scrapy.commands import BaseRunSpiderCommand

from crawler.cli.command import RunCommand


class Command(RunCommand, BaseRunSpiderCommand):
    summary = "Crawl the sites of a directory or a list, or run a spider of your own"
    arguments = (
        "directory [-a url=URL] [-a depth=2] [-a profile=FILE] [-a under=PATH] | urls [-a source=FILE_OR_URL] [options]"
    )

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("spider", help="`directory`, `urls`, or the name of a spider in your Scrapy project")

    def execute(self, opts: argparse.Namespace) -> None:
        from crawler.api import crawl

        crawl(opts.spider, self.settings, **opts.spargs)
