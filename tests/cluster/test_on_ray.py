"""With a real Ray, bound to loopback."""

import psutil
import pytest

from pipelines.db.tables import PageVector
from tests.support.ray_nodes import RayNodes, kill
from tests.support.shards import corpus, shard_holder, shortest_rest, woven_web
from tests.support.shiwake import are_gone, finish, wait_until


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


def test_labelling_and_rebuilding_run_on_the_cluster(web, shiwake, alone, nodes):
    directory, _ = woven_web(web, 8)
    on_ray, weights = {"SHIWAKE_RAY_ADDRESS": nodes.address}, {"SHIWAKE_TAG_WEIGHTS": '{"title": 9}'}
    for each, settings in ((shiwake, on_ray), (alone, {})):
        each.crawl(directory)
        assert "Rebuilt 48 pages" in each.run("rebuild", **weights, **settings).stderr
        assert "Labelled 48 pages" in each.run("label", **settings).stderr
    with shiwake.store() as store, alone.store() as expected:
        assert store.find(PageVector, {}, ("key",)) == expected.find(PageVector, {}, ("key",))
    assert corpus(shiwake) == corpus(alone)
