"""Python's cycle collector, set for work that makes many short-lived objects beside large, lasting ones."""

import gc


def collect_garbage_seldom() -> None:
    gc.freeze()
    gc.set_threshold(30_000, 20, 10)
