"""The fetching part of a crawl, done by shards."""

from msgspec.structs import replace
from scrapy.settings import Settings

from crawler.cluster.coordinator import Coordinator
from crawler.cluster.crew import Crew
from crawler.cluster.gathering import gather_up
from crawler.cluster.plan import Plan, shared_settings, software
from crawler.frontier.lease import Lease
from crawler.frontier.pending import hindrances, pending_origins
from crawler.frontier.shards import divide
from crawler.tally import Tally
from pipelines.clock import now
from pipelines.options import Options
from pipelines.stores.contract import Store


def fetch_in_shards(
    settings: Settings, store: Store, options: Options, lease: Lease, crew: Crew, *, unconfirmed: str, patient: bool
) -> tuple[Tally, Exception | None]:
    plan = Plan(
        lease=lease.token,
        shards=crew.shards,
        options=replace(options, store="-", ray_address="", shard=None, max_seconds=0),
        software=software(),
        unconfirmed=unconfirmed,
        patient=patient,
        after_crash=lease.after_crash,
        settings=shared_settings(settings),
        caps=divide(options.max_pages, crew.shards) if options.max_pages else [],
    )
    coordinator = Coordinator(settings, store, options, lease, crew, plan)
    coordinator.run()
    if lease.lost:
        raise lease.lost
    gather_up(store)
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
