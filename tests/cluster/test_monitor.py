import pytest

from crawler.cluster.monitor import ShardMonitor
from crawler.cluster.plan import Report, report_of
from crawler.frontier.messages import NothingElseDue, message_to
from crawler.state.lease_owners import shard_lease_key, this_process, value_of
from pipelines.db.contract import Delete
from pipelines.db.sqlite import SqliteStore
from pipelines.db.tables import Note, ShardMessage


@pytest.fixture
def store():
    """With two idle shards."""
    with SqliteStore(":memory:") as store:
        for number in (0, 1):
            lease = Note(shard_lease_key(number), value_of(this_process("now")))
            store.write([lease, report_of(number).row(Report("now", idle=True))])
        yield store


def test_a_shard_that_was_woken_and_is_idle_again_keeps_the_crawl_going(store):
    store.write([message_to(1, NothingElseDue())])
    (roll := ShardMonitor(store, 2)).call()
    assert not roll.is_quiet()
    store.write([report_of(1).row(Report("now", idle=True, deliveries=1)), Delete(ShardMessage, {})])
    assert not roll.is_quiet()
    assert roll.is_quiet()


def test_a_predecessors_word_does_not_end_the_crawl(store):
    store.write([report_of(1).row(Report("before", idle=True))])
    (roll := ShardMonitor(store, 2)).call()
    assert not roll.is_quiet()
