"""What each kind of error means for the URL that it befell."""

from scrapy.exceptions import CloseSpider, DropItem, IgnoreRequest
from scrapy.settings import BaseSettings

from crawler.fetching.failures import (
    BrokenReply,
    Disallowed,
    FetchError,
    HostBlocked,
    MiningRefused,
    NoAnswer,
    NotNow,
    OutOfBounds,
    Unsuitable,
)
from crawler.politeness.circuit_breaker import CircuitBreaker, Trouble
from crawler.rendering.renderer import MORE_VISITS, ScriptsNotNow
from crawler.state.visits import Ended, Postponed, Redirected, Visit
from pipelines.clock import now
from pipelines.db.tables import Code, Outcome, UrlRecord
from pipelines.net.bare_domains import next_guess
from pipelines.stages import OptedOut, Unstorable
from pipelines.workers.pool import Abandoned, JobError

_OUTCOMES: tuple[tuple[tuple[type[Exception], ...], Outcome], ...] = (
    ((Disallowed,), Outcome.DISALLOWED),
    ((MiningRefused, OptedOut), Outcome.OPTED_OUT),
    ((HostBlocked,), Outcome.BLOCKED),
    ((OutOfBounds,), Outcome.OUT_OF_BOUNDS),
    ((Unsuitable, Unstorable), Outcome.UNSUITABLE),
    ((DropItem, IgnoreRequest), Outcome.DROPPED),
    ((FetchError, JobError), Outcome.FAILED),
)


class VisitOver(IgnoreRequest):
    """Raised by a downloader middleware for a response to the frontier that holds no page for the spider."""

    def __init__(self, visit: Visit) -> None:
        self.visit = visit


def outcome_of(error: BaseException) -> tuple[Outcome, str] | None:
    """With its reason, where the URL is not tried again; None for an error that nothing expected."""
    if not (outcome := next((outcome for kinds, outcome in _OUTCOMES if isinstance(error, kinds)), None)):
        return None
    return outcome, str(error) or "a pipeline or middleware dropped it"


def visit_after(
    record: UrlRecord, error: BaseException, breaker: CircuitBreaker, settings: BaseSettings
) -> Visit | None:
    """For a URL from the frontier, which does its own retries. Tells the circuit breaker too."""
    reason = str(error)
    match error:
        case NotNow(until=until):
            breaker.hold(record.origin, max(until, now()))
            return Postponed(record, reason, MORE_VISITS + 1 if isinstance(error, ScriptsNotNow) else None)
        case Abandoned() | CloseSpider():
            return Postponed(record, reason)
        case NoAnswer() | BrokenReply() if url := _next_guess(record):
            return Redirected(record, url, reason, code=Code.NEXT_GUESS)
        case NoAnswer():
            breaker.failed(record.origin, Trouble.NO_ANSWER, reason)
            return Postponed(record, reason)
        case BrokenReply():
            breaker.failed(record.origin, blame(record, Trouble.BROKEN_REPLY), reason)
            return Postponed(record, reason, tries(settings))
        case OptedOut(links=links, unindexed=unindexed):
            return Ended(record, Outcome.OPTED_OUT, reason, links, unindexed)
        case Unsuitable():
            breaker.answered(record.origin)
    return Ended(record, *ending) if (ending := outcome_of(error)) else None


def _next_guess(record: UrlRecord) -> str | None:
    """None for an address that has answered before, or that the next guess has redirected back to."""
    has_failed = record.code == Code.NEXT_GUESS
    is_open = record.outcome == (Outcome.REDIRECTED if has_failed else Outcome.QUEUED)
    return next_guess(record.url) if record.is_guess and is_open else None


def tries(settings: BaseSettings) -> int:
    return 1 + settings.getint("RETRY_TIMES") * settings.getbool("RETRY_ENABLED")


def blame(record: UrlRecord, trouble: Trouble) -> Trouble:
    return Trouble.SAME_URL_AGAIN if record.attempts else trouble
