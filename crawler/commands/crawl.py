import argparse

from scrapy.commands import BaseRunSpiderCommand

from crawler.cli.command import RunCommand


class Command(RunCommand, BaseRunSpiderCommand):
    summary = "Crawl a directory and the sites that it lists, or continue the crawl in the store"
    arguments = "directory [-a url=URL] [-a depth=2] [-a profile=FILE] [-a under=PATH] [options]"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("spider", choices=["directory"])

    def execute(self, opts: argparse.Namespace) -> None:
        from crawler.operations.crawl import Start, run_crawl
        from crawler.spiders.arguments import check_names, profile_text
        from crawler.taxonomy.directories import start_url
        from pipelines.labels.category_paths import parse_path
        from pipelines.options import parse_option

        arguments, given = opts.spargs, self.given()
        check_names(arguments, ("url", "depth", "profile", "under"))
        if "depth" in arguments:
            given["depth"] = parse_option("depth", arguments["depth"], "-a depth")
        start = Start(
            start_url(arguments["url"]) if "url" in arguments else None,
            parse_path(arguments["under"]) if "under" in arguments else None,
            profile_text(arguments),
        )
        run_crawl(self.settings, given, start)
