"""The steady rate of pages with the default rest and with none, where replies are slow and some hosts hang.

    python benchmarks/slow_hosts.py [--hosts 2000] [--seconds 40]

Replies take 200 ms, and a twentieth of the hosts never answer. The figures come from the server's log.
"""

import argparse
import sys
from collections import Counter

from generated import PAGES_PER_SITE
from loopback import HOME, Hit, Server
from running import NO_DELAY, crawl, scratch_folder
from sites import LISTINGS_PER_PAGE, add_directory, add_generated

LATENCY, HANGING_ONE_IN = 0.2, 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hosts", type=int, default=2000)
    parser.add_argument("--seconds", type=float, default=40)
    arguments = parser.parse_args()

    server = Server(LATENCY)
    # Few categories, or reading the directory at a page a second would set the pace.
    categories = max(2, -(-arguments.hosts // LISTINGS_PER_PAGE))
    add_directory(server, add_generated(server, arguments.hosts, lambda site: [f"Field {site % categories}"]))
    hosts = [host for host in server.sites if host != HOME]
    server.hanging = set(hosts[HANGING_ONE_IN - 1 :: HANGING_ONE_IN])
    rates = []
    print(f"{'':<14}{'pages':>8}{'steady for':>12}{'pages/s':>9}{'shortest rest':>15}")
    with server:
        for name, words in (("default rest", ()), ("no delay", NO_DELAY)):
            server.hits.clear()
            with scratch_folder() as folder:
                crawl(folder, server.url(), "-s", f"SHIWAKE_MAX_SECONDS={arguments.seconds}", *words)
            pages = server.pages_served()
            if len(steady := steady_part(pages, len(hosts) - len(server.hanging))) < 2:
                sys.exit("too few pages to judge by: give more hosts or seconds")
            seconds = steady[-1].end - steady[0].end
            rates.append((len(steady) - 1) / seconds)
            rest = shortest_rest(server.hits)
            print(f"{name:<14}{len(pages):8,}{seconds:10.1f} s{rates[-1]:9.1f}{rest:13.3f} s", flush=True)
    print(f"default rest / no delay: {rates[0] / rates[1]:.2f}")


def steady_part(pages: list[Hit], hosts: int) -> list[Hit]:
    """Without the first and last twentieth of the pages, or any after three quarters of the hosts are done."""
    margin = len(pages) // 20
    served: Counter[str] = Counter()
    left = hosts
    for end, hit in enumerate(pages[: len(pages) - margin]):
        served[hit.host] += 1
        left -= served[hit.host] == PAGES_PER_SITE
        if left < hosts / 4:
            return pages[margin:end]
    return pages[margin : len(pages) - margin]


def shortest_rest(hits: list[Hit]) -> float:
    """From a reply to the same host's next request; negative if two overlapped."""
    last: dict[str, Hit] = {}
    shortest = float("inf")
    for hit in hits:
        if (before := last.get(hit.host)) and before.end:
            shortest = min(shortest, hit.start - before.end)
        last[hit.host] = hit
    return shortest


if __name__ == "__main__":
    main()
