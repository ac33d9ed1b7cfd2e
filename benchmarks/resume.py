"""How soon a crawl with a huge queue makes its first request, and its peak memory.

    python benchmarks/resume.py [--urls 1000000] [--hosts 100000] [--seconds 15] [--store mongodb://...]

The hosts are `*.localhost` names, so one server answers for all. On MongoDB, a new database is made and then dropped.
"""

import argparse
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import islice

from generated import page_html, path_of
from loopback import ANY, Server, reply
from running import NO_DELAY, SHIWAKE, crawl, run, scratch_folder
from sites import add_directory, add_generated

from crawler.frontier.priorities import next_sequence, page_priority
from pipelines.db.tables import Directory, UrlRecord
from pipelines.net.urls import split, url_key
from pipelines.stores.opening import open_store

BATCH = 20_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--urls", type=int, default=1_000_000)
    parser.add_argument("--hosts", type=int, default=100_000)
    parser.add_argument("--seconds", type=float, default=15)
    parser.add_argument("--store", metavar="MONGODB_URL")
    arguments = parser.parse_args()

    server = Server()
    add_directory(server, add_generated(server, 4))
    # With no links, the queue stays what was written.
    server.sites[ANY] = {ANY: reply(page_html(0, 0).replace("href=", "id="))}
    with server, scratch_folder() as folder, ExitStack() as stack:
        location = str(folder / "shiwake.db")
        if arguments.store:
            from scratch_mongo import scratch_database

            location = stack.enter_context(scratch_database(arguments.store))
        setting = ("-s", f"SHIWAKE_STORE={location}")
        # A real crawl leaves the directory, its reach and the plan that a bare one goes on from.
        crawl(folder, server.url(), *NO_DELAY, *setting)
        with open_store(location) as store:
            entries = queued(server, store.find(Directory, {})[0].key, arguments.urls, arguments.hosts)
            while batch := list(islice(entries, BATCH)):
                store.write(batch)
        server.hits.clear()
        limits = ("-s", f"SHIWAKE_MAX_SECONDS={arguments.seconds}", "-s", "SHIWAKE_RENDER=never")
        usage = run(folder, SHIWAKE, "crawl", "directory", *setting, *limits)
    if not server.hits:
        sys.exit(f"no request in {usage.seconds:.1f} s; peak memory {usage.megabytes:.0f} MB")
    print(f"{'queued':<15}{arguments.urls:,} URLs on {arguments.hosts:,} hosts")
    print(f"{'first request':<15}{server.hits[0].start - usage.started:.1f} s")
    print(f"{'peak memory':<15}{usage.megabytes:.0f} MB")
    print(
        f"{'whole run':<15}{usage.seconds:.1f} s, {len(server.hits):,} requests, {len(server.pages_served()):,} pages"
    )


def queued(server: Server, directory: str, urls: int, hosts: int) -> Iterator[UrlRecord]:
    """Each host's front page as if listed, and the rest as if linked from it."""
    for site, number in (divmod(each, urls // hosts) for each in range(urls)):
        host, depth = f"site{site}.localhost", min(number, 1)
        url = server.url(host, path_of(number))
        key = url_key(url)
        yield UrlRecord(
            key,
            url,
            split(key).origin,
            "anchor" if depth else "listing",
            directory,
            depth=depth,
            listing=url_key(server.url(host)),
            priority=page_priority(depth, own=True),
            sequence=next_sequence(),
        )


if __name__ == "__main__":
    main()
