"""Commands that do not crawl do without the libraries that are slow to import."""

import subprocess
import sys

from pipelines.stores.opening import open_store

PROBE = """
import sys
from crawler.cli.main import main
for words in ("--help", "status", "changes", "block", "export pages.jsonl"):
    sys.argv[1:] = words.split()
    try:
        main()
    except SystemExit as ending:
        assert not ending.code, words
    slow = {"scrapy", "twisted", "aiohttp", "scipy", "pymongo"} & set(sys.modules)
    assert not slow, (words, slow)
"""


def test_reports_and_exports_import_no_crawler(shiwake):
    open_store(shiwake.location, create=True).close()
    probe = subprocess.run([sys.executable, "-c", PROBE], cwd=shiwake.folder, env=shiwake.env, capture_output=True)
    assert not probe.returncode, probe.stderr.decode()
