"""Talking to the person at the terminal. Results go to standard output, everything else to standard error."""

import re
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from crawler.reporting import Reporter

# Control characters, and the marks that reorder or break a line.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_PIPED_SECONDS = 10
_log_file: Path | None = None


def printable(text: str) -> str:
    """One line that a terminal will only show, whoever wrote the text."""
    return _UNPRINTABLE.sub(" ", text)


def log_to(path: Path) -> None:
    """Copy all that is said from now on to the file that Scrapy logs to, whatever the level."""
    global _log_file
    _log_file = path


def log(text: str) -> None:
    # Opened anew for each line, so that the file may be rotated. A full disk must not hide the line's own news.
    if _log_file:
        with suppress(OSError), _log_file.open("a", encoding="utf-8", errors="replace") as file:
            file.write(f"{time.strftime('%Y-%m-%d %H:%M:%S')} [shiwake] {text}\n")


def show(line: str) -> None:
    print(printable(line))


class Terminal(Reporter):
    """Writes to standard error, and to the log file if there is one."""

    def say(self, line: str) -> None:
        print(printable(line), file=sys.stderr, flush=True)
        log(printable(line))

    @contextmanager
    def live(self, line: Callable[[], str]) -> Iterator[None]:
        """Keep a line of progress up to date on a terminal, or print it now and then when piped."""
        if sys.stderr.isatty():
            from rich.console import Console
            from rich.live import Live
            from rich.text import Text

            with Live(
                console=Console(stderr=True),
                get_renderable=lambda: Text(line()),
                transient=True,
                redirect_stdout=False,
            ):
                yield
            return
        done = threading.Event()

        def report() -> None:
            while not done.wait(_PIPED_SECONDS):
                self.say(line())

        threading.Thread(target=report, daemon=True).start()
        try:
            yield
        finally:
            done.set()
