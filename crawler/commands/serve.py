import argparse

from crawler.cli.command import ShiwakeCommand
from crawler.reporting import say


class Command(ShiwakeCommand):
    summary = "Browse, search and correct the corpus in a browser"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add = parser.add_argument
        add("--port", type=int, default=8040, metavar="N", help="0 takes any free one (default: 8040)")
        add("--host", default="127.0.0.1", metavar="H", help="any address but loopback needs a token")
        add("--name", action="append", default=[], help="another host name to answer to, with a token; may be repeated")
        add("--token-file", metavar="FILE", help="demand the token in this file, rather than a new one")

    def execute(self, opts: argparse.Namespace) -> None:
        from crawler.demo.store import STORE, demo_stands_in
        from crawler.web.serving import access_for, serve

        access = access_for(opts.host, opts.name, opts.token_file)
        is_demo = "store" not in self.given() and demo_stands_in()
        with self.store(store=STORE if is_demo else None) as (store, options):
            location = store.location
            say(f"The store is {store.name}" + (", the demo's, since there is no shiwake.db here" if is_demo else ""))
        serve(location, options, opts.host, opts.port, access)
