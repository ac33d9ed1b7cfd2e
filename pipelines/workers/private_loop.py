"""An event loop for synchronous code, which also works where the caller's thread already runs one."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, Self, TypeVar

T = TypeVar("T")


def loop_is_running() -> bool:
    """Whether this thread is inside an event loop, as every cell of a notebook is."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


class PrivateLoop:
    """Like `asyncio.Runner`, but inside a running loop it uses a helper thread while the caller waits.

    Either way the loop stands still between calls of `run`, and Ctrl-C cancels the coroutine.
    """

    def __init__(self) -> None:
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        # Always the same thread: a user's pipeline may hold something that is bound to one, such as SQLite.
        self._thread = ThreadPoolExecutor(1, "shiwake-loop")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def create_task(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Schedule a coroutine, which advances during later calls of `run`."""
        return self._runner.get_loop().create_task(work)

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        """Run a coroutine to its end and return its result."""
        if not loop_is_running():
            return self._runner.run(work)
        loop = self._runner.get_loop()
        result = asyncio.run_coroutine_threadsafe(work, loop)
        running = self._thread.submit(lambda: loop.run_until_complete(asyncio.wrap_future(result, loop=loop)))
        try:
            return running.result()
        finally:
            # After Ctrl-C the loop must have stopped before the caller touches its tasks.
            result.cancel()
            wait([running])

    def close(self) -> None:
        """Cancel the remaining tasks and close the loop."""
        with self._thread:
            if loop_is_running():
                self._thread.submit(self._runner.close).result()
            else:
                self._runner.close()
