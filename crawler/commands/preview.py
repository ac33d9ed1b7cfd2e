import argparse

from classifiers.errors import ShiwakeError
from crawler.cli.command import ShiwakeCommand
from crawler.cli.terminal import show
from crawler.reporting import counted, say


class Command(ShiwakeCommand):
    summary = "Show a directory's tree and listings, without fetching any listed site"
    arguments = "URL [--json] [--pages N] [-a profile=FILE] [options]"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("url", metavar="URL")
        parser.add_argument("--json", action="store_true", help="print each listing as a line of JSON")
        parser.add_argument("--pages", type=int, default=0, metavar="N", help="read at most N category pages")
        parser.add_argument("-a", dest="spargs", action="append", default=[], metavar="profile=FILE", help="a profile")

    def execute(self, opts: argparse.Namespace) -> None:
        from crawler.operations.preview import preview, tree_lines
        from crawler.reports.summary import doubt_lines
        from crawler.spiders.arguments import check_names, profile_text
        from crawler.state.tally import INTERRUPTED
        from crawler.taxonomy.directories import start_url
        from pipelines.formats.jsonl import write_jsonl

        arguments = dict(each.partition("=")[::2] for each in opts.spargs)
        check_names(arguments, ("profile",))
        if opts.pages < 0:
            raise ShiwakeError("--pages cannot be negative")
        found = preview(
            self.scrapy_settings(),
            self.given(),
            start_url(opts.url),
            profile_text(arguments.get("profile")) or "",
            opts.pages,
        )
        if opts.json:
            fields = ("path", "url", "title", "description")
            write_jsonl("-", ({name: getattr(listing, name) for name in fields} for listing in found.listings))
        else:
            for line in tree_lines(found):
                show(line)
        for line in doubt_lines(found.tally):
            say(line)
        categories = counted(len({listing.path for listing in found.listings}), "category", "categories")
        unread = f"; {counted(len(found.unread), 'category page')} not read" if found.unread else ""
        say(f"{counted(len(found.listings), 'listing')} in {categories}{unread}.")
        if found.tally.ending == INTERRUPTED:
            raise KeyboardInterrupt
        if not found.listings:
            raise ShiwakeError("found no listings so far; read more pages, or describe the layout with -a profile=FILE")
