import sys
import threading

import pytest

from classifiers.threads import in_threads


def test_items_run_side_by_side_and_keep_their_order():
    both = threading.Barrier(2, timeout=30)

    def double(number):
        both.wait()
        return 2 * number

    assert in_threads(double, range(6), 2) == [0, 2, 4, 6, 8, 10]


def test_an_exit_in_a_thread_reaches_the_caller():
    with pytest.raises(SystemExit, match="first"):
        in_threads(sys.exit, ["first", "second", "third"], 2)
