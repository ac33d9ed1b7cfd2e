"""What features.py works on: a directory and its sites on loopback, and the same pages as files."""

import json
import math
import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import Self

from corpus_sites import add_corpus
from generated import PAGES_PER_SITE, TOPICS, category_of
from loopback import HOME, Server, reply
from sites import Category, Listings, add_directory, add_generated

LONG_PAGE, LONG_PAGE_LINKS = "/long/", 20_000
_SITES_PER_CATEGORY = 10
_TITLE = re.compile(r"<title[^>]*>([^<]*)", re.I)
_WORD = re.compile(r"[a-z]{5,}|[一-龠]{2,3}")


class Material:
    def __init__(self, folder: Path, corpus: Path | None, size: int) -> None:
        self.folder, self.server = folder, Server()
        self.listings = self._add_corpus(corpus, size) if corpus else self._add_generated(size)
        add_directory(self.server, self.listings)
        self.server.sites[HOME][LONG_PAGE] = reply(self._long_page())
        self.server.validates = True
        self._crawled: list[tuple[str, str]] = []

    def __enter__(self) -> Self:
        self.server.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self.server.__exit__()

    @property
    def pages(self) -> int:
        return len(self._crawled)

    def note_crawl(self) -> None:
        """Take the pages that have been served as the corpus, and choose a page and search words from them."""
        self._crawled = sorted((hit.host, hit.path) for hit in self.server.pages_served())
        self.url, self.category = self.listings[0]
        (self.folder / "page.html").write_text(self._html(*self._crawled[0]), encoding="utf-8")
        titles = (_TITLE.search(self._html(*page)) for page in self._crawled[:: max(self.pages // 2000, 1)])
        counts = Counter(word for title in titles if title for word in sorted(set(_WORD.findall(title[1].lower()))))
        words = [word for word, count in counts.most_common() if count > 2] or list(counts)
        self.words = {"a common word": words[0], "a rarer word": words[-1]}

    def write_pages(self) -> None:
        """As `pages.jsonl`, for `import`."""
        if (target := self.folder / "pages.jsonl").exists():
            return
        labels = defaultdict[str, list[Category]](list)
        for url, category in self.listings:
            labels[url].append(category)
        with target.open("w", encoding="utf-8") as file:
            for host, path in self._crawled:
                url = self.server.url(host, path)
                print(json.dumps({"url": url, "html": self._html(host, path), "labels": labels.get(url)}), file=file)

    def _html(self, host: str, path: str) -> str:
        return self.server.sites[host][path].partition(b"\r\n\r\n")[2].decode()

    def _add_generated(self, size: int) -> Listings:
        sites = size // PAGES_PER_SITE
        # A small corpus has fewer categories, so that each has sites to train and to test on.
        topics = min(max(sites // _SITES_PER_CATEGORY, 2), TOPICS)
        return add_generated(self.server, sites, lambda site: category_of(site % topics), topics)

    def _add_corpus(self, corpus: Path, size: int) -> Listings:
        listings = add_corpus(self.server, corpus, 1)
        pages = sum(map(len, self.server.sites.values()))
        wanted = math.ceil(len(listings) * size / pages)
        if size > pages:
            listings += add_corpus(self.server, corpus, math.ceil(size / pages) - 1)
        return [listings[number * len(listings) // wanted] for number in range(wanted)]

    def _long_page(self) -> str:
        """Only `preview` reads it, which fetches no listed site."""
        items = (
            f'<li><a href="http://site{number}.localhost/">Site {number}</a> - A site that the editors chose.'
            for number in range(LONG_PAGE_LINKS)
        )
        return f"<!doctype html><title>Links</title><h1>Links</h1><ul>{''.join(items)}</ul>"
