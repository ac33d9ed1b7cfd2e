"""A job that runs in the background, never twice at once, and whose state can be shown."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from classifiers.errors import ShiwakeError

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Status:
    state: Literal["idle", "running", "done", "failed"] = "idle"
    error: str = ""


class BackgroundJob:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self.status = Status()

    def start(self, work: Callable[[], None]) -> bool:
        with self._lock:
            if self.status.state == "running":
                return False
            self.status = Status("running")
        threading.Thread(target=self._run, args=(work,), daemon=True).start()
        return True

    def _run(self, work: Callable[[], None]) -> None:
        try:
            work()
        except ShiwakeError as error:
            self.status = Status("failed", str(error))
        except Exception as error:
            logger.exception("A background job failed")
            self.status = Status("failed", f"{type(error).__name__}: {error}")
        else:
            self.status = Status("done")
