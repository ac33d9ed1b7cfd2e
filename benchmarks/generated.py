"""Made-up English pages on many topics, the same ones each time. Words follow Zipf's law."""

from functools import cache
from itertools import islice, product

import numpy as np

WORDS, TOPIC_WORDS, PAGE_WORDS, TOPIC_SHARE = 60_000, 40, 300, 0.1
PAGES_PER_SITE = 10
TOPICS = 200

_SYLLABLES = [first + second for first in "bdfgkmnprstvz" for second in "aiou"]
VOCABULARY = np.array(["".join(parts) + "k" for parts in islice(product(_SYLLABLES, repeat=3), WORDS)], object)
# The first page links to three, and each of those to two.
LINKS = {0: (1, 2, 3), 1: (4, 5), 2: (6, 7), 3: (8, 9)}


@cache
def topic_words(topic: int) -> list[str]:
    return list(VOCABULARY[np.random.default_rng(topic).integers(2000, WORDS, TOPIC_WORDS)])


def category_of(site: int) -> list[str]:
    topic = site % TOPICS
    return [f"Field {topic % 10}", f"Topic {topic}"]


def path_of(number: int) -> str:
    return f"/{number}.html" if number else "/"


def page_html(site: int, number: int, topics: int = TOPICS) -> str:
    random = np.random.default_rng([site, number])
    words = VOCABULARY[(WORDS ** random.random(PAGE_WORDS)).astype(int) - 1]
    topical = np.flatnonzero(random.random(PAGE_WORDS) < TOPIC_SHARE)
    words[topical] = random.choice(topic_words(site % topics), len(topical))
    title = " ".join(words[:4])
    paragraphs = "".join(
        f"<p>The {' and the '.join(words[start : start + 3])} of <b>{words[start + 3]}</b> is "
        f"{' '.join(words[start + 4 : start + 30])}."
        for start in range(0, PAGE_WORDS, 30)
    )
    links = "".join(f'<li><a href="{path_of(each)}">{words[each]}</a>' for each in (0, *LINKS.get(number, ())))
    picture = f'<img src="/photo{number}.jpg" width="400" height="300" alt="{words[5]} {words[6]}">'
    menu = f'<img src="/logo.gif"><ul>{links}</ul>'
    return f"<!doctype html><title>{title}</title>{menu}<h1>{title}</h1>{picture}{paragraphs}"
