"""What `forking` imports once for all commands."""

import gc
import os
from importlib import import_module

# A process with threads cannot be forked safely.
os.environ["OMP_NUM_THREADS"] = "1"
os.environ["TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS"] = ""

from scrapy.settings import default_settings

for name in (
    "scrapy.cmdline",
    "scrapy.core.engine",
    "twisted.internet.asyncioreactor",
    "uvloop",
    "tldextract",
    "classifiers.linear",
    "scrapy.commands.crawl",
    "crawler.addon",
    "crawler.api",
    "crawler.operations.recrawl",
    "pipelines.db.mongo",
    "pipelines.db.sqlite",
    "pipelines.exporting.export",
    "pipelines.learning",
    "tests.support.forking",
):
    import_module(name)
for kind in ("EXTENSIONS", "DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES"):
    for name in getattr(default_settings, f"{kind}_BASE"):
        import_module(name.rpartition(".")[0])
gc.freeze()
