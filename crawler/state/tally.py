"""What a run has done so far."""

from collections import Counter
from dataclasses import dataclass, field

from pipelines.clock import now
from pipelines.db.tables import Held, Outcome, UrlRecord


@dataclass
class Tally:
    queued: int = 0
    listings: int = 0
    faults: int = 0
    """At the end, how many errors were logged."""
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    """Of this run's visits, whatever the store has kept of earlier ones."""
    unchanged: int = 0
    """Of the stored pages."""
    hosts: int = 0
    listed_pages: int = 0
    """Stored for the first time, and so new examples."""
    started: float = field(default_factory=now)
    ending: str = ""
    """Why the run ended; empty while it goes on."""
    deferred: dict[str, tuple[float, str]] = field(default_factory=dict)
    """At the end, when each origin with URLs left is due, and why it is not yet."""
    unreadable: list[UrlRecord] = field(default_factory=list)
    """At the end, the category pages that could not be read."""
    doubtful: list[UrlRecord] = field(default_factory=list)
    """At the end, those that may have been misread."""
    held: list[Held] = field(default_factory=list)
    """At the end, the readings that this run held."""
    failures: list[str] = field(default_factory=list)
    """At the end, why the run as a whole has failed, if it has."""

    @property
    def pages(self) -> int:
        return self.outcomes[Outcome.STORED]

    @property
    def failed(self) -> int:
        return self.outcomes[Outcome.FAILED] + self.outcomes[Outcome.ERROR]

    @property
    def seconds(self) -> float:
        return now() - self.started


FINISHED, INTERRUPTED, FAILED = "finished", "interrupted", "an error"
