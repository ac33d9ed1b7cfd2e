"""What `export --quality` keeps of a corpus, by top category.

    python benchmarks/quality.py CORPUS [--folds 3 4] [--show]

CORPUS is JSON Lines as `shiwake import` reads it. --show prints the start of each page that is dropped.
"""

import argparse
import json
from collections import Counter, defaultdict

from running import scratch_folder

from crawler.api import Corpus
from pipelines.corpus.selection import Selection
from pipelines.formats.incoming import open_input


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--folds", type=int, nargs="+")
    parser.add_argument("--show", action="store_true")
    arguments = parser.parse_args()
    fates: defaultdict[str, Counter[str]] = defaultdict(Counter)
    with scratch_folder() as folder, open_input(arguments.corpus) as file:
        chosen = (line for line in file if not arguments.folds or json.loads(line)["fold"] in arguments.folds)
        (folder / "in.jsonl").write_bytes(b"".join(chosen))
        (corpus := Corpus(folder / "shiwake.db")).import_files(folder / "in.jsonl")
        for page in corpus.pages():
            reason = Selection(quality=True).reason_against(dict(page))
            for group in ("all", *{path[0] for path in page["labels"]}):
                fates[group][reason or "kept"] += 1
            if reason and arguments.show:
                print(f"{reason}: {page['url']} {page['text'][:150]!r}")
    for group, counts in fates.items():
        print(f"{group:<20}{counts['kept'] / counts.total():7.1%} of {counts.total():<6,}", dict(counts.most_common()))


if __name__ == "__main__":
    main()
