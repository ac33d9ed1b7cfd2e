"""The fetching part of a crawl, done by shards."""

from msgspec.structs import replace
from scrapy.settings import Settings

from crawler.cluster.coordinator import Coordinator
from crawler.cluster.launchers import Launcher
from crawler.cluster.plan import Plan, shared_settings, software
from crawler.cluster.reconciling import reconcile
from crawler.frontier.pending import hindrances, pending_origins
from crawler.frontier.shards import divide
from crawler.state.lease import Lease
from crawler.state.tally import Tally
from pipelines.clock import now
from pipelines.options import Options
from pipelines.stores.contract import Store


def fetch_in_shards(
    settings: Settings,
    store: Store,
    options: Options,
    lease: Lease,
    launcher: Launcher,
    *,
    unconfirmed: str,
    patient: bool,
) -> tuple[Tally, Exception | None]:
    plan = Plan(
        lease=lease.token,
        shards=launcher.shards,
        options=replace(options, store="-", ray_address="", shard=None, max_seconds=0),
        software=software(),
        unconfirmed=unconfirmed,
        patient=patient,
        after_crash=lease.after_crash,
        settings=shared_settings(settings),
        caps=divide(options.max_pages, launcher.shards) if options.max_pages else [],
    )
    coordinator = Coordinator(settings, store, options, lease, launcher, plan)
    coordinator.run()
    if lease.lost:
        raise lease.lost
    reconcile(store)
    coordinator.tally.deferred = _deferred(store)
    return coordinator.tally, coordinator.error


def _deferred(store: Store) -> dict[str, tuple[float, str]]:
    deferred = {}
    for origin, outage, rest in hindrances(store, {origin for origin, _ in pending_origins(store)}):
        if outage:
            deferred[origin] = 0.0, outage.reason
        elif rest and rest.until > now():
            deferred[origin] = rest.until, rest.reason
    return deferred
