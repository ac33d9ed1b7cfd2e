"""Who starts a crawl's shards, as the settings say: this command, Ray, or a person."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Protocol

from classifiers.errors import ShiwakeError
from pipelines.db.connecting import is_mongodb
from pipelines.options import Options
from pipelines.workers.parallel import Spread

if TYPE_CHECKING:
    from scrapy.settings import Settings

    from crawler.cluster.ray_cluster import RayCluster
    from crawler.cluster.shard_process import Assignment

_LOCAL, _RESTARTS = "local", 6


class Launcher(Protocol):
    shards: int

    @property
    def starts(self) -> range:
        """The shards that it starts."""

    @property
    def spread(self) -> Spread | None:
        """Where to label the pages afterwards, if not on this machine."""

    async def run(self, assignment: "Assignment") -> None:
        """Keep a shard running to the crawl's end. Cancelling kills it."""


def check_cluster_settings(options: Options) -> None:
    by_hand = options.shard is not None
    if (options.ray_address or options.shards > 1 or by_hand) and not is_mongodb(options.store):
        raise ShiwakeError("shards cannot share a SQLite file; set SHIWAKE_STORE=mongodb://host/database")
    if options.ray_address and by_hand:
        raise ShiwakeError("give SHIWAKE_RAY_ADDRESS to have the shards started, or SHIWAKE_SHARD, but not both")
    if options.shards > 1 and not (options.ray_address or by_hand):
        raise ShiwakeError(
            "SHIWAKE_SHARDS needs SHIWAKE_RAY_ADDRESS (`local` for this machine), or SHIWAKE_SHARD to run one by hand"
        )
    if options.shard is not None and options.shard >= options.shards:
        raise ShiwakeError("SHIWAKE_SHARD counts from 0, and must be less than SHIWAKE_SHARDS")


@contextmanager
def launcher_for(settings: "Settings", options: Options) -> Iterator[Launcher | None]:
    check_cluster_settings(options)
    if options.ray_address and settings.getdict("FEEDS"):
        raise ShiwakeError("shards cannot share a feed; leave out -o, and run `shiwake export` afterwards")
    if options.shard is not None and "stdout:" in settings.getdict("FEEDS"):
        raise ShiwakeError("shard 0 cannot feed standard output; give -o a file")
    if options.shard is None and options.ray_address.lower() != _LOCAL:
        with cluster_for(options) as cluster:
            yield cluster
        return
    from crawler.cluster.local_shards import LocalShards

    if options.shard is None:
        yield LocalShards(shards := options.shards or 1, range(shards), _RESTARTS)
    else:
        yield LocalShards(options.shards, range(1))


@contextmanager
def cluster_for(options: Options) -> Iterator["RayCluster | None"]:
    """The Ray cluster that the settings name, if any."""
    check_cluster_settings(options)
    if options.shard is not None:
        raise ShiwakeError("only crawls can be divided by hand; leave out SHIWAKE_SHARD and SHIWAKE_SHARDS")
    if options.ray_address.lower() in ("", _LOCAL):
        yield None
        return
    from crawler.cluster.ray_connection import connected

    with connected(options.ray_address):
        from crawler.cluster.ray_cluster import RayCluster

        yield RayCluster(options.shards)
