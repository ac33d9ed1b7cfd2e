"""The notes through which a coordinator and its shards keep in touch."""

from importlib.metadata import version

import msgspec

from pipelines.options import Options
from pipelines.stores.notes import Fact
from pipelines.stores.tables import Outcome


class Plan(msgspec.Struct, frozen=True):
    """A run of a sharded crawl. It stays in the store until what the run left in the post has been gathered up."""

    lease: str
    """The token of the coordinator's lease, which also names the run."""
    shards: int
    options: Options
    """Without the store's address, which may hold a password."""
    software: str
    unconfirmed: str
    patient: bool
    after_crash: bool
    ending: str = ""


class Report(msgspec.Struct, frozen=True):
    """How a shard is getting on. A successor counts on from it."""

    idle: bool = False
    deliveries: int = 0
    """Goes up before letters leave the store, so that a shard cannot be woken and idle again unnoticed."""
    queued: int = 0
    listings: int = 0
    listed_pages: int = 0
    hosts: int = 0
    faults: int = 0
    outcomes: dict[Outcome, int] = {}
    ending: str = ""
    """Why it stopped, where that is a reason for all to stop."""
    error: str = ""


PLAN = Fact("cluster_plan", Plan)


def report_of(number: int) -> Fact[Report]:
    return Fact(f"cluster_report {number}", Report)


def software() -> str:
    """tldextract carries the list of public suffixes, and so has a say in which shard a host belongs to."""
    return f"shiwake {version('shiwake')} with tldextract {version('tldextract')}"
