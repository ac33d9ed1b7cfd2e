"""Finding a spider by its name."""

from scrapy import Spider
from scrapy.settings import Settings
from scrapy.spiderloader import get_spider_loader

from classifiers.errors import ShiwakeError
from crawler.spiders.directory import DirectorySpider
from crawler.spiders.focus import FocusSpider
from crawler.spiders.urls import UrlsSpider

_BUILT_IN: dict[str, type[Spider]] = {each.name: each for each in (DirectorySpider, UrlsSpider, FocusSpider)}


def spider_named(settings: Settings, name: str) -> type[Spider]:
    """One of the project's, or else one of shiwake's own."""
    try:
        loader = get_spider_loader(settings)
    except ImportError as error:
        raise ShiwakeError(f"cannot load SPIDER_MODULES: {error}") from error
    if name in loader.list():
        return loader.load(name)
    if name in _BUILT_IN:
        return _BUILT_IN[name]
    raise ShiwakeError(f"there is no spider {name!r}; there is {', '.join(sorted({*loader.list(), *_BUILT_IN}))}")
