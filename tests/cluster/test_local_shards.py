"""SHIWAKE_RAY_ADDRESS=local, where Ray is not installed."""

import os
import signal

import psutil
import pytest

from pipelines.db.models import CURRENT_MODEL
from pipelines.db.tables import PageVector, Prediction, ShardMessage
from tests.support.shards import corpus, shard_holder, shortest_rest, woven_web
from tests.support.shiwake import are_gone, finish, wait_until
from tests.support.web import page

LOCAL = {"SHIWAKE_RAY_ADDRESS": "local", "SHIWAKE_SHARDS": 2}
DIE_AFTER_WRITING = """
import os, warnings
with warnings.catch_warnings(action="ignore"):
    from pipelines.db.mongo import MongoStore

def write(self, changes, write=MongoStore.write):
    write(self, changes := list(changes))
    for kind in {"Listing", "Page"} & {type(change).__name__ for change in changes}:
        if not os.path.exists(f"died-{kind}"):
            open(f"died-{kind}", "w").close()
            os._exit(9)

MongoStore.write = write
"""


@pytest.fixture(autouse=True)
def without_ray(shiwake):
    (shiwake.folder / "sitecustomize.py").write_text("import sys; sys.modules['ray'] = None")


def test_a_shard_that_dies_or_is_stopped_is_started_again(web, shiwake, alone):
    directory, homes = woven_web(web, 6, chain=12)
    alone.crawl(directory)
    web.hits.clear()
    crawl = shiwake.start_crawl(directory, DOWNLOAD_DELAY=0.3, **LOCAL)
    wait_until(lambda: any(home.pages for home in homes))
    ended = []
    for how in (signal.SIGKILL, signal.SIGTERM, signal.SIGKILL, signal.SIGKILL, signal.SIGKILL):
        wait_until(lambda: (holder := shard_holder(shiwake, 1)) and holder.pid not in ended)
        ended.append(shard_holder(shiwake, 1).pid)
        os.kill(ended[-1], how)
    assert "Labelled 96 pages" in finish(crawl).stderr
    assert shortest_rest(web) >= 0.3 and corpus(shiwake) == corpus(alone)


def test_the_summary_counts_what_a_shard_wrote_but_did_not_live_to_report(web, shiwake):
    (shiwake.folder / "sitecustomize.py").write_text(DIE_AFTER_WRITING)
    directory, _ = woven_web(web, 8)
    said = shiwake.crawl(directory, **LOCAL).stderr
    assert {each.name for each in shiwake.folder.glob("died-*")} == {"died-Listing", "died-Page"}
    assert f"read {len(directory)} category pages with 8 new listings, and stored 48 pages" in said


def test_every_command_runs_and_no_process_is_left(web, shiwake, alone):
    directory, homes = woven_web(web, 8)
    crawl = shiwake.start_crawl(directory, DOWNLOAD_DELAY=0.5, **LOCAL)
    wait_until(lambda: any(home.pages for home in homes))
    family = [driver := psutil.Process(crawl.pid), *driver.children(recursive=True)]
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
