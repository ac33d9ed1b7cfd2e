"""Shards as child processes of the command that leads the crawl."""

from dataclasses import replace

from classifiers.errors import ShiwakeError
from crawler.cluster.shard_process import Assignment, ShardStopped, run_shard
from pipelines.workers.pool import JobError, WorkerPool, usable_cores


class LocalShards:
    # Labelling and rebuilding use this machine's worker processes anyway.
    spread = None

    def __init__(self, shards: int, starts: range, restarts: int = 0) -> None:
        """A pool replaces a dead process a few times by itself. `restarts` apply once it gives up, or a shard stops."""
        self.shards, self.starts, self._restarts = shards, starts, restarts

    async def run(self, assignment: Assignment) -> None:
        share = max(1, usable_cores() // len(self.starts))
        assignment = replace(assignment, cores=share)
        for _ in range(1 + self._restarts):
            # A new process each time, since Scrapy runs once in a process.
            pool = WorkerPool(1)
            try:
                if not (cause := await pool.run(_run, assignment)):
                    return
            except JobError as error:
                cause = f"shard {assignment.number} failed: {error}"
            finally:
                await pool.close()
        raise ShiwakeError(cause)


def _run(assignment: Assignment) -> str:
    """Returns why the shard stopped early, if a successor can go on. Raises if another try would fail too."""
    try:
        run_shard(assignment)
    except ShardStopped as error:
        return str(error)
    except ShiwakeError:
        raise
    except Exception as error:
        raise ShiwakeError(f"shard {assignment.number} failed: {type(error).__name__}: {error}") from None
    return ""
