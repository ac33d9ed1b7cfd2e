import argparse

from crawler.command import ShiwakeCommand


class Command(ShiwakeCommand):
    summary = "Label every stored page with the store's model"

    def execute(self, opts: argparse.Namespace) -> None:
        from crawler.cluster.crew import cluster_for
        from crawler.labelling import label

        with self.store() as (store, options), cluster_for(options) as cluster:
            label(store, options, cluster)
