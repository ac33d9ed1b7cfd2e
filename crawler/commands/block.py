import argparse

from classifiers.errors import ShiwakeError
from crawler.command import ShiwakeCommand
from crawler.terminal import counted, say, show


class Command(ShiwakeCommand):
    summary = "Never fetch from these hosts, and delete what is stored from them; with none, list them"
    arguments = "[HOST...] [--remove] [options]"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("hosts", nargs="*", metavar="HOST", help="a host name; its subdomains are included")
        parser.add_argument("--remove", action="store_true", help="take the hosts off the list")

    def execute(self, opts: argparse.Namespace) -> None:
        from crawler.labelling import train_and_label
        from pipelines.block_list import block, host_name, unblock
        from pipelines.stores.models import CURRENT_MODEL
        from pipelines.stores.tables import Blocked

        names = [host_name(typed) for typed in opts.hosts]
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
                had_model = CURRENT_MODEL.read(store)
                deleted = block(store, names)
                say(f"Blocked {', '.join(names)} in {store.name} and deleted {counted(deleted, 'page')}.")
                if had_model and not CURRENT_MODEL.read(store):
                    train_and_label(store, options)
