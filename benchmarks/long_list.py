"""Time and memory of `crawl urls` on a long list of bare domains, up to the first seconds of its crawl.

python benchmarks/long_list.py 100000 1000000

Nothing is fetched: the names are under `.localhost`, which is out of bounds for a list.
"""

import argparse
import hashlib

from running import SHIWAKE, run, scratch_folder

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("sizes", type=int, nargs="+")
for size in parser.parse_args().sizes:
    with scratch_folder() as folder:
        with (folder / "sites.txt").open("w") as file:
            # In no order, as a ranking is.
            file.writelines(f"{hashlib.sha1(b'%d' % number).hexdigest()[:12]}.localhost\n" for number in range(size))
        briefly = ("-s", "SHIWAKE_MAX_SECONDS=2")
        for name, words in {
            "load": ("crawl", "urls", "-a", "source=sites.txt", *briefly),
            "resume": ("crawl", "urls", *briefly),
            "export": ("export", "sites.csv", "--by-site"),
        }.items():
            usage, stored = run(folder, SHIWAKE, *words), (folder / "shiwake.db").stat().st_size / 1e6
            print(
                f"{size:,} {name}: {usage.seconds:.1f} s, {usage.megabytes:.0f} MB, store {stored:.0f} MB", flush=True
            )
