"""The spider of `crawl urls`."""

from pathlib import Path
from typing import Any

from classifiers.errors import ShiwakeError
from crawler.reporting import say
from crawler.spiders import directory
from crawler.spiders.arguments import check_names
from crawler.taxonomy import site_lists
from pipelines.db.contract import MissingStore, Store
from pipelines.db.site_lists import name_of
from pipelines.db.tables import SiteList
from pipelines.formats.site_lists.records import SheetChoices
from pipelines.options import Options
from pipelines.stores.opening import open_store

_OF_THE_SOURCE = ("url_column", "category_column", "sheet", "under")
_HOW_TO_START = "name one with `shiwake crawl urls -a source=FILE_OR_URL`"


class UrlsSpider(directory.DirectorySpider):
    """Crawls the sites of a list, spreadsheet, sitemap or feed, and goes on with any directories in the store.

    Arguments: `source`, `depth`, `url_column`, `category_column`, `sheet`, `under` and `forget`. With none, it goes
    on with what the store holds.
    """

    name = "urls"
    source: str | Path | None = None
    forget: str | Path | None = None
    url_column: str | int | None = None
    category_column: str | int | None = None
    sheet: str | None = None

    def __init__(self, name: str | None = None, **arguments: Any) -> None:
        if type(self) is UrlsSpider:
            check_names(arguments, ("source", "depth", "forget", *_OF_THE_SOURCE))
        super().__init__(name, **arguments)
        if not self.source and (stray := [each for each in ("source", *_OF_THE_SOURCE) if each in arguments]):
            raise ShiwakeError(f"-a {stray[0]} needs a list; {_HOW_TO_START}")

    def open_corpus(self, location: str) -> Store:
        typed = str(self.source or "-")
        if typed != "-" and "://" not in typed and not Path(typed).expanduser().exists():
            raise ShiwakeError(f"there is no file {typed.partition('?')[0]}; a URL needs its https://")
        try:
            return open_store(location, create=bool(self.source))
        except MissingStore:
            raise ShiwakeError(f"there is no list to continue; {_HOW_TO_START}") from None

    def seed(self, store: Store, options: Options) -> None:
        if self.forget is not None:
            say(f"Forgot {name_of(site_lists.forget(store, str(self.forget)))}. Its stored pages stay.")
        if self.source:
            site_lists.enrol(store, str(self.source), self._choices(), self._under, options.contact)
        elif self.forget is None and not store.has(SiteList, {}):
            raise ShiwakeError(f"{store.name} holds no list to continue; {_HOW_TO_START}")

    def _choices(self) -> dict[str, str | None]:
        """Only those that were given."""
        given = {name: str(value) for name in SheetChoices._fields if (value := getattr(self, name)) is not None}
        # An empty category column means none, so guessing needs a word.
        return {**given, "category_column": None} if given.get("category_column") == "auto" else {**given}
