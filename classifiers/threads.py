"""Running independent fits side by side. NumPy and SciPy give up the GIL for most of that work."""

from collections.abc import Callable, Iterable
from concurrent.futures import Future
from threading import Thread
from typing import TypeVar

A = TypeVar("A")
B = TypeVar("B")


def in_threads(function: Callable[[A], B], items: Iterable[A], threads: int) -> list[B]:
    """The results in order. With one thread it is the caller's own, which is all that some plugins can use."""
    if threads == 1:
        return list(map(function, items))
    jobs = [(item, Future[B]()) for item in items]
    waiting = iter(jobs)

    def work() -> None:
        for item, future in waiting:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(function(item))
                except BaseException as error:
                    future.set_exception(error)

    # An executor would make Ctrl-C wait for the fits under way, and multiprocessing's ThreadPool needs /dev/shm.
    for _ in range(threads):
        Thread(target=work, daemon=True).start()
    try:
        return [future.result() for _, future in jobs]
    finally:
        for _, future in jobs:
            future.cancel()
