"""One shard's whole life: an ordinary crawl of its own hosts, under a lease of its own."""

import socket
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace
from scrapy.settings import Settings

from classifiers.errors import ShiwakeError
from crawler.cluster.plan import PLAN, Plan, report_of, shared_settings, software
from crawler.cluster.shard_client import ShardClient
from crawler.cluster.shard_lease import ShardLease
from crawler.components.context import CrawlContext
from crawler.components.settings_checks import prepare_settings
from crawler.engine import SpiderCall, run_spider
from crawler.frontier.link_rules import LinkRules
from crawler.frontier.shards import Shard
from crawler.given_settings import options_given_in
from crawler.state.kept_settings import restore_settings
from crawler.state.lease import LeaseLost
from crawler.state.tally import INTERRUPTED, Tally
from crawler.taxonomy import directories
from pipelines.db.contract import MissingStore, Store, StoreError
from pipelines.options import Options
from pipelines.remembered import ANALYSIS, analysis_fingerprint
from pipelines.stores.opening import open_store
from pipelines.workers.parallel import worker_count


class ShardStopped(ShiwakeError):
    """The shard left before the crawl's end, for a reason that need not stop a successor."""


@dataclass(frozen=True)
class Assignment:
    settings: Settings
    spider: SpiderCall
    location: str
    run: str
    number: int
    own_options: Mapping[str, Any] = field(default_factory=dict)
    """Those that are this machine's to choose; the plan gives the rest."""
    cores: int = 0
    """Its share of a machine that runs several shards."""


def run_shard(assignment: Assignment, progress: Callable[[Tally], str] | None = None) -> Tally:
    try:
        with open_store(assignment.location) as store, open_store(assignment.location) as for_heartbeat:
            lease = ShardLease(for_heartbeat, assignment.number, assignment.run)
            store.before_write = lease.insist
            with lease.kept():
                return _crawl(assignment, store, lease, progress)
    except MissingStore as error:
        raise ShiwakeError(f"shard {assignment.number} finds no store at {error.name} from its machine") from None
    except (LeaseLost, StoreError) as error:
        raise ShardStopped(str(error)) from None


def _crawl(assignment: Assignment, store: Store, lease: ShardLease, progress: Callable[[Tally], str] | None) -> Tally:
    plan = PLAN.read(store)
    if not plan or plan.ending:
        return Tally(ending=plan.ending if plan else INTERRUPTED)
    options = replace(plan.options, store=assignment.location, **assignment.own_options)
    options = replace(options, workers=worker_count(options, assignment.cores))
    restore_settings(assignment.settings, store)
    _check_machine(assignment, store, plan, options)
    lease.after_crash |= plan.after_crash
    shard, spider = Shard(assignment.number, plan.shards), assignment.spider
    rules, job = LinkRules(options, directories.origins(store)), f"{spider.job} shard {shard.number}"
    context = CrawlContext(store, rules, lease, job, plan.unconfirmed, patient=plan.patient, shard=shard)
    client = ShardClient(context, plan, lease.token)
    run_spider(assignment.settings, spider, context, progress, client.connect)
    if isinstance(context.error, LeaseLost | StoreError):
        raise context.error
    was_interrupted = context.tally.ending == INTERRUPTED and not client.told_to_end
    ending, error = "" if was_interrupted else context.tally.ending, _in_words(assignment.number, context.error)
    store.write([report_of(assignment.number).row(replace(client.report(), ending=ending, error=error))])
    if context.error:
        raise ShiwakeError(error) from context.error
    if was_interrupted:
        raise ShardStopped(f"shard {assignment.number} was interrupted")
    return context.tally


def _in_words(number: int, error: Exception | None) -> str:
    if error is None or isinstance(error, ShiwakeError):
        return str(error or "")
    return f"shard {number} failed: {type(error).__name__}: {error}"


def _check_machine(assignment: Assignment, store: Store, plan: Plan, options: Options) -> None:
    try:
        if software() != plan.software:
            raise ShiwakeError(f"it has {software()}, and the crawl was started by {plan.software}")
        prepare_settings(assignment.settings)
        for name, value in shared_settings(assignment.settings).items():
            if value != plan.settings[name]:
                raise ShiwakeError(f"its {name} is {value}, and shard 0's is {plan.settings[name]}")
        # The plan is the store's word, on which no code is loaded.
        if (policy := options_given_in(assignment.settings).get("link_policy", "")) != options.link_policy:
            raise ShiwakeError(f"its SHIWAKE_LINK_POLICY is {policy!r}, and shard 0's is {options.link_policy!r}")
        if analysis_fingerprint(options) != ANALYSIS.read(store):
            raise ShiwakeError("its dictionaries or stop words differ from those that the crawl was started with")
    except StoreError:
        raise
    except ShiwakeError as error:
        raise ShiwakeError(f"shard {assignment.number} cannot run on {socket.gethostname()}: {error}") from None
