import asyncio
import signal
import threading
import time

import psutil
import pytest

from pipelines.options import Options
from pipelines.workers.parallel import map_batches


class Sleep:
    """A job that a worker can unpickle without importing this file."""

    def __reduce__(self):
        return time.sleep, (60,)


def test_ctrl_c_in_a_running_loop_ends_the_workers():
    async def cell():
        return list(map_batches(max, Options(workers=1), [[Sleep()]]))

    children, threads = set(psutil.Process().children()), set(threading.enumerate())
    ctrl_c = threading.Timer(1, signal.pthread_kill, (threading.main_thread().ident, signal.SIGINT))
    # As in a notebook, which leaves Ctrl-C to raise KeyboardInterrupt in the cell.
    loop, start = asyncio.new_event_loop(), time.monotonic()
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background job ignores it.
    ctrl_c.start()
    with pytest.raises(KeyboardInterrupt):
        loop.run_until_complete(cell())
    loop.close()
    signal.signal(signal.SIGINT, before)
    assert time.monotonic() - start < 20 and set(psutil.Process().children()) <= children
    assert not [each for each in set(threading.enumerate()) - threads if each.name.startswith("shiwake")]
