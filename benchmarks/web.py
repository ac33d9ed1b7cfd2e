"""Time the web app's pages, in process, on the store that queries.py makes. Exits with 1 if one takes over 300 ms.

python benchmarks/web.py FOLDER
"""

import sys
import time
from pathlib import Path

from generated import VOCABULARY, category_of, topic_words

from crawler.web.app import create_app
from pipelines.remembered import options_for
from pipelines.stores.opening import open_store


def main() -> None:
    with open_store(str(Path(sys.argv[1]) / "shiwake.db")) as store:
        client = create_app(store.location, options_for(store, {})).test_client()
    category = category_of(0)
    word, slowest = topic_words(0)[0], 0.0
    for path in (
        "/browse?source=inherited&page=2000",
        "/",
        f"/browse?category={category if isinstance(category, str) else '/'.join(category)}",
        f"/browse?q={VOCABULARY[30]}",
        "/page?url=http://site7.example/",
        f"/unusual?q={word}",
        f"/images?q={word}",
    ):
        start, times = time.monotonic(), []
        while client.get(path).status_code == 202:
            time.sleep(0.2)
        ready = time.monotonic() - start
        for _ in range(5):
            start, cpu = time.monotonic(), time.process_time()
            assert client.get(path).status_code == 200, path
            times.append((time.monotonic() - start, time.process_time() - cpu))
        wall, cpu = max(times)
        slowest = max(slowest, wall)
        print(f"{path:<44} ready in {ready:4.1f} s; then at worst {1000 * wall:3.0f} ms, CPU {1000 * cpu:3.0f} ms")
    sys.exit(slowest > 0.3)


if __name__ == "__main__":
    main()
