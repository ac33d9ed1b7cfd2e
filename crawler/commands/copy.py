import argparse

from crawler.cli.command import ShiwakeCommand
from crawler.reporting import counted, live, say


class Command(ShiwakeCommand):
    summary = "Copy the whole store to a new SQLite file or MongoDB database"
    arguments = "DESTINATION [options]"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("destination", metavar="DESTINATION", help="a new file, or mongodb://host/database")

    def execute(self, opts: argparse.Namespace) -> None:
        from crawler.state.lease import leased
        from pipelines.db.tables import Digest
        from pipelines.stores.copying import copy_store, open_destination

        done, doing = 0, "starting"
        with self.store() as (store, options), leased(options.store), open_destination(opts.destination) as copy:
            with live(lambda: f"Copying: {done:,} rows ({doing})"):
                for table, rows in copy_store(store, copy):
                    done, doing = done + rows, table
            say(f"Copied {counted(copy.count(Digest, {}), 'page')}, {counted(done, 'row')} in all, to {copy.name}.")
