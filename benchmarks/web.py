"""Time the web app's screens and API on a store, each first asked of a newly started `shiwake serve`.

    python benchmarks/web.py STORE WORD [WORD...]

`first` is the time to an answer with content, which may say that it is out of date, and `settled` to one that does not.
"""

import argparse
import json
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlencode
from urllib.request import urlopen

from running import SHIWAKE


@contextmanager
def serving(store: str) -> Iterator[str]:
    command = [SHIWAKE, "serve", "--port", "0", "-s", f"SHIWAKE_STORE={store}"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield next(found[0] for line in server.stderr or () if (found := re.search(r"http://[^/\s]+", line)))
        finally:
            server.terminate()


def seconds_until(address: str, *, settled: bool = False, most: float = 120) -> float:
    start = time.monotonic()
    while time.monotonic() - start < most:
        with urlopen(address) as answer:
            is_outdated = b"refreshes by itself" in answer.read()
            if answer.status == 200 and not (settled and is_outdated):
                break
        time.sleep(0.5 if settled else 0.05)
    return time.monotonic() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store")
    parser.add_argument("words", nargs="+")
    parser.add_argument("--first-only", action="store_true", help="for a store that is being crawled")
    arguments = parser.parse_args()
    with serving(arguments.store) as server, urlopen(f"{server}/api/pages?limit=1&source=listed") as answer:
        (page,) = json.load(answer)["pages"]
    paths = [
        "/browse?page=2000",
        "/browse?" + urlencode({"category": page["labels"][0][0]}),
        "/",
        "/page?" + urlencode({"url": page["url"]}),
        "/api/pages?limit=100",
        "/api/categories",
        *(f"{path}?{urlencode({'q': word})}" for word in arguments.words for path in ("/browse", "/api/pages")),
    ]
    print(f"{'':<56}{'first':>7}{'settled':>9}{'again':>7}")
    for path in paths:
        with serving(arguments.store) as server:
            first = settled = seconds_until(server + path)
            settled += 0 if arguments.first_only else seconds_until(server + path, settled=True)
            print(f"{path[:55]:<56}{first:7.2f}{settled:9.1f}{seconds_until(server + path):7.2f}", flush=True)


if __name__ == "__main__":
    main()
