import asyncio
import random
import resource
import signal
import time

import msgspec
import psutil
import pytest

from classifiers.errors import ShiwakeError
from crawler.state.lease import Lease
from crawler.state.lease_owners import LeaseOwner
from crawler.state.write_queue import WriteQueue
from pipelines.db.contract import StoreError
from pipelines.db.tables import Note
from pipelines.stores.opening import open_store
from tests.support.mongod import Mongod
from tests.support.shiwake import are_gone, finish, wait_until
from tests.support.web import Reply, page, redirect


def wide_web(web, sites):
    """A directory, and the label source and depth that each page should end up with."""
    expected, tree, elsewhere = {}, {}, web.site("127.2.0.1", {"*": lambda hit: page(hit.path)})
    for n in range(sites):
        site = web.site(f"127.1.0.{n + 1}", {"/old": redirect("/"), "*": lambda hit: page(f"{hit.host} {hit.path}")})
        site["/"] = page(f"home {n}", "/a", "/b", elsewhere.url(f"/{n}"))
        site["/a"] = page(f"a {n}", "/c", "/d", "/b")
        tree.setdefault(f"C{n % 5}", []).append(site.url("/old"))
        expected |= {site.url(): ("listed", 0), elsewhere.url(f"/{n}"): (None, 1)}
        expected |= {site.url(f"/{name}"): ("inherited", 1 + (name in "cd")) for name in "abcd"}
    return web.directory(tree), expected


def corpus(shiwake):
    return {url: (row["label_source"], row["depth"]) for url, row in shiwake.export("--all").items()}


@pytest.mark.usefixtures("on_each_store")
def test_kills_at_random_moments_lose_nothing(web, shiwake):
    directory, expected = wide_web(web, 150)
    chance, asked = random.Random(3), []
    for _ in range(5):
        web.hits.clear()
        crawl, enough = shiwake.start_crawl(directory), chance.randrange(1, 330)
        wait_until(lambda: len(web.hits) >= enough or crawl.poll() is not None)  # noqa: B023
        time.sleep(chance.random() * 0.05)
        helpers = psutil.Process(crawl.pid).children(recursive=True)
        crawl.kill()
        crawl.communicate()
        wait_until(lambda: are_gone(helpers))  # noqa: B023
        asked.append({(hit.host, hit.path) for hit in web.hits})
        assert web.repeats() == 0 and asked[-1]
    web.hits.clear()
    shiwake.crawl(directory)
    asked.append({(hit.host, hit.path) for hit in web.hits})
    assert all(len(killed & set().union(*asked[after:])) <= 200 for after, killed in enumerate(asked, 1))
    assert corpus(shiwake) == expected


def test_after_a_kill_a_host_still_gets_its_rest(web, shiwake):
    a = web.site("a", {"/robots.txt": "User-agent: *\nCrawl-delay: 3", "/": Reply(page("a"), wait=0.2)})
    crawl = shiwake.start_crawl(web.directory({"A": [a.url()]}))
    wait_until(lambda: a.pages)
    crawl.kill()
    wait_until(lambda: a.hits[-1].end)
    shiwake.crawl()
    assert min(a.rests()) >= 3


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_does_not_wait_for_a_hung_host(web, shiwake, number):
    hung = web.site("hung", {"/": Reply(page("late"), wait=600)})
    crawl = shiwake.start_crawl(web.directory({"A": [hung.url()]}), DOWNLOAD_TIMEOUT=600)
    wait_until(lambda: hung.pages)
    helpers = psutil.Process(crawl.pid).children(recursive=True)
    crawl.send_signal(number)
    said = finish(crawl, 130).stderr
    assert "1 URL left in the queue" in said and "Traceback" not in said and are_gone(helpers)


def test_dead_workers_lose_nothing(web, shiwake):
    directory, expected = wide_web(web, 40)
    crawl = shiwake.start_crawl(directory)
    for enough in (150, 250):
        wait_until(lambda: len(web.hits) > enough)  # noqa: B023
        for worker in psutil.Process(crawl.pid).children():
            worker.kill()
    finish(crawl)
    assert corpus(shiwake) == expected and web.repeats() == 0


def test_a_full_disk_loses_nothing(web, shiwake):
    directory, expected = wide_web(web, 40)
    small_disk = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1_200_000, 1_200_000))}
    (line,) = finish(shiwake.start_crawl(directory, popen=small_disk), 1).stderr.splitlines()
    assert "cannot use the store" in line and web.hits
    shiwake.crawl(directory)
    assert corpus(shiwake) == expected


def test_a_mongodb_restart_loses_nothing(web, shiwake, tmp_path_factory):
    server = Mongod(tmp_path_factory.mktemp("restarted"))
    try:
        shiwake.use(f"{server.url}/corpus")
        directory, expected = wide_web(web, 40)
        crawl = shiwake.start_crawl(directory)
        wait_until(lambda: len(web.hits) > 200)
        server.kill()
        server.start()
        finish(crawl)
        assert corpus(shiwake) == expected and web.repeats() == 0
    finally:
        server.kill()


def test_calls_in_line_do_not_each_wait_for_a_store_that_has_failed(location):
    def read():
        asked.append(1)
        return store.find(Note, {})

    async def ask():
        books = WriteQueue(None, None)
        return await asyncio.gather(*(books.call(read) for _ in range(200)), return_exceptions=True)

    asked, store = [], open_store(location, create=True)
    store.close()
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        assert all(isinstance(each, StoreError) for each in runner.run(ask())) and len(asked) == 1


@pytest.mark.usefixtures("on_each_store")
def test_a_second_crawl_is_refused(web, shiwake):
    a = web.site("a", {"/": Reply(page("a"), wait=600)})
    directory = web.directory({"A": [a.url()]})
    first = shiwake.start_crawl(directory)
    wait_until(lambda: a.pages)
    assert f"another crawl (process {first.pid}" in shiwake.refuses("crawl", "directory")
    assert "being crawled" in shiwake.run("status").stdout and web.repeats() == 0


def test_a_lease_from_another_machine_is_taken_only_once_it_stops_beating(location, monkeypatch):
    def beat():
        store.write([Note("lease", msgspec.json.encode(LeaseOwner("far", "far", 1, 0, str(time.time()))).decode())])

    monkeypatch.setattr("crawler.state.lease.DEAD_AFTER_SECONDS", 0.5)
    with open_store(location, create=True) as store:
        beat()
        with monkeypatch.context() as patch:
            patch.setattr("crawler.state.lease.time.sleep", lambda _: beat())
            with pytest.raises(ShiwakeError, match="process 1 on far"):
                Lease(store).acquire()
        (lease := Lease(store)).acquire()
        assert lease.is_held() and lease.after_crash
