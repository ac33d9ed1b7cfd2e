"""Pages a second, start to exit and with no delay, of shiwake and of stock Scrapy on the same sites.

    python benchmarks/speed.py [CORPUS] [--copies 2] [--pages 5000] [--text] [--mongo mongodb://...]

CORPUS is JSON Lines with `html` or `text`, served --copies times; without one, --pages pages are generated.
--text adds Scrapy with trafilatura, which must be installed, and counts the export in shiwake's time.
--mongo adds the Scrapy + parsel + janome + pymongo recipe and shiwake on MongoDB, in databases that are then dropped.
"""

import argparse
import sys
from pathlib import Path

from corpus_sites import add_corpus
from generated import PAGES_PER_SITE
from loopback import Server
from running import NO_DELAY, SHIWAKE, Usage, crawl, run, scratch_folder
from sites import add_directory, add_generated

PEER = Path(__file__).resolve().with_name("peer_spider.py")
PEER_SECONDS = 30


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="?")
    parser.add_argument("--copies", type=int, default=2)
    parser.add_argument("--pages", type=int, default=5000)
    parser.add_argument("--text", action="store_true")
    parser.add_argument("--mongo")
    arguments = parser.parse_args()

    server = Server()
    if arguments.corpus:
        add_directory(server, add_corpus(server, arguments.corpus, arguments.copies))
    else:
        add_directory(server, add_generated(server, arguments.pages // PAGES_PER_SITE))
    rates: dict[str, float] = {}

    def report(name: str, usage: Usage, stored: int = 0) -> None:
        if not (pages := len(server.pages_served())):
            sys.exit(f"{name} fetched no page")
        server.hits.clear()
        rates[name] = pages / usage.seconds
        size = f"{stored / pages:12,.0f}" if stored else ""
        print(f"{name:<12}{pages:8,}{usage.seconds:9.1f}{rates[name]:9.1f}{size}", flush=True)

    print(f"{'':<12}{'pages':>8}{'seconds':>9}{'pages/s':>9}{'bytes/page':>12}")
    with server, scratch_folder() as folder:
        peer = (sys.executable, "-m", "scrapy", "runspider", PEER, "-L", "ERROR", "-a", f"url={server.url()}")
        report("links only", run(folder, *peer))
        briefly = ("-s", f"CLOSESPIDER_TIMEOUT={PEER_SECONDS}")
        if arguments.text:
            report("trafilatura", run(folder, *peer, "-a", "text=yes", "-o", "texts.jsonl", *briefly))
        usage = crawl(folder, server.url(), *NO_DELAY)
        if arguments.text:
            usage.seconds += run(folder, SHIWAKE, "export", "pages.jsonl").seconds
        report("SQLite", usage, sum(file.stat().st_size for file in folder.glob("shiwake.db*")))
        if arguments.mongo:
            from scratch_mongo import bytes_on_disk, scratch_database

            with scratch_database(arguments.mongo) as url:
                report("recipe", run(folder, *peer, "-a", f"mongo={url}", *briefly))
            with scratch_database(arguments.mongo) as url:
                usage = crawl(folder, server.url(), *NO_DELAY, "-s", f"SHIWAKE_STORE={url}")
                report("MongoDB", usage, bytes_on_disk(url))
    for ours, other in (
        ("SQLite", "links only"),
        ("SQLite", "trafilatura"),
        ("SQLite", "recipe"),
        ("MongoDB", "SQLite"),
    ):
        if ours in rates and other in rates:
            print(f"{ours} / {other}: {rates[ours] / rates[other]:.2f}")


if __name__ == "__main__":
    main()
