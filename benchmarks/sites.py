"""Put generated sites, and a directory that lists sites, on the loopback server."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from html import escape
from urllib.parse import quote

from generated import PAGES_PER_SITE, TOPICS, category_of, page_html, path_of
from loopback import HOME, Server, reply

Category = tuple[str, ...]
Listings = list[tuple[str, Category]]

LISTINGS_PER_PAGE = 500


def add_generated(
    server: Server, count: int, category: Callable[[int], Sequence[str]] = category_of, topics: int = TOPICS
) -> Listings:
    listings = []
    for site in range(count):
        host = server.new_host()
        server.sites[host] = {
            path_of(number): reply(page_html(site, number, topics)) for number in range(PAGES_PER_SITE)
        }
        listings.append((server.url(host), tuple(category(site))))
    return listings


def add_directory(server: Server, listings: Listings) -> None:
    """Its front page is `server.url()`."""
    filed: dict[Category, list[str]] = defaultdict(list)
    for url, category in listings:
        filed[category].append(url)
    nodes = sorted({category[:end] for category in filed for end in range(len(category) + 1)})
    for node in nodes:
        name = escape(node[-1]) if node else "Directory"
        trail = " &gt; ".join(_link(node[:end]) for end in range(len(node)))
        children = "".join(f"<li>{_link(each)}" for each in nodes if each and each[:-1] == node)
        urls = filed[node]
        for number, start in enumerate(range(0, len(urls) or 1, LISTINGS_PER_PAGE), 1):
            end = start + LISTINGS_PER_PAGE
            items = "".join(
                f'<li><a href="{url}">Site {position}</a> - A site that the editors chose.'
                for position, url in enumerate(urls[start:end], start + 1)
            )
            more = f'<a rel="next" href="?page={number + 1}">Next</a>' if end < len(urls) else ""
            server.sites[HOME][_path(node) + (f"?page={number}" if start else "")] = reply(
                f"<!doctype html><title>{name}</title><p>{trail}<h1>{name}</h1>"
                f"<ul>{children}</ul><ul>{items}</ul>{more}"
            )


def _path(node: Category) -> str:
    return "/" + "".join(quote(name.replace(" ", "_"), safe="") + "/" for name in node)


def _link(node: Category) -> str:
    return f'<a href="{_path(node)}">{escape(node[-1]) if node else "Top"}</a>'
