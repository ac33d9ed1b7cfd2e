"""What a page costs MongoDB, in one process and in local shards.

    python benchmarks/cluster.py mongodb://... [CORPUS] [--copies 2] [--pages 5000] [--outbound 5] [--shards 0 2 4]

The counts are the server's own, so nothing else may be using it. They cover the whole command: each host's files of
rules, training and relabelling too. Each page gains --outbound links to pages of other sites.
"""

import argparse
import random
from collections import Counter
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
    parser.add_argument("--shards", type=int, nargs="+", default=[0, 2, 4])
    arguments = parser.parse_args()

    server = Server()
    if arguments.corpus:
        listings = add_corpus(server, arguments.corpus, arguments.copies)
    else:
        listings = add_generated(server, arguments.pages // PAGES_PER_SITE)
    link_sites(server, arguments.outbound)
    add_directory(server, listings)
    with server:
        columns = [measure(server, arguments.mongo, shards) for shards in arguments.shards]
    print(f"{'shards':<28}" + "".join(f"{shards:>12}" for shards in arguments.shards))
    for name in columns[0]:
        print(f"{name:<28}" + "".join(f"{column[name]:12,.2f}" for column in columns))


def link_sites(server: Server, links_each: int) -> None:
    chance = random.Random(1)
    pages = [(host, path) for host, site in server.sites.items() if host != HOME for path in site]
    for host, path in pages:
        links = "".join(f'<a href="{server.url(*target)}">link</a>' for target in chance.sample(pages, links_each))
        server.sites[host][path] = reply(server.sites[host][path].partition(b"\r\n\r\n")[2].decode() + links)


def measure(server: Server, mongo: str, shards: int) -> dict[str, float]:
    sharded = ("-s", "SHIWAKE_RAY_ADDRESS=local", "-s", f"SHIWAKE_SHARDS={shards}") if shards else ()
    server.hits.clear()
    with scratch_database(mongo) as url, scratch_folder() as folder:
        before = counters(url)
        usage = crawl(folder, server.url(), *NO_DELAY, "-s", f"SHIWAKE_STORE={url}", *sharded)
        used, pages = counters(url) - before, len(server.pages_served())
        used["bytes on disk"] = bytes_on_disk(url)
        with MongoClient(url) as client:
            used["  of which indexes"] = client.get_default_database().command("dbStats")["indexSize"]
    return {"pages": pages, "pages a second": pages / usage.seconds, **{name: n / pages for name, n in used.items()}}


def counters(url: str) -> Counter[str]:
    with MongoClient(url) as client:
        status = client.admin.command("serverStatus")
    commands, documents = status["metrics"]["commands"], status["metrics"]["document"]
    return Counter({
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
