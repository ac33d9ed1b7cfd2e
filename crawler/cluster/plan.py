"""The notes through which a coordinator and its shards keep in touch."""

from importlib.metadata import version

import msgspec
from scrapy.settings import Settings

from pipelines.db.notes import Fact
from pipelines.db.tables import Outcome
from pipelines.options import Options


class Plan(msgspec.Struct, frozen=True):
    """A run of a sharded crawl. It stays in the store until the run's pending messages have been applied."""

    lease: str
    """The token of the coordinator's lease, which also names the run."""
    shards: int
    options: Options
    """Without the store's address, which may hold a password."""
    software: str
    unconfirmed: str
    patient: bool
    after_crash: bool
    settings: dict[str, str] = {}
    """Those of Scrapy's that all shards must agree on."""
    caps: list[int] = []
    """Each shard's part of SHIWAKE_MAX_PAGES, where that is set."""
    ending: str = ""

    def cap_of(self, number: int) -> int | None:
        return self.caps[number] if self.caps else None


class Report(msgspec.Struct, frozen=True):
    """How a shard is getting on. A successor counts on from it."""

    lease: str = ""
    """The token of its writer's lease. The last write of a shard that was cut off may arrive after its successor's."""
    idle: bool = False
    full: bool = False
    """It is idle only because it has reached `cap`."""
    cap: int | None = None
    deliveries: int = 0
    """Goes up before messages leave the store, so that a shard cannot be woken and idle again unnoticed."""
    queued: int = 0
    listings: int = 0
    listed_pages: int = 0
    unchanged: int = 0
    hosts: int = 0
    faults: int = 0
    outcomes: dict[Outcome, int] = {}
    ending: str = ""
    """Why it stopped, where that is a reason for all to stop."""
    error: str = ""


PLAN = Fact("cluster_plan", Plan)


def report_of(number: int) -> Fact[Report]:
    return Fact(f"cluster_report {number}", Report)


def shared_settings(settings: Settings) -> dict[str, str]:
    numbers = {name: f"{settings.getfloat(name):.10g}" for name in ("DOWNLOAD_DELAY", "DOWNLOAD_MAXSIZE")}
    return numbers | {"ITEM_PIPELINES": str(sorted(map(str, settings.getdict("ITEM_PIPELINES").items())))}


def software() -> str:
    """tldextract carries the list of public suffixes, and so has a say in which shard a host belongs to."""
    return f"shiwake {version('shiwake')} with tldextract {version('tldextract')}"
