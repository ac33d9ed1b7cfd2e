"""The real crawl, on the demo's directory."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from scrapy.settings import Settings

from classifiers.errors import ShiwakeError
from crawler.api import Corpus
from crawler.cli.terminal import show
from crawler.demo.server import serve_demo
from crawler.demo.store import DEMO_URL, STORE, demo_stands_in, is_demo
from crawler.engine import SpiderCall
from crawler.operations.crawl import run_crawl
from crawler.reporting import counted, say
from crawler.spiders.directory import DirectorySpider
from pipelines.category_paths import show_path
from pipelines.stores.opening import open_store

EXPORT = "demo.jsonl"
_NEXT = f"""
Try next:
  head -n 1 {EXPORT}
  shiwake export - --category Science --language ja -s SHIWAKE_STORE={STORE}
  shiwake preview https://your.directory/ --pages 5 -s SHIWAKE_CONTACT=you@example.org
  shiwake crawl directory -a url=https://your.directory/ -s SHIWAKE_CONTACT=you@example.org"""


def run_demo(settings: Settings, given: Mapping[str, Any]) -> None:
    _clear_last_demo()
    settings.setdict({"DOWNLOAD_DELAY": 0.1, "HTTPPROXY_ENABLED": False}, "spider")
    with serve_demo() as url:
        with open_store(STORE, create=True) as store:
            store.write([DEMO_URL.row(url)])
        say(f"Crawling a made-up directory at {url}")
        run_crawl(
            settings,
            {**given, "store": STORE, "ray_address": "", "shards": 0, "shard": None},
            SpiderCall(DirectorySpider, {"url": url}),
        )
    corpus = Corpus(STORE)
    corpus.export(EXPORT)
    records = list(corpus.pages())
    show(f"Wrote {counted(len(records), 'page')} to {EXPORT}; the store is {STORE}. Some of the listed ones:")
    for record in [record for record in records if record["label_source"] == "listed"][::11]:
        guesses = ", ".join(f"{show_path(tuple(each['path']))} {each['score']:.2f}" for each in record["predicted"])
        show(f"  {record['title']}: listed in {show_path(tuple(record['labels'][0]))}; predicted {guesses}")
    print(_NEXT)
    naming = "" if "store" not in given and demo_stands_in() else f" -s SHIWAKE_STORE={STORE}"
    print(f"\nBrowse, search and correct the demo's pages in a browser:\n  shiwake serve{naming}")


def _clear_last_demo() -> None:
    if not Path(STORE).exists():
        return
    with open_store(STORE) as store:
        if not is_demo(store):
            raise ShiwakeError(f"{STORE} here holds a crawl of your own; run the demo in another folder")
    for suffix in ("", "-wal", "-shm"):
        Path(STORE + suffix).unlink(missing_ok=True)
