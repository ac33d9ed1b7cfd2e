"""A run for a command that removes pages and must not wait for a crawl."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from classifiers.errors import ShiwakeError
from crawler.freshness.history import last_run
from crawler.state.lease import leased
from crawler.state.runs import RunRecord
from pipelines.db.contract import Store


@contextmanager
def side_run(store: Store, command: str) -> Iterator[tuple[int, bool]]:
    """Yield the run number to record changes under, and False if that is the run of a crawl under way."""
    with ExitStack() as stack:
        try:
            lease = stack.enter_context(leased(store.location))
            is_alone = True
        except ShiwakeError:
            is_alone = False
        if is_alone:
            stack.enter_context(RunRecord(store)).begin(command, lease.token)
        yield last_run(store), is_alone
