import json
import sys
import textwrap
from pathlib import Path

import pytest

SCRAPY = str(Path(sys.executable).with_name("scrapy"))
_IMPORTS = """
import json, scrapy
from scrapy import Request, signals
from scrapy.exceptions import *
from pipelines.records import FetchedPage
"""


class Project:
    """What `scrapy startproject` makes, with the add-on's one line."""

    def __init__(self, shiwake):
        self.shiwake, self.folder = shiwake, shiwake.folder
        self.run("startproject", "mine", ".")
        self.set(ADDONS={"crawler.addon.Addon": 500}, DOWNLOAD_DELAY=0, LOG_LEVEL="INFO")

    def set(self, **settings):
        with (self.folder / "mine/settings.py").open("a") as file:
            file.writelines(f"{name} = {value!r}\n" for name, value in settings.items())

    def write(self, source, **constants):
        """The module mine.spiders.code, whose spider is called `mine`."""
        lines = "".join(f"{name} = {value!r}\n" for name, value in constants.items())
        (self.folder / "mine/spiders/code.py").write_text(_IMPORTS + lines + textwrap.dedent(source))

    def start(self, *arguments, **settings):
        return self.shiwake.start(*arguments, program=SCRAPY, **settings)

    def start_crawl(self, *arguments, **settings):
        return self.start("crawl", "mine", "-o", "items.jsonl", *arguments, **settings)

    def crawl(self, *arguments, **settings):
        """This run's items, in a fixed order. Its log is in `log`."""
        (self.folder / "items.jsonl").unlink(missing_ok=True)
        done = self.shiwake.attempt("crawl", "mine", "-o", "items.jsonl", *arguments, program=SCRAPY, **settings)
        self.log = done.stderr
        assert done.returncode == 0 and "Spider closed" in self.log, self.log
        return self.items()

    def run(self, *arguments, code=0, **settings):
        return self.shiwake.run(*arguments, code=code, program=SCRAPY, **settings)

    def items(self):
        return [json.loads(line) for line in sorted((self.folder / "items.jsonl").read_text().splitlines())]

    def as_in_scrapy(self, **settings):
        """The items, which must be those that Scrapy alone gives."""
        stock = self.crawl(ADDONS="{}", **settings)
        assert self.crawl(**settings) == stock
        return stock


@pytest.fixture
def project(shiwake):
    return Project(shiwake)
