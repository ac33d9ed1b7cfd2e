import argparse

from crawler.cli.command import ShiwakeCommand


class Command(ShiwakeCommand):
    summary = "Crawl a made-up directory on this machine, into demo.db and demo.jsonl"

    def execute(self, opts: argparse.Namespace) -> None:
        from crawler.demo.run import run_demo

        run_demo(self.scrapy_settings(), self.given())
