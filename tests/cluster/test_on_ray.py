"""With a real Ray, bound to loopback."""

import os
import re
import signal

import psutil
import pytest

from pipelines.stores.models import CURRENT_MODEL
from pipelines.stores.tables import PageVector, Prediction, ShardMessage
from tests.support.ray_nodes import RayNodes, kill
from tests.support.shards import corpus, shard_holder, shortest_rest, woven_web
from tests.support.shiwake import are_gone, finish, wait_until
from tests.support.web import page

LOCAL = {"SHIWAKE_RAY_ADDRESS": "local", "SHIWAKE_SHARDS": 2}


@pytest.fixture
def nodes(shiwake):
    nodes = RayNodes()
    shiwake.env |= nodes.env
    yield nodes
    nodes.close()


def test_a_node_that_dies_and_a_worker_that_freezes_cost_no_page_and_no_manners(web, shiwake, alone, nodes):
    directory, homes = woven_web(web, 12, chain=12)
    alone.crawl(directory)
    web.hits.clear()
    crawl = shiwake.start_crawl(directory, DOWNLOAD_DELAY=0.4, SHIWAKE_RAY_ADDRESS=nodes.address)
    wait_until(lambda: all(any(len(home.pages) > 2 for home in homes[number::2]) for number in (0, 1)))
    doomed, first = nodes.second_node(), [shard_holder(shiwake, number).pid for number in (0, 1)]
    (lost,) = (number for number, pid in enumerate(first) if pid in {process.pid for process in doomed})
    kill(doomed)
    frozen = psutil.Process(first[1 - lost])
    frozen.suspend()
    assert all(any("/deep11" not in home.pages for home in homes[number::2]) for number in (0, 1))
    wait_until(lambda: (holder := shard_holder(shiwake, 1 - lost)) and holder.pid != frozen.pid)
    if not are_gone([frozen]):
        frozen.resume()
    done = finish(crawl)
    assert shortest_rest(web) >= 0.4
    assert corpus(shiwake) == corpus(alone) and len(corpus(alone)) == 12 * 16
    assert "Finished" in done.stderr and "with 12 new listings" in done.stderr and not done.stdout


def test_every_command_runs_on_a_local_ray_that_keeps_to_loopback(web, shiwake, alone):
    directory, homes = woven_web(web, 8)
    crawl = shiwake.start_crawl(directory, DOWNLOAD_DELAY=0.5, **LOCAL)
    wait_until(lambda: any(home.pages for home in homes))
    family = [driver := psutil.Process(crawl.pid), *driver.children(recursive=True)]
    sockets = [each for each in psutil.net_connections() if each.pid in {process.pid for process in family}]
    assert sum(each.status == psutil.CONN_LISTEN for each in sockets) >= 4
    assert all(re.match(r"(::ffff:)?127\.|::1$", end.ip) for each in sockets for end in (each.laddr, each.raddr) if end)
    assert not any("dashboard.py" in " ".join(child.cmdline()) for child in driver.children())
    os.kill(crawl.pid, signal.SIGTERM)
    assert "left in the queue" in finish(crawl, 130).stderr
    wait_until(lambda: are_gone(family))
    with shiwake.store() as store:
        assert not store.has(ShardMessage, {})

    homes[0]["/"] += page("news", "/news")
    homes[0]["/news"] = page("the kettle is new")
    said = shiwake.run("recrawl", "--all", DOWNLOAD_DELAY=0, **LOCAL | {"SHIWAKE_SHARDS": 3}).stderr
    assert "stored 49 pages" in said and "Labelled 49 pages" in said
    alone.crawl(directory)
    assert corpus(shiwake) == corpus(alone)

    said = shiwake.run("rebuild", SHIWAKE_TAG_WEIGHTS='{"title": 9}', **LOCAL).stderr
    assert "Rebuilt 49 pages" in said
    alone.run("rebuild", SHIWAKE_TAG_WEIGHTS='{"title": 9}')
    shiwake.run("train")
    assert "Labelled 49 pages" in shiwake.run("label", **LOCAL).stderr
    with shiwake.store() as store, alone.store() as expected:
        assert store.find(PageVector, {}, ("key",)) == expected.find(PageVector, {}, ("key",))
        assert store.tally(Prediction, {}, ("model",)) == {(CURRENT_MODEL.read(store).id,): 49}
    assert corpus(shiwake) == corpus(alone)
