"""How long a host is left alone after a reply, as Scrapy's settings ask."""

import random

from scrapy.settings import BaseSettings

from pipelines.net.pace import rest_after


class Delays:
    """Jitter and AutoThrottle only ever lengthen a delay."""

    def __init__(self, settings: BaseSettings) -> None:
        self._usual = settings.getfloat("DOWNLOAD_DELAY")
        slots = settings.getdict("DOWNLOAD_SLOTS").items()
        self._by_host = {name.lower(): float(slot["delay"]) for name, slot in slots if "delay" in slot}
        self._jitter_by_host = {name.lower(): float(slot["jitter"]) for name, slot in slots if "jitter" in slot}
        self.longest = max([self._usual, *self._by_host.values()])
        self._jitter = 0.0
        if settings.getpriority("DOWNLOAD_DELAY_JITTER"):
            self._jitter = settings.getfloat("DOWNLOAD_DELAY_JITTER")
        elif settings.getpriority("RANDOMIZE_DOWNLOAD_DELAY") and settings.getbool("RANDOMIZE_DOWNLOAD_DELAY"):
            self._jitter = 0.5
        self._adapts = settings.getbool("AUTOTHROTTLE_ENABLED")
        self._start, self._most, self._concurrency = (
            settings.getfloat(f"AUTOTHROTTLE_{name}") for name in ("START_DELAY", "MAX_DELAY", "TARGET_CONCURRENCY")
        )

    def of(self, host: str) -> float:
        """The shortest delay for the host, before its own robots.txt has a say."""
        return self._by_host.get(host, self._usual)

    def after(self, host: str, seconds_taken: float, delay: float, last: float | None) -> float:
        """The delay that a reply calls for. `last` is that after the previous page; None for a file of rules."""
        wanted = rest_after(seconds_taken)
        if self._adapts and last is not None:
            target = seconds_taken / self._concurrency
            wanted = max(wanted, min(max(target, ((last or self._start) + target) / 2), self._most))
        jitter = self._jitter_by_host.get(host, self._jitter)
        return max(wanted, delay * (1 + random.uniform(0, jitter))) if jitter else wanted
