"""How operations tell of their progress. They log it, unless the command line has asked for it instead."""

import logging
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

logger = logging.getLogger("shiwake")


class Reporter:
    """Logs each message at INFO, and shows no running progress."""

    def say(self, line: str) -> None:
        logger.info("%s", line)

    def live(self, line: Callable[[], str]) -> AbstractContextManager[None]:
        return nullcontext()


_reporter = Reporter()


def report_to(reporter: Reporter) -> None:
    """Use this reporter for the rest of the process."""
    global _reporter
    _reporter = reporter


def say(line: str) -> None:
    """Report one line."""
    _reporter.say(line)


def live(line: Callable[[], str]) -> AbstractContextManager[None]:
    """Show a line of progress, which `line` gives anew each time, while the block runs."""
    return _reporter.live(line)


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def duration(seconds: float) -> str:
    for unit, size in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds:.0f} s"
