"""Running independent fits side by side. NumPy and SciPy give up the GIL for most of that work."""

from collections.abc import Callable, Iterable
from multiprocessing.pool import ThreadPool
from typing import TypeVar

A = TypeVar("A")
B = TypeVar("B")


def in_threads(function: Callable[[A], B], items: Iterable[A], threads: int) -> list[B]:
    """The results in order. With one thread it is the caller's own, which is all that some plugins can use."""
    if threads == 1:
        return list(map(function, items))
    # Unlike an executor's, these threads are daemons, so Ctrl-C does not wait for the fits under way.
    with ThreadPool(threads) as pool:
        return pool.map(function, items, chunksize=1)
