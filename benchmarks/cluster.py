"""Whether shards pay, and what a page costs MongoDB.

    python benchmarks/cluster.py mongodb://localhost [CORPUS] [--copies 2] [--pages 5000] [--outbound 5]
                                 [--runs 1x1 2x2 4x2]

Each run is SHARDSxCORES; 0 shards is an unsharded crawl. The crawl, the web server and MongoDB are all pinned to that
many cores, so this needs Linux, and a mongod on this machine that nothing else is using. The figures cover the whole
command, training and labelling too. Each page gains --outbound links to pages of other sites.
"""

import argparse
import os
import random
import resource
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from corpus_sites import add_corpus
from generated import PAGES_PER_SITE
from loopback import HOME, Server, reply
from running import NO_DELAY, crawl, scratch_folder
from scratch_mongo import MongoClient, bytes_on_disk, scratch_database
from sites import add_directory, add_generated

READS, WRITES = ("find", "getMore", "aggregate"), ("insert", "update", "delete")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mongo")
    parser.add_argument("corpus", type=Path, nargs="?")
    parser.add_argument("--copies", type=int, default=2)
    parser.add_argument("--pages", type=int, default=5000)
    parser.add_argument("--outbound", type=int, default=5)
    parser.add_argument("--runs", nargs="+", default=["1x1", "2x2", "4x2"])
    arguments = parser.parse_args()

    server = Server()
    if arguments.corpus:
        listings = add_corpus(server, arguments.corpus, arguments.copies)
    else:
        listings = add_generated(server, arguments.pages // PAGES_PER_SITE)
    link_sites(server, arguments.outbound)
    add_directory(server, listings)
    with server:
        columns = [measure(server, arguments.mongo, *map(int, run.split("x"))) for run in arguments.runs]
    print(f"{'shards x cores':<28}" + "".join(f"{run:>12}" for run in arguments.runs))
    for name in columns[0]:
        print(f"{name:<28}" + "".join(f"{column[name]:12,.2f}" for column in columns))


def link_sites(server: Server, links_each: int) -> None:
    chance = random.Random(1)
    pages = [(host, path) for host, site in server.sites.items() if host != HOME for path in site]
    for host, path in pages:
        links = "".join(f'<a href="{server.url(*target)}">link</a>' for target in chance.sample(pages, links_each))
        server.sites[host][path] = reply(server.sites[host][path].partition(b"\r\n\r\n")[2].decode() + links)


def measure(server: Server, mongo: str, shards: int, cores: int) -> dict[str, float]:
    sharded = ("-s", "SHIWAKE_RAY_ADDRESS=local", "-s", f"SHIWAKE_SHARDS={shards}") if shards else ()
    server.hits.clear()
    with scratch_database(mongo) as url, scratch_folder() as folder, pinned(url, cores):
        before = counters(url)
        usage = crawl(folder, server.url(), *NO_DELAY, "-s", f"SHIWAKE_STORE={url}", *sharded)
        used, pages = counters(url) - before, len(server.pages_served())
        fetching = server.hits[-1].start - server.hits[0].start
        used["bytes on disk"] = bytes_on_disk(url)
        with MongoClient(url) as client:
            used["  of which indexes"] = client.get_default_database().command("dbStats")["indexSize"]
    used["all processor ms"] = used["shiwake's processor ms"] + used["server's processor ms"]
    rates = {"pages a second": pages / usage.seconds, "  while fetching": pages / fetching}
    return {"pages": pages, **rates, **{name: n / pages for name, n in used.items()}}


@contextmanager
def pinned(url: str, cores: int) -> Iterator[None]:
    """Child processes inherit this one's cores."""
    with MongoClient(url) as client:
        processes = (os.getpid(), client.admin.command("serverStatus")["pid"])
    before = os.sched_getaffinity(0)

    def pin(chosen: set[int]) -> None:
        for thread in (each for process in processes for each in Path(f"/proc/{process}/task").iterdir()):
            with suppress(ProcessLookupError):
                os.sched_setaffinity(int(thread.name), chosen)

    pin(set(sorted(before)[:cores]))
    try:
        yield
    finally:
        pin(before)


def counters(url: str) -> Counter[str]:
    with MongoClient(url) as client:
        status = client.admin.command("serverStatus")
    commands, documents = status["metrics"]["commands"], status["metrics"]["document"]
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Counter({
        "shiwake's processor ms": round(1000 * (children.ru_utime + children.ru_stime)),
        "read commands": sum(commands[name]["total"] for name in READS),
        "write commands": sum(commands[name]["total"] for name in WRITES),
        "documents returned": documents["returned"],
        "documents written": documents["inserted"] + documents["updated"] + documents["deleted"],
        "index keys examined": status["metrics"]["queryExecutor"]["scanned"],
        "bytes in and out": status["network"]["bytesIn"] + status["network"]["bytesOut"],
        "server's processor ms": sum(status["extra_info"][f"{kind}_time_us"] for kind in ("user", "system")) // 1000,
    })  # fmt: skip


if __name__ == "__main__":
    main()
