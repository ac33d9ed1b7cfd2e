"""Run a command in a scratch folder, and measure its time and memory."""

import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

SHIWAKE = Path(sys.executable).with_name("shiwake")
MOST_SECONDS = 3 * 3600
NO_DELAY = ("-s", "DOWNLOAD_DELAY=0")


@dataclass
class Usage:
    started: float
    seconds: float = 0.0
    megabytes: float = float("nan")
    """Peak resident memory of the process itself, without its workers. Known only on Linux."""


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="shiwake-benchmark-") as name:
        yield Path(name)


def crawl(folder: Path, url: str, *words: str) -> Usage:
    # A saved page's scripts could put a real address together, so no browser may run them.
    return run(folder, SHIWAKE, "crawl", "directory", "-a", f"url={url}", "-s", "SHIWAKE_RENDER=never", *words)


def run(folder: Path, *command: str | Path) -> Usage:
    # The user's own store, settings and proxy must play no part.
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("SHIWAKE_", "SCRAPY_")) and not name.lower().endswith("_proxy")
    }
    log, ended = folder / "output.log", threading.Event()
    with log.open("wb") as output:
        usage = Usage(time.monotonic())
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output)
    threading.Thread(target=_watch, args=(process.pid, usage, ended), daemon=True).start()
    try:
        status = process.wait(MOST_SECONDS)
    finally:
        ended.set()
        process.kill()
    usage.seconds = time.monotonic() - usage.started
    if status:
        sys.exit(f"{log.read_text(errors='replace')[-3000:]}\n{command[0]} {command[1]} ended with status {status}")
    return usage


def _watch(pid: int, usage: Usage, ended: threading.Event) -> None:
    """getrusage would count the workers too."""
    while not ended.wait(0.1):
        with suppress(OSError):
            if match := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
                usage.megabytes = int(match[1]) * 1024 / 1e6
