"""The fetching part of a crawl, done by shards."""

from msgspec.structs import replace
from scrapy.settings import Settings

from crawler.cluster.coordinator import Coordinator
from crawler.cluster.launchers import Launcher
from crawler.cluster.plan import Plan, shared_settings, software
from crawler.cluster.reconciling import reconcile
from crawler.components.context import CrawlContext
from crawler.engine import SpiderCall
from crawler.frontier.pending import hindrances, pending_origins
from crawler.frontier.shards import divide
from crawler.taxonomy import directories
from pipelines.clock import now
from pipelines.db.contract import Store


def fetch_in_shards(settings: Settings, spider: SpiderCall, launcher: Launcher, context: CrawlContext) -> None:
    store, options, lease = context.store, context.options, context.lease
    assert lease
    settings = settings.copy()
    # A shard has another environment, and another process's logging.
    settings.setdict({"SHIWAKE_LINK_POLICY": options.link_policy, "LOG_INSTALL_ROOT_HANDLER": True}, "cmdline")
    plan = Plan(
        lease=lease.token,
        shards=launcher.shards,
        options=replace(options, store="-", ray_address="", shard=None, max_seconds=0),
        software=software(),
        unconfirmed=context.unconfirmed,
        patient=context.patient,
        after_crash=lease.after_crash,
        settings=shared_settings(settings),
        caps=divide(options.max_pages, launcher.shards) if options.max_pages else [],
    )
    coordinator = Coordinator(settings, spider, store, options, lease, launcher, plan)
    coordinator.run()
    if lease.lost:
        raise lease.lost
    reconcile(store, options.link_policy)
    context.rules.directory_origins |= directories.origins(store)
    coordinator.tally.deferred = _deferred(store)
    context.tally, context.error = coordinator.tally, coordinator.error


def _deferred(store: Store) -> dict[str, tuple[float, str]]:
    deferred = {}
    for origin, outage, rest in hindrances(store, {origin for origin, _ in pending_origins(store)}):
        if outage:
            deferred[origin] = 0.0, outage.reason
        elif rest and rest.until > now():
            deferred[origin] = rest.until, rest.reason
    return deferred
