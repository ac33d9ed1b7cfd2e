"""Running independent fits side by side. NumPy and SciPy give up the GIL for most of that work."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

A = TypeVar("A")
B = TypeVar("B")


def in_threads(function: Callable[[A], B], items: Iterable[A], threads: int) -> list[B]:
    """The results in order. With one thread it is the caller's own, which is all that some plugins can use."""
    if threads == 1:
        return list(map(function, items))
    with ThreadPoolExecutor(threads, "shiwake-fit") as pool:
        return list(pool.map(function, items))
