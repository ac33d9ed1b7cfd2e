"""Run a command in a scratch folder, and measure its time and memory."""

import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

SHIWAKE = Path(sys.executable).with_name("shiwake")
MOST_SECONDS = 3 * 3600
NO_DELAY = ("-s", "DOWNLOAD_DELAY=0")
# A saved page's scripts could put a real address together, so no browser may run them.
NO_BROWSER = ("-s", "SHIWAKE_RENDER=never")
_LOG = "output.log"


@dataclass
class Usage:
    started: float
    seconds: float = 0.0
    megabytes: float = float("nan")
    """Peak resident memory of the process itself, without its workers. Known only on Linux."""
    total_megabytes: float = 0.0
    """The highest sample of the resident memory of the process and its workers together."""
    cpu_seconds: float = 0.0
    status: int | None = None
    """None if it was stopped at the time limit."""


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="shiwake-benchmark-") as name:
        yield Path(name)


def crawl(folder: Path, url: str, *words: str) -> Usage:
    return run(folder, SHIWAKE, "crawl", "directory", "-a", f"url={url}", *NO_BROWSER, *words)


def run(folder: Path, *command: str | Path) -> Usage:
    """Ends the benchmark unless the command succeeds."""
    usage = measure(folder, command)
    if usage.status != 0:
        sys.exit(f"{last_output(folder)}\n{command[0]} {command[1]} ended with status {usage.status}")
    return usage


def measure(folder: Path, command: Sequence[str | Path], most_seconds: float = MOST_SECONDS) -> Usage:
    before = sum(os.times()[2:4])
    with started(folder, command) as process, watched(process.pid) as usage, suppress(subprocess.TimeoutExpired):
        usage.status = process.wait(most_seconds)
    usage.cpu_seconds = sum(os.times()[2:4]) - before
    return usage


def last_output(folder: Path) -> str:
    return (folder / _LOG).read_text(errors="replace")[-3000:]


@contextmanager
def started(folder: Path, command: Sequence[str | Path]) -> Iterator[subprocess.Popen[bytes]]:
    """It is killed on leaving the block, and its workers leave with it."""
    # The user's own store, settings and proxy must play no part.
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("SHIWAKE_", "SCRAPY_")) and not name.lower().endswith("_proxy")
    }
    with (
        (folder / _LOG).open("wb") as output,
        subprocess.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output) as process,
    ):
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def watched(pid: int) -> Iterator[Usage]:
    """Time the block, and sample a process's memory meanwhile."""
    usage, ended = Usage(time.monotonic()), threading.Event()
    watcher = threading.Thread(target=_watch, args=(pid, usage, ended), daemon=True)
    watcher.start()
    try:
        yield usage
    finally:
        usage.seconds = time.monotonic() - usage.started
        ended.set()
        watcher.join()


def _watch(pid: int, usage: Usage, ended: threading.Event) -> None:
    while True:
        with suppress(OSError, psutil.Error):
            family = [process := psutil.Process(pid), *process.children(recursive=True)]
            usage.total_megabytes = max(usage.total_megabytes, sum(each.memory_info().rss for each in family) / 1e6)
            if match := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
                usage.megabytes = int(match[1]) * 1024 / 1e6
        # Often at first, since a short command would otherwise end unseen.
        if ended.wait(0.02 if time.monotonic() - usage.started < 0.5 else 0.1):
            return
