"""Time `unusual` and `images`, start to exit, on a store of generated pages.

    python benchmarks/queries.py FOLDER [--pages 100000] [--store mongodb://...]

The store is made in FOLDER on the first run, which takes some minutes. Exits with 1 if a query takes over 2 s.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

from generated import PAGES_PER_SITE, VOCABULARY, category_of, page_html, path_of, topic_words

SHIWAKE = Path(sys.executable).with_name("shiwake")
MOST_SECONDS, REPEATS = 2.0, 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pages", type=int, default=100_000)
    parser.add_argument("--store", default="shiwake.db")
    arguments = parser.parse_args()

    def timed(*words: str) -> float:
        start = time.monotonic()
        command = [SHIWAKE, *words, "-s", f"SHIWAKE_STORE={arguments.store}"]
        subprocess.run(command, cwd=arguments.folder, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        return time.monotonic() - start

    if not (pages := arguments.folder / "pages.jsonl").exists():
        arguments.folder.mkdir(parents=True, exist_ok=True)
        write_pages(pages, arguments.pages)
        print(f"import: {timed('import', pages.name):.0f} s", flush=True)
    keywords = {
        "a topic's word": topic_words(0)[0],
        "two words": " ".join(topic_words(1)[:2]),
        "a common word": VOCABULARY[30],
    }
    print(f"first query, with any indexing: {timed('unusual', topic_words(0)[0]):.1f} s", flush=True)
    slowest = 0.0
    for command in ("unusual", "images"):
        for kind, keyword in keywords.items():
            seconds = statistics.median(timed(command, keyword, "--json") for _ in range(REPEATS))
            slowest = max(slowest, seconds)
            print(f"{command:<8}{kind:<16}{seconds:5.2f} s", flush=True)
    sys.exit(slowest > MOST_SECONDS)


def write_pages(path: Path, count: int) -> None:
    with path.open("w") as file:
        for site, number in (divmod(each, PAGES_PER_SITE) for each in range(count)):
            row = {"url": f"http://site{site}.example{path_of(number)}", "html": page_html(site, number)}
            print(json.dumps(row if number else {**row, "labels": [category_of(site)]}), file=file)


if __name__ == "__main__":
    main()
