"""Put a corpus file's pages on the loopback server, with no address left that leads anywhere else."""

import gzip
import json
import lzma
import re
from collections import defaultdict
from html import escape, unescape
from pathlib import Path
from typing import Any
from urllib.parse import urldefrag, urljoin, urlsplit

from generated import LINKS, PAGES_PER_SITE, path_of
from loopback import Server, reply
from sites import Category, Listings

Row = dict[str, Any]

# These would lead elsewhere, or keep one crawler from pages that another takes.
_STEERING = re.compile(r"<base\b[^>]*>|<meta\b[^>]*(?:refresh|robots)[^>]*>", re.I)
_ATTRIBUTE = re.compile(r"""\b(href|src)\s*=\s*("[^"<>]*"|'[^'<>]*'|[^\s>]+)""", re.I)
_ORIGIN = re.compile(r"(?:https?|ftp):[/\\]*[\w.:@-]*|//[\w-]+\.[\w.:@-]+", re.I)


def add_corpus(server: Server, path: Path, copies: int) -> Listings:
    opener = {".xz": lzma.open, ".gz": gzip.open}.get(path.suffix, open)
    with opener(path, "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines if line.strip()]
    by_site: dict[str, list[Row]] = defaultdict(list)
    by_category: dict[Category, list[Row]] = defaultdict(list)
    for row in rows:
        if row.get("html"):
            by_site[row.get("site") or urlsplit(row["url"]).netloc].append(row)
        elif row.get("labels"):
            by_category[tuple(row["labels"][0])].append(row)
    listings: Listings = []
    for copy in range(copies):
        # So that a copy is not the very same text.
        mark = f"<p>Copy {copy}" if copy else ""
        for pages in by_site.values():
            listings += _add_saved_site(server, pages, mark)
        for category, pages in by_category.items():
            for start in range(0, len(pages), PAGES_PER_SITE):
                listings.append((_add_text_site(server, pages[start : start + PAGES_PER_SITE], mark), category))
    return listings


def _add_saved_site(server: Server, rows: list[Row], mark: str) -> Listings:
    host = server.new_host()
    paths = {_identity(row["url"]): path_of(number) for number, row in enumerate(rows)}
    listings = []
    for row in rows:
        path = paths[_identity(row["url"])]
        server.sites[host][path] = reply(_ORIGIN.sub(server.url(host, ""), _relinked(row, paths)) + mark)
        listings += [(server.url(host, path), tuple(label)) for label in row.get("labels") or ()]
    return listings


def _relinked(row: Row, paths: dict[str, str]) -> str:
    """Links to pages that the corpus lacks lead back to the same page."""

    def relink(match: re.Match[str]) -> str:
        try:
            target = _identity(urljoin(row["url"], unescape(match[2].strip("\"'")).strip()))
        except ValueError:
            target = ""
        return f'{match[1]}="{paths.get(target, "#")}"'

    return _ATTRIBUTE.sub(relink, _STEERING.sub("", row["html"]))


def _identity(url: str) -> str:
    return urldefrag(url).url.lower().rstrip("/")


def _add_text_site(server: Server, rows: list[Row], mark: str) -> str:
    host = server.new_host()
    for number, row in enumerate(rows):
        title = escape(row.get("title", ""))
        text = "".join(f"<p>{escape(line)}" for line in row.get("text", "").splitlines())
        targets = [each for each in (0, *LINKS.get(number, ())) if each < len(rows)]
        menu = "".join(f'<li><a href="{path_of(each)}">{each}</a>' for each in targets)
        page = f"<!doctype html><title>{title}</title><h1>{title}</h1>{text}<ul>{menu}</ul>{mark}"
        server.sites[host][path_of(number)] = reply(_ORIGIN.sub(server.url(host, ""), page))
    return server.url(host)
