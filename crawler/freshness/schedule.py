"""How long to leave a page before looking again, from an estimate of how often it changes."""

import math
from functools import lru_cache
from operator import mul
from typing import NamedTuple

from pipelines.clock import now
from pipelines.options import Options

# Times are in units of SHIWAKE_FIRST_INTERVAL. Before any evidence, the time between changes is log-normal.
_RATES = [math.exp(-step / 2) for step in range(-8, 13)]
_PRIOR = [-((math.log(rate * 6.4) / 2) ** 2) / 2 for rate in _RATES]
_REQUEST_COST = 0.085
"""A request must buy this much time for which the stored page is current."""
_MEMORY, _CHOICES = 0.95, 48


class History(NamedTuple):
    """A summary of a page's visits, in which older ones count for less."""

    visited: float = 0.0
    quiet: float = 0.0
    """The seconds between visits that found no change."""
    changes: float = 0.0
    changing: float = 0.0
    """The seconds between those that found one."""


def after_visit(past: tuple[float, ...], changed: bool, at: float, options: Options) -> tuple[History, float]:
    """Return the history with this visit added, and the next interval. `past` is empty for a first visit."""
    if not past:
        return History(at), min(max(options.first_interval, options.min_interval), options.max_interval)
    old = History(*past)
    gap = max(at - old.visited, options.min_interval)
    quiet, changes, changing = (_MEMORY * each for each in old[1:])
    history = History(at, quiet + gap * (not changed), changes + changed, changing + gap * changed)
    return history, _best_interval(history, changed, options)


def soon(options: Options) -> float:
    """Return when to revisit a held page: early enough for the next nightly run to find it due."""
    return now() + options.min_interval / 2


def _best_interval(history: History, changed: bool, options: Options) -> float:
    """Return the interval with the most expected freshness, less the cost of its requests."""
    unit = options.first_interval
    quiet, gap = history.quiet / unit, history.changing / history.changes / unit if history.changes else 1.0
    logs = [
        prior - rate * quiet + history.changes * math.log(-math.expm1(-rate * gap))
        for prior, rate in zip(_PRIOR, _RATES, strict=True)
    ]
    peak = max(logs)
    weights = [math.exp(each - peak) for each in logs]
    cost = _REQUEST_COST * sum(weights)
    # A page that is stale again at once is not worth keeping up with, but is not given up either.
    longest = max(min(2 * unit, options.max_interval), options.min_interval) if changed else options.max_interval
    choices = _choices(options.min_interval, longest, unit)
    return max(choices, key=lambda each: sum(map(mul, weights, choices[each])) - cost * unit / each)


@lru_cache(maxsize=8)
def _choices(shortest: float, longest: float, unit: float) -> dict[float, list[float]]:
    """Intervals, each with the share of it for which a page stays current at each rate."""
    steps = (shortest * (longest / shortest) ** (step / _CHOICES) for step in range(_CHOICES))
    return {
        interval: [-math.expm1(-rate * interval / unit) / (rate * interval / unit) for rate in _RATES]
        for interval in (*steps, longest)
    }
