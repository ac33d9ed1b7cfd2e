"""The demo's directory and the sites that it lists, as pages by host and path."""

import random
from typing import NamedTuple
from urllib.parse import quote

from classifiers.documents import CategoryPath
from crawler.demo.topics import ENGLISH_SENTENCES, JAPANESE_SENTENCES, TOPICS, Topic

DIRECTORY_HOST = "directory.localhost"
_SITES_PER_CATEGORY = 6
_JAPANESE_ENCODINGS = ("utf-8", "shift_jis", "euc-jp")
# The last page is three links from the first, so the crawl leaves it alone.
_LINKS = {"/": ("/news.html", "/notes.html"), "/notes.html": ("/archive.html",), "/archive.html": ("/old.html",)}
_PATHS = ("/", "/news.html", "/notes.html", "/archive.html", "/old.html")
_ROBOTS = b"User-agent: *\nDisallow: /private/\n"


class Resource(NamedTuple):
    content_type: str
    body: bytes


def demo_web(port: int) -> dict[tuple[str, str], Resource]:
    chance = random.Random(0)
    web: dict[tuple[str, str], Resource] = {}
    listings: dict[CategoryPath, str] = {}
    for category, topic in TOPICS.items():
        for number in range(1, _SITES_PER_CATEGORY + 1):
            host = f"{topic.slug}{number}.localhost"
            encoding = _JAPANESE_ENCODINGS[number // 2 % 3] if number % 2 else None
            web[host, "/robots.txt"] = Resource("text/plain", _ROBOTS)
            for path in _PATHS:
                web[host, path] = _site_page(topic, encoding, _LINKS.get(path, ()), chance)
            title, blurb = _title(topic, encoding, chance), _sentence(topic, encoding, chance)
            listing = f'<li><a href="http://{host}:{port}/">{title}</a> - {blurb}'
            listings[category] = listings.get(category, "") + listing
    tree = sorted({category[:end] for category in TOPICS for end in range(len(category) + 1)})
    for node in tree:
        children = [child for child in tree if child and child[:-1] == node]
        web[DIRECTORY_HOST, _address(node)] = _category_page(node, children, listings.get(node, ""))
    return web


def _site_page(topic: Topic, japanese: str | None, links: tuple[str, ...], chance: random.Random) -> Resource:
    """`japanese` is the encoding of a Japanese page."""
    title = _title(topic, japanese, chance)
    # A stray sentence from another topic, as real pages have.
    subjects = [topic] * 5 + [chance.choice(list(TOPICS.values()))]
    text = "".join(f"<p>{_sentence(subject, japanese, chance)}</p>" for subject in subjects)
    anchors = "".join(f'<a href="{path}">{path}</a> ' for path in (*links, "/private/", "/leaflet.pdf"))
    encoding = japanese or "utf-8"
    html = f'<!doctype html><meta charset="{encoding}"><title>{title}</title><h1>{title}</h1>{text}<p>{anchors}'
    return Resource("text/html", html.encode(encoding))


def _title(topic: Topic, japanese: str | None, chance: random.Random) -> str:
    return ("{}と{}の部屋" if japanese else "The {} and {} page").format(*_two_words(topic, japanese, chance))


def _sentence(topic: Topic, japanese: str | None, chance: random.Random) -> str:
    pattern = chance.choice(JAPANESE_SENTENCES if japanese else ENGLISH_SENTENCES)
    return pattern.format(*_two_words(topic, japanese, chance))


def _two_words(topic: Topic, japanese: str | None, chance: random.Random) -> list[str]:
    return chance.sample((topic.japanese if japanese else topic.english).split(), 2)


def _category_page(category: CategoryPath, children: list[CategoryPath], listings: str) -> Resource:
    name = category[-1] if category else "Demo Directory"
    crumbs = " &gt; ".join(_link(category[:end]) for end in range(len(category)))
    subcategories = "".join(f"<li>{_link(child)}" for child in children)
    html = f"<!doctype html><title>{name}</title><p>{crumbs}<h1>{name}</h1><ul>{subcategories}</ul><ul>{listings}</ul>"
    return Resource("text/html; charset=utf-8", html.encode())


def _link(category: CategoryPath) -> str:
    return f'<a href="{_address(category)}">{category[-1] if category else "Top"}</a>'


def _address(category: CategoryPath) -> str:
    return "/" + "".join(quote(name.replace(" ", "_")) + "/" for name in category)
