import argparse

from classifiers.errors import ShiwakeError
from crawler.cli.command import ShiwakeCommand
from crawler.reporting import counted, live, say


class Command(ShiwakeCommand):
    summary = "Analyse the stored pages again, with no fetch, after a change of tokenizer or tag weights"

    def execute(self, opts: argparse.Namespace) -> None:
        from crawler.cluster.launchers import cluster_for
        from crawler.components.settings_checks import check_pipelines_load
        from crawler.operations.labelling import train_and_label
        from crawler.state.lease import leased
        from pipelines.db.models import CURRENT_MODEL
        from pipelines.db.tables import Digest
        from pipelines.rebuilding import rebuild

        check_pipelines_load(self.settings)
        with self.store() as (store, options), cluster_for(options) as cluster:
            done, failed, total = 0, 0, store.count(Digest, {})
            # A crawl would go on adding vectors of the old kind.
            with leased(options.store), live(lambda: f"Rebuilding: {done:,} of {total:,} pages"):
                for pages, faults in rebuild(store, self.given(), cluster, self.settings):
                    done, failed = done + pages, failed + len(faults)
                    for fault in faults:
                        say(fault)
            say(f"Rebuilt {counted(done, 'page')}.")
            if CURRENT_MODEL.read(store):
                train_and_label(store, options, cluster)
        if failed:
            raise ShiwakeError(f"{counted(failed, 'page')} could not be analysed, and now have no terms")
