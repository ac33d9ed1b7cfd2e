"""How time per page and peak memory grow with the size of a crawl of generated sites.

    python benchmarks/scale.py [--pages 10000 100000] [--offline]

--offline also measures `export`, `label` and `rebuild` on each store. Memory is the main process's, without workers.
"""

import argparse
import sys

from generated import PAGES_PER_SITE
from loopback import Server
from running import NO_DELAY, SHIWAKE, Usage, crawl, run, scratch_folder
from sites import add_directory, add_generated

OFFLINE_COMMANDS = (("export", "pages.jsonl"), ("label",), ("rebuild",))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--offline", action="store_true")
    arguments = parser.parse_args()
    first: dict[str, float] = {}

    def report(name: str, pages: int, usage: Usage) -> None:
        each = 1000 * usage.seconds / pages
        growth = each / first.setdefault(name, each) - 1
        print(f"{name:<8}{pages:9,}{usage.seconds:9.1f}{each:9.2f}{growth:+8.0%}{usage.megabytes:9.0f}", flush=True)

    print(f"{'':<8}{'pages':>9}{'seconds':>9}{'ms/page':>9}{'growth':>8}{'peak MB':>9}")
    for size in arguments.pages:
        server = Server()
        add_directory(server, add_generated(server, size // PAGES_PER_SITE))
        with scratch_folder() as folder:
            with server:
                usage = crawl(folder, server.url(), *NO_DELAY)
            if not (pages := len(server.pages_served())):
                sys.exit("the crawl fetched no page")
            report("crawl", pages, usage)
            for words in OFFLINE_COMMANDS if arguments.offline else ():
                report(words[0], pages, run(folder, SHIWAKE, *words))
    with scratch_folder() as folder:
        print(f"shiwake --help: {run(folder, SHIWAKE, '--help').seconds:.2f} s")


if __name__ == "__main__":
    main()
