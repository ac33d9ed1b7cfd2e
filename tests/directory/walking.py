"""The crawl's way through a directory, over pages held in memory."""

from collections import defaultdict
from dataclasses import dataclass, field

import msgspec

from crawler.directory.reader import read_category
from crawler.directory.reading import Onward, Place
from crawler.frontier.priorities import category_priority
from pipelines.net.urls import resolve, url_key


@dataclass
class Walk:
    """`filed` holds ("Arts/Music", URL) pairs; the start category's path is ""."""

    filed: list = field(default_factory=list)
    listings: dict = field(default_factory=dict)
    categories: set = field(default_factory=set)
    start_names: set = field(default_factory=set)
    missing: list = field(default_factory=list)
    doubts: list = field(default_factory=list)
    paths: list = field(default_factory=list)

    def file(self, path, listing):
        self.filed.append(("/".join(path), listing.url))
        self.paths.append(path)
        self.listings[listing.url] = (listing.title, listing.description)


def walk(pages, start, profile=None, most=1000):
    """In the crawl's order, each address once, and the first link to claim an address gives its place."""
    pages = {url_key(resolve(url, start)): html for url, html in pages.items()}
    found, waiting, read = Walk(), {url_key(start): Onward(start, Place(start))}, {}
    shown = defaultdict(list)
    while waiting and len(read) < most:
        key = min(waiting, key=lambda each: category_priority(waiting[each].place))
        url, place = waiting[key].url, waiting.pop(key).place
        read[key] = None
        if key not in pages:
            found.missing.append(url)
            continue
        reading = read_category(pages[key], url, msgspec.json.decode(msgspec.json.encode(place), type=Place), profile)
        if reading.outside:
            continue
        found.doubts += reading.doubts
        if reading.is_details_page:
            read[key] = reading.listings[0]
            continue
        found.categories.add("/".join(reading.path))
        if not reading.path:
            found.start_names.add(reading.name)
        for listing in reading.listings:
            found.file((*reading.path, *listing.section), listing)
        for onward in reading.subcategories + reading.next_pages:
            key = url_key(onward.url)
            if onward.place.teaser:
                shown[key] += [onward.place.teaser.section, *onward.place.also_in]
            known = waiting.get(key)
            if key not in read and (not known or category_priority(onward.place) < category_priority(known.place)):
                waiting[key] = onward
    for key, listing in read.items():
        for path in dict.fromkeys(shown[key] if listing else ()):
            found.file(path, listing)
    return found
