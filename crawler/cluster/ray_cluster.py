"""Work as Ray tasks. Ray places them, and runs one again if its worker or its machine dies."""

import asyncio
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar
from urllib.request import getproxies

import ray
from ray.exceptions import RayError, RayTaskError

from classifiers.errors import ShiwakeError
from crawler.cluster.shard_process import Assignment, ShardStopped, run_shard
from pipelines.options import Options
from pipelines.workers.parallel import batched

T = TypeVar("T")
_RESTARTS, _MOST_KEYS = 20, 10_000
_KILL_SECONDS = 2.0
# A sliver of a core keeps off nodes with none, such as a head, and lets those that are left take on a dead one's work.
_TASK: dict[str, Any] = {"num_cpus": 0.01, "scheduling_strategy": "SPREAD", "max_retries": _RESTARTS}


class RayCluster:
    def __init__(self, shards: int) -> None:
        """With 0 shards, there is one for each machine that takes work."""
        machines = sum(node["Alive"] and "CPU" in node["Resources"] for node in ray.nodes())
        self.shards = shards or max(1, machines)
        self.starts, self.spread = range(self.shards), self
        # Scrapy runs once in a process.
        self._shard = ray.remote(**_TASK, max_calls=1, retry_exceptions=[ShardStopped])(_run_shard)

    async def run(self, assignment: Assignment) -> None:
        task = self._shard.remote(assignment, {f"{scheme}_proxy": url for scheme, url in getproxies().items()})
        result = asyncio.wrap_future(task.future())
        result.add_done_callback(lambda _: result.exception())
        try:
            with _as_one_line(f"shard {assignment.number}"):
                await asyncio.shield(result)
        except asyncio.CancelledError:
            ray.cancel(task, force=True)
            await asyncio.wait([result], timeout=_KILL_SECONDS)
            raise

    def map(
        self, job: Callable[[Options, list[str]], T], options: Options, keys: Iterable[str], total: int
    ) -> Iterator[T]:
        remote, under_way = ray.remote(**_TASK)(_call), list[Any]()
        with _as_one_line("a worker"):
            for share in batched(keys, min(-(-total // self.shards) or 1, _MOST_KEYS)):
                if len(under_way) >= self.shards:
                    (done,), under_way = ray.wait(under_way)
                    yield ray.get(done)
                under_way.append(remote.remote(job, options, share))
            while under_way:
                (done,), under_way = ray.wait(under_way)
                yield ray.get(done)


def _run_shard(assignment: Assignment, proxies: dict[str, str]) -> None:
    """A worker has its node's environment, and must not go round the proxy that the command was given."""
    os.environ.update(proxies)
    run_shard(assignment)


def _call(job: Callable[[Options, list[str]], T], options: Options, keys: list[str]) -> T:
    return job(options, keys)


@contextmanager
def _as_one_line(who: str) -> Iterator[None]:
    try:
        yield
    except RayError as error:
        cause = error.cause if isinstance(error, RayTaskError) else error
        if isinstance(cause, ShiwakeError):
            raise ShiwakeError(str(cause)) from None
        lines = str(cause).strip().splitlines() or [""]
        raise ShiwakeError(f"{who} failed on the Ray cluster: {type(cause).__name__}: {lines[-1]}") from None
