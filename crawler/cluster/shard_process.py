"""One shard's whole life: an ordinary crawl of its own hosts, under a lease of its own."""

import socket
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, cast

from msgspec.structs import replace
from scrapy.settings import Settings

from classifiers.errors import ShiwakeError
from crawler.cluster.plan import PLAN, Plan, report_of, shared_settings, software
from crawler.cluster.shard_client import ShardClient
from crawler.cluster.shard_lease import ShardLease
from crawler.components.settings_checks import check_scrapy_settings
from crawler.engine import run_session
from crawler.frontier.link_rules import LinkRules
from crawler.frontier.shards import Shard
from crawler.session import Session
from crawler.state.kept_settings import restore_settings
from crawler.state.lease import LeaseLost
from crawler.state.tally import INTERRUPTED, Tally
from crawler.taxonomy import directories
from pipelines.options import Options
from pipelines.remembered import ANALYSIS, analysis_fingerprint
from pipelines.stores.contract import MissingStore, Store, StoreError
from pipelines.stores.opening import open_store


class ShardStopped(ShiwakeError):
    """The shard left before the crawl's end, for a reason that need not stop a successor."""


@dataclass(frozen=True)
class Assignment:
    settings: Settings
    location: str
    run: str
    number: int
    own_options: Mapping[str, Any] = field(default_factory=dict)
    """Those that are this machine's to choose; the plan gives the rest."""


def run_shard(assignment: Assignment, progress: Callable[[Tally], str] | None = None) -> Tally:
    """Runs Scrapy, so once in a process."""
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
    restore_settings(assignment.settings, store)
    _check_machine(assignment, store, plan, options)
    lease.after_crash |= plan.after_crash
    session = Session(
        assignment.settings,
        store,
        LinkRules(options, directories.origins(store)),
        lease,
        unconfirmed=plan.unconfirmed,
        patient=plan.patient,
        shard=Shard(assignment.number, plan.shards),
        company=partial(ShardClient, plan=plan, lease_token=lease.token),
    )
    run_session(session, progress)
    client = cast(ShardClient, session.company)
    if isinstance(session.error, LeaseLost | StoreError):
        raise session.error
    was_interrupted = session.tally.ending == INTERRUPTED and not client.told_to_end
    ending, error = "" if was_interrupted else session.tally.ending, _in_words(assignment.number, session.error)
    store.write([report_of(assignment.number).row(replace(client.report(), ending=ending, error=error))])
    if session.error:
        raise ShiwakeError(error) from session.error
    if was_interrupted:
        raise ShardStopped(f"shard {assignment.number} was interrupted")
    return session.tally


def _in_words(number: int, error: Exception | None) -> str:
    if error is None or isinstance(error, ShiwakeError):
        return str(error or "")
    return f"shard {number} failed: {type(error).__name__}: {error}"


def _check_machine(assignment: Assignment, store: Store, plan: Plan, options: Options) -> None:
    try:
        if software() != plan.software:
            raise ShiwakeError(f"it has {software()}, and the crawl was started by {plan.software}")
        check_scrapy_settings(assignment.settings)
        for name, value in shared_settings(assignment.settings).items():
            if value != plan.settings[name]:
                raise ShiwakeError(f"its {name} is {value}, and shard 0's is {plan.settings[name]}")
        if analysis_fingerprint(options) != ANALYSIS.read(store):
            raise ShiwakeError("its dictionaries or stop words differ from those that the crawl was started with")
    except StoreError:
        raise
    except ShiwakeError as error:
        raise ShiwakeError(f"shard {assignment.number} cannot run on {socket.gethostname()}: {error}") from None
