"""The crawl's way through a directory, over pages held in memory."""

from collections import deque
from dataclasses import dataclass, field

import msgspec

from crawler.directory.reader import read_category
from crawler.directory.reading import Place
from pipelines.urls import resolve, url_key


@dataclass
class Walk:
    """`filed` holds ("Arts/Music", URL) pairs; the start category's path is ""."""

    filed: list = field(default_factory=list)
    listings: dict = field(default_factory=dict)
    categories: set = field(default_factory=set)
    start_names: set = field(default_factory=set)
    missing: list = field(default_factory=list)


def walk(pages, start, profile=None):
    """Breadth first, each address once, and the first link to claim an address gives its place."""
    pages = {url_key(resolve(url, start)): html for url, html in pages.items()}
    found, queue, claimed = Walk(), deque([(start, Place(start))]), {url_key(start)}
    while queue:
        url, place = queue.popleft()
        if url_key(url) not in pages:
            found.missing.append(url)
            continue
        stored = msgspec.json.decode(msgspec.json.encode(place), type=Place)
        reading = read_category(pages[url_key(url)], url, stored, profile)
        if reading.outside:
            continue
        found.categories.add("/".join(reading.path))
        if not reading.path:
            found.start_names.add(reading.name)
        for listing in reading.listings:
            found.filed.append(("/".join(reading.path), listing.url))
            found.listings[listing.url] = (listing.title, listing.description)
        for onward in reading.subcategories + reading.next_pages:
            if url_key(onward.url) not in claimed:
                claimed.add(url_key(onward.url))
                queue.append((onward.url, onward.place))
    return found
