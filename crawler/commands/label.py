import argparse

from crawler.cli.command import ShiwakeCommand


class Command(ShiwakeCommand):
    summary = "Label every stored page with the store's model"

    def execute(self, opts: argparse.Namespace) -> None:
        from crawler.cluster.launchers import cluster_for
        from crawler.operations.labelling import label

        with self.store() as (store, options), cluster_for(options) as cluster:
            label(store, options, cluster)
