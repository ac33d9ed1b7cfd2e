import argparse

from classifiers.errors import ShiwakeError
from crawler.cli.command import ShiwakeCommand
from crawler.cli.terminal import show
from crawler.reporting import say


class Command(ShiwakeCommand):
    summary = "Never fetch from these hosts, and delete what is stored from them; with none, list them"
    arguments = "[HOST...] [--remove] [options]"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument(
            "hosts", nargs="*", metavar="HOST", help="a host, or a list of them; subdomains are included"
        )
        parser.add_argument("--remove", action="store_true", help="take the hosts off the list")

    def execute(self, opts: argparse.Namespace) -> None:
        from crawler.operations.blocking import block_hosts
        from pipelines.db.block_list import unblock
        from pipelines.db.tables import Blocked
        from pipelines.net.host_names import host_names

        names = host_names(opts.hosts)
        with self.store(create=bool(names) and not opts.remove) as (store, options):
            listed = [row.key for row in store.find(Blocked, {}, ("key",))]
            if not names:
                for name in listed:
                    show(name)
            elif opts.remove:
                if missing := set(names) - set(listed):
                    raise ShiwakeError(f"{missing.pop()} is not on the block list")
                unblock(store, names)
                say(f"Unblocked {', '.join(names)}; the next crawl fetches there again.")
            else:
                block_hosts(store, options, names)
