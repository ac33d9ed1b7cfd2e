"""The fetching part of a crawl, done by shards."""

from msgspec.structs import replace
from scrapy.settings import Settings

from crawler.cluster.coordinator import Coordinator
from crawler.cluster.crew import Crew
from crawler.cluster.gathering import gather_up
from crawler.cluster.plan import Plan, shared_settings, software
from crawler.frontier.lease import Lease
from crawler.frontier.pending import pending_origins
from crawler.frontier.shards import divide
from crawler.tally import Tally
from pipelines.clock import now
from pipelines.options import Options
from pipelines.stores.contract import Store
from pipelines.stores.tables import Outage, Rest
from pipelines.urls import split


def fetch_in_shards(
    settings: Settings, store: Store, options: Options, lease: Lease, crew: Crew, *, unconfirmed: str, patient: bool
) -> tuple[Tally, Exception | None]:
    shared = replace(options, store="-", ray_address="", shard=None, max_seconds=0)
    plan = Plan(lease.token, crew.shards, shared, software(), unconfirmed, patient, lease.after_crash)
    caps = divide(options.max_pages, crew.shards) if options.max_pages else []
    plan = replace(plan, settings=shared_settings(settings), caps=caps)
    coordinator = Coordinator(settings, store, options, lease, crew, plan)
    coordinator.run()
    if lease.lost:
        raise lease.lost
    gather_up(store)
    coordinator.tally.deferred = _deferred(store)
    return coordinator.tally, coordinator.error


def _deferred(store: Store) -> dict[str, tuple[float, str]]:
    origins = {origin for origin, _ in pending_origins(store)}
    rests = store.get(Rest, (split(origin).host for origin in origins))
    resting = {
        origin: (rest.until, rest.reason)
        for origin in origins
        if (rest := rests.get(split(origin).host)) and rest.until > now()
    }
    return resting | {origin: (0.0, outage.reason) for origin, outage in store.get(Outage, origins).items()}
