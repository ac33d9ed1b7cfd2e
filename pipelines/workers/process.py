"""The inside of a worker process: jobs in on standard input, results out, in order."""

import os
import pickle
import signal
import struct
import sys
import threading
import time
from contextlib import suppress
from typing import Any

from classifiers.errors import ShiwakeError
from pipelines.workers.memory import collect_garbage_seldom

HEADER = struct.Struct("!I")


class Message(list[bytes]):
    """A value's pickle in pieces. Large byte strings, such as pages, are pieces of their own and are not copied."""

    def __init__(self, value: object) -> None:
        pickle.Pickler(self, pickle.HIGHEST_PROTOCOL).dump(value)

    def write(self, piece: bytes) -> None:
        self.append(bytes(piece))


def serve() -> None:
    # There is a worker per core already.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    # Under `stty tostop`, printing from outside the terminal's foreground group would stop it.
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)
    collect_garbage_seldom()
    threading.Thread(target=_leave_with_parent, args=(os.getppid(),), daemon=True).start()
    jobs, results = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A plugin's print() must not land among the results.
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError):
        os.nice(pickle.load(jobs))
        result: object = "ready"
        while True:
            pieces = Message(result)
            results.writelines([HEADER.pack(sum(map(len, pieces))), *pieces])
            results.flush()
            result = _attempt(*pickle.load(jobs))
    os._exit(0)


def _attempt(function: Any, arguments: tuple[object, ...], cpu_seconds: float) -> tuple[bool, object]:
    # The signal's default action ends the process, even in the middle of C code.
    signal.setitimer(signal.ITIMER_PROF, cpu_seconds, cpu_seconds)
    try:
        return True, function(*arguments)
    except ShiwakeError as error:
        return False, ShiwakeError(str(error))
    except Exception as error:
        return False, f"{type(error).__name__}: {error}"
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def restart_clock() -> None:
    """For a job of several pages, each of which has the whole time limit. Outside a worker it does nothing."""
    if limit := signal.getitimer(signal.ITIMER_PROF)[1]:
        signal.setitimer(signal.ITIMER_PROF, limit, limit)


def _leave_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.25)
    os._exit(0)
