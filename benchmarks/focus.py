"""The harvest rate of `crawl focus` beside breadth-first's, with its time and memory.

    python benchmarks/focus.py CORPUS.jsonl.xz [--categories NAME ...] [--examples 8] [--pages 200] [--seed 0]

Each row needs `url`, `title`, `text`, `labels`, and in `links` the URLs of other rows. Each gets a host of its own.
"""

import argparse
import json
import lzma
import random
import shutil
from collections import defaultdict
from html import escape
from pathlib import Path
from statistics import mean

from loopback import Server, reply
from running import NO_DELAY, SHIWAKE, crawl, run, scratch_folder
from sites import add_directory


def breadth_first(links: dict[str, list[str]], starts: list[str], known: set[str], pages: int) -> list[str]:
    order, seen = list(starts), set(known)
    for url in order:
        order += (new := [each for each in links[url] if each not in seen])
        seen.update(new)
    return order[len(starts) :][:pages]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--categories", nargs="+")
    parser.add_argument("--examples", type=int, default=8)
    parser.add_argument("--pages", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    arguments, server = parser.parse_args(), Server()
    with lzma.open(arguments.corpus, "rt", encoding="utf-8") as lines:
        rows = {server.url(server.new_host()): json.loads(line) for line in lines}
    served = {row["url"]: url for url, row in rows.items()}
    links = {url: [served[to] for to in dict.fromkeys(row["links"]) if to in served] for url, row in rows.items()}
    members, by_host = defaultdict(list), {url.split("/")[2].partition(":")[0]: url for url in rows}
    for host, url in by_host.items():
        row, title = rows[url], escape(rows[url]["title"])
        items = "".join(f'<li><a href="{to}">{escape(rows[to]["title"])}</a>' for to in links[url])
        server.sites[host]["/"] = reply(f"<title>{title}</title><h1>{title}</h1><p>{escape(row['text'])}<ul>{items}")
        for top in {path[0] for path in row["labels"]}:
            members[top].append(url)
    chance = random.Random(arguments.seed)
    listed = {
        top: chance.sample(urls, min(arguments.examples, len(urls) // 2)) for top, urls in sorted(members.items())
    }
    known = {url for urls in listed.values() for url in urls}
    add_directory(server, [(url, (top,)) for top, urls in listed.items() for url in urls])

    print(f"{len(known)} pages stored\n{'category':<26}{'pages':>6}{'focus':>7}{'breadth':>9}{'seconds':>9}{'MB':>6}")
    rates = []
    with server, scratch_folder() as start:
        crawl(start, server.url(), "-a", "depth=0", *NO_DELAY)
        for top in arguments.categories or listed:
            wanted = set(members[top]) - known
            pages = min(arguments.pages, len(wanted))
            server.hits.clear()
            with scratch_folder() as folder:
                shutil.copytree(start, folder, dirs_exist_ok=True)
                words = ("-a", f"category={top}", "-a", f"pages={pages}", *NO_DELAY)
                usage = run(folder, SHIWAKE, "crawl", "focus", *words)
            ours = len(wanted & {by_host[hit.host] for hit in server.pages_served()}) / pages
            peer = len(wanted & set(breadth_first(links, listed[top], known, pages))) / pages
            rates.append((ours, peer))
            print(f"{top:<26}{pages:>6}{ours:>7.2f}{peer:>9.2f}{usage.seconds:>9.1f}{usage.megabytes:>6.0f}")
    print(f"{'mean':<32}{mean(ours for ours, _ in rates):>7.2f}{mean(peer for _, peer in rates):>9.2f}")


if __name__ == "__main__":
    main()
