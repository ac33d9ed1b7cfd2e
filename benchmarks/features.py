"""Time each command, the Python API and each web screen, with peak memory, and print a Markdown table.

    python benchmarks/features.py [CORPUS] [--pages 1000 100000] [--mongo mongodb://localhost] [--only REGEX]

For each size, a directory of CORPUS's pages, repeated as needed, or else of generated pages, is crawled once into
SQLite and copied to MongoDB. That and the search index have no time limit, since other rows need them. Seconds run from
start to exit. Processor time and memory are those of the process and its workers together, without MongoDB's.
"""

import argparse
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from feature_commands import Bench, Result, Task, build, copy_to, reading_tasks, writing_tasks
from feature_corpus import Material
from feature_screens import time_screens
from running import scratch_folder
from scratch_mongo import scratch_database


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("corpus", nargs="?", type=Path, help="JSON Lines with labels, as `shiwake import` reads them")
    add("--pages", type=int, nargs="+", default=[1000, 100_000])
    add("--mongo", metavar="URL", help="a server on which to make scratch databases; without it, only SQLite")
    add("--only", default="", metavar="REGEX", help="only the rows whose `STORE FEATURE` has this, such as `^Mongo`")
    add("--skip", default="^$", metavar="REGEX", help="all but those")
    add("--limit", type=int, default=60, metavar="SECONDS", help="stop a row after so long (60)")
    arguments = parser.parse_args()
    print("| Pages | Store | Feature | Seconds | CPU seconds | Peak MB | Note |\n|--:|---|---|--:|--:|--:|---|")
    for size in arguments.pages:
        with scratch_folder() as folder, Material(folder, arguments.corpus, size) as material, ExitStack() as stack:
            benches = [sqlite := Bench("SQLite", str(folder / "shiwake.db"), material, scratch_file)]
            report(sqlite, build(sqlite))
            if server := arguments.mongo:
                location = stack.enter_context(scratch_database(server))
                benches.append(mongo := Bench("MongoDB", location, material, lambda url=server: scratch_database(url)))
                report(mongo, copy_to(mongo, sqlite))
            for bench in benches:
                time_features(bench, arguments)


def time_features(bench: Bench, arguments: argparse.Namespace) -> None:
    def is_wanted(name: str) -> bool:
        row = f"{bench.name} {name}"
        return bool(re.search(arguments.only, row)) and not re.search(arguments.skip, row)

    def time_tasks(tasks: Iterator[Task]) -> None:
        for task in tasks:
            if is_wanted(task.name):
                for result in bench.results_of(task, arguments.limit):
                    report(bench, result)

    time_tasks(reading_tasks(bench))
    for result in time_screens(bench, is_wanted, arguments.limit):
        report(bench, result)
    time_tasks(writing_tasks(bench))


def report(bench: Bench, result: Result) -> None:
    usage = result.usage
    if usage.status is None:
        seconds, cpu = f"over {usage.seconds:.0f} s", ""
    else:
        seconds, cpu = "failed" if usage.status else f"{usage.seconds:.2f}", f"{usage.cpu_seconds:.2f}"
    cells = f"{bench.material.pages:,}", bench.name, result.name, seconds, cpu, f"{usage.total_megabytes:.0f}"
    print(f"| {' | '.join(cells)} | {result.note} |", flush=True)


@contextmanager
def scratch_file() -> Iterator[str]:
    with scratch_folder() as folder:
        yield str(folder / "scratch.db")


if __name__ == "__main__":
    main()
