"""`recrawl --watch`. Each round is this same command in a new process, which gives its memory back."""

import signal
import subprocess
import sys
import threading
import time

from classifiers.errors import ShiwakeError
from crawler.cluster.launchers import check_cluster_settings
from crawler.operations.recrawl import when_due
from crawler.reporting import say
from crawler.state.lease_owners import current_owner
from pipelines.clock import timestamp
from pipelines.db.contract import Store, StoreError
from pipelines.options import Options

_LOOK_SECONDS, _TICK_SECONDS = 60, 1
_FIRST_RETRY, _LAST_RETRY = 60.0, 3600.0
# A round has a price, so pages that fall due close together share one.
_ROUNDS_PER_INTERVAL = 100


class Watch:
    def __init__(self, store: Store, options: Options) -> None:
        check_cluster_settings(options)
        if options.shard is not None:
            raise ShiwakeError("shards that are started by hand cannot --watch; start them all on a schedule")
        self._store, self._gap = store, options.min_interval / _ROUNDS_PER_INTERVAL
        self._stop = threading.Event()
        self._round: subprocess.Popen[bytes] | None = None

    def run(self, *, everything_first: bool) -> None:
        """Returns after SIGTERM or Ctrl-C. A round that fails is tried again later."""
        when_due(self._store)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._on_signal)
        command = [sys.executable, *(word for word in sys.orig_argv[1:] if word not in ("--watch", "--all"))]
        extra, earliest, retry = ["--all"] if everything_first else [], 0.0, _FIRST_RETRY
        while self._wait(earliest, at_once=bool(extra)):
            # In its own session, so that it gets one signal, from here, and winds down.
            self._round = subprocess.Popen([*command, *extra], start_new_session=True)
            if self._stop.is_set():
                self._round.terminate()
            failed = self._round.wait() != 0
            earliest, extra = time.time() + (retry if failed else self._gap), []
            retry = min(2 * retry, _LAST_RETRY) if failed else _FIRST_RETRY

    def _wait(self, earliest: float, *, at_once: bool) -> bool:
        told = 0.0
        while not self._stop.is_set():
            try:
                due = max(earliest, 0 if at_once else when_due(self._store))
                if current_owner(self._store):
                    due = time.time() + 5
            except StoreError as error:
                say(f"shiwake: {error}")
                due = time.time() + _LOOK_SECONDS
            if due <= time.time():
                return True
            if abs(due - told) > _LOOK_SECONDS:
                say(f"Sleeping until {timestamp(told := due)}.")
            self._sleep(min(due - time.time(), _LOOK_SECONDS))
        return False

    def _sleep(self, seconds: float) -> None:
        """By the wall clock, as due dates are: a timer stands still while the machine sleeps or is paused."""
        start = time.time()
        while 0 <= (slept := time.time() - start) < seconds:
            if self._stop.wait(min(seconds - slept, _TICK_SECONDS)):
                return

    def _on_signal(self, *_: object) -> None:
        self._stop.set()
        if self._round:
            self._round.terminate()
