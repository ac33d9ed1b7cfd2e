"""How long a host is left alone after each kind of answer."""

from pipelines.net.retry_after import seconds_asked

SLOW_DOWN = frozenset({429, 503})
LONGEST_WAIT = 7 * 86400.0

_PROMPT_SECONDS = 0.25
_LONGEST_SLOW_REST = 60.0
_FIRST_BACKOFF, _LONGEST_BACKOFF = 5.0, 86400.0


def rest_after(seconds_taken: float) -> float:
    """A slow answer is the first sign of a server under strain."""
    return min(2 * max(seconds_taken - _PROMPT_SECONDS, 0), _LONGEST_SLOW_REST)


def pause_for(retry_after: str, server_date: str, backoffs: int, now: float) -> float:
    """The pause after a 429 or 503, which followed `backoffs` others in a row."""
    backoff = min(_FIRST_BACKOFF * 3.0 ** min(backoffs, 20), _LONGEST_BACKOFF)
    if (asked := seconds_asked(retry_after, server_date, now)) is None:
        return backoff
    # A server that keeps refusing needs more than it asks for.
    return min(max(asked, 1.0 if backoffs < 2 else backoff / 9), LONGEST_WAIT)
