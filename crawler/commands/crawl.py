import argparse

from scrapy.commands import BaseRunSpiderCommand

from crawler.cli.command import RunCommand


class Command(RunCommand, BaseRunSpiderCommand):
    summary = "Crawl a directory and the sites that it lists, or run a spider of your own"
    arguments = "directory [-a url=URL] [-a depth=2] [-a profile=FILE] [-a under=PATH] [options]"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("spider", help="`directory`, or the name of a spider in your Scrapy project")

    def execute(self, opts: argparse.Namespace) -> None:
        from crawler.api import crawl

        crawl(opts.spider, self.settings, **opts.spargs)
