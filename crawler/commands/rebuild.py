import argparse

from classifiers.errors import ShiwakeError
from crawler.cli.command import ShiwakeCommand
from crawler.reporting import counted


class Command(ShiwakeCommand):
    summary = "Analyse the stored pages again, with no fetch, after a change of tokenizer or tag weights"

    def execute(self, opts: argparse.Namespace) -> None:
        from crawler.cluster.launchers import cluster_for
        from crawler.components.settings_checks import check_pipelines_load
        from crawler.operations.labelling import train_and_label
        from crawler.operations.rebuilding import rebuild_pages
        from crawler.state.lease import leased
        from pipelines.db.models import CURRENT_MODEL

        check_pipelines_load(self.scrapy_settings())
        with self.store() as (store, options), cluster_for(options) as cluster:
            with leased(options.store):
                failed = rebuild_pages(store, self.given(), cluster, self.settings_for(store))
            if CURRENT_MODEL.read(store):
                train_and_label(store, options, cluster)
        if failed:
            raise ShiwakeError(f"{counted(failed, 'page')} could not be analysed, and now have no terms")
