"""Time, peak memory and size of `shiwake export` in each format.

    python benchmarks/export.py [CORPUS...] [--pages 10000 100000] [--formats parquet csv] [--store FILE]

The pages are generated, or else cut from the texts of the corpora (JSON Lines). --store measures an existing store.
Times are of the whole command. Memory is the main process's, without workers.
"""

import argparse
import json
import random
import shutil
from collections.abc import Iterator
from pathlib import Path

from generated import PAGES_PER_SITE, category_of, page_html, path_of
from running import SHIWAKE, run, scratch_folder

from pipelines.formats.incoming import open_input

FILES = ("jsonl", "jsonl.gz", "jsonl.zst", "jsonl.xz", "parquet", "csv", "xlsx", "warc.gz", "warc.zst")
FORMATS = {
    **{name: (f"out.{name}",) for name in FILES},
    "fasttext": ("out.txt", "--format", "fasttext"),
    **{f"dataset:{name}": ("out", "--dataset", "--format", name) for name in ("jsonl.gz", "parquet")},
}
PIECE, PIECES = 300, 10


def rows(size: int, corpora: list[str]) -> Iterator[dict[str, object]]:
    """Real texts are cut up and dealt out again, so that any number of pages are not duplicates."""
    pieces: list[str] = []
    for name in corpora:
        with open_input(name) as file:
            for text in (json.loads(line).get("text") or "" for line in file):
                pieces += (text[start : start + PIECE] for start in range(0, len(text), PIECE))
    chance = random.Random(0)
    for site, number in (divmod(each, PAGES_PER_SITE) for each in range(size)):
        body = {"text": "\n".join(chance.choices(pieces, k=PIECES))} if pieces else {"html": page_html(site, number)}
        yield {"url": f"http://site{site}.test{path_of(number)}", "labels": [category_of(site)], **body}


def measure(folder: Path, store: Path, formats: list[str]) -> None:
    print(f"{'':<18}{'seconds':>9}{'peak MB':>9}{'file MB':>9}")
    for name in formats:
        usage = run(folder, SHIWAKE, "export", *FORMATS[name], "-s", f"SHIWAKE_STORE={store}")
        out = folder / FORMATS[name][0]
        size = sum(each.stat().st_size for each in (out, *out.rglob("*")) if each.is_file())
        print(f"{name:<18}{usage.seconds:9.1f}{usage.megabytes:9.0f}{size / 1e6:9.1f}", flush=True)
        shutil.rmtree(out) if out.is_dir() else out.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", metavar="CORPUS")
    parser.add_argument("--pages", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=list(FORMATS))
    parser.add_argument("--store", type=Path)
    arguments = parser.parse_args()
    if arguments.store:
        with scratch_folder() as folder:
            measure(folder, arguments.store.resolve(), arguments.formats)
        return
    for size in arguments.pages:
        with scratch_folder() as folder:
            with (folder / "in.jsonl").open("w") as file:
                file.writelines(json.dumps(row) + "\n" for row in rows(size, arguments.corpora))
            print(f"{size:,} pages, imported in {run(folder, SHIWAKE, 'import', 'in.jsonl').seconds:.0f} s")
            measure(folder, folder / "shiwake.db", arguments.formats)


if __name__ == "__main__":
    main()
