"""Shards that a person, Scrapyd or Kubernetes starts. Shard 0's command leads the crawl, and the others join it."""

import time
from contextlib import suppress

from scrapy.settings import Settings

from classifiers.errors import ShiwakeError
from crawler.cluster.launchers import check_cluster_settings
from crawler.cluster.plan import PLAN, Plan
from crawler.cluster.shard_process import Assignment, run_shard
from crawler.engine import SpiderCall
from crawler.reporting import counted, duration, live, say
from crawler.reports.summary import progress_line
from crawler.state.lease_owners import lease_value, owner_in
from crawler.state.tally import FAILED, INTERRUPTED, Tally
from pipelines.db.contract import MissingStore, Store
from pipelines.options import Options
from pipelines.stores.opening import open_store

_OWN_OPTIONS = ("workers", "browser")
_LOOK_SECONDS = 0.25


def join(settings: Settings, options: Options, spider: SpiderCall) -> Tally:
    check_cluster_settings(options)
    assert options.shard
    with live(lambda: "Waiting for shard 0"):
        plan = _running_plan(options)
    if plan.shards != options.shards:
        raise ShiwakeError(f"the crawl has {counted(plan.shards, 'shard')}, and SHIWAKE_SHARDS is {options.shards}")
    own = {name: getattr(options, name) for name in _OWN_OPTIONS}
    tally = run_shard(Assignment(settings, spider, options.store, plan.lease, options.shard, own), progress_line)
    if tally.ending in (FAILED, INTERRUPTED):
        raise ShiwakeError("the crawl was stopped before its end; shard 0 says why")
    say(f"Shard {options.shard} stored {counted(tally.pages, 'page')}; shard 0 sums up the crawl.")
    return tally


def _running_plan(options: Options) -> Plan:
    deadline = time.monotonic() + options.shard_wait
    while time.monotonic() < deadline:
        with suppress(MissingStore), open_store(options.store) as store:
            if plan := _running_plan_in(store, deadline):
                return plan
        time.sleep(_LOOK_SECONDS)
    raise ShiwakeError(f"shard 0 has not started a crawl in {duration(options.shard_wait)} (SHIWAKE_SHARD_WAIT)")


def _running_plan_in(store: Store, deadline: float) -> Plan | None:
    """A crawl that was killed leaves its plan behind, but no heartbeat."""
    stale = lease_value(store)
    while time.monotonic() < deadline:
        plan, owner = PLAN.read(store), owner_in(value := lease_value(store))
        if plan and owner and value != stale and owner.token == plan.lease and not plan.ending:
            return plan
        time.sleep(_LOOK_SECONDS)
    return None
