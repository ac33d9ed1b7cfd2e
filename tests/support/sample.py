"""A small directory of sites on four topics, for tests that need a model."""

import json
import random

from tests.support.web import page

WORDS = {
    "Food/Tea": "tea kettle matcha teapot brewing aroma leaves kitchen",
    "Food/麺": "ラーメン うどん 蕎麦 小麦粉 出汁 味噌 醤油 厨房",
    "Science/Stars": "telescope galaxy planet comet orbit eclipse nebula research",
    "Science/火山": "火山 溶岩 マグマ 噴火 火口 地震 断層 研究",
}


def prose(category, chance, length=20):
    words = chance.choices(WORDS[category].split(), k=length)
    return (
        "と".join(words) + "の話です。" if not category.isascii() else f"This is about the {' and the '.join(words)}."
    )


def sample_directory(web, sites_each=4):
    """Each site has a front page and one page under it."""
    chance, tree = random.Random(1), {}
    for kind, category in enumerate(WORDS):
        for number in range(sites_each):
            pages = {"/": page(prose(category, chance), "/more.html"), "/more.html": page(prose(category, chance))}
            tree.setdefault(category, []).append(web.site(f"s{kind}-{number}", pages).url())
    return web.directory(tree)


def sample_rows(sites_each=6):
    chance = random.Random(2)
    return [
        {"url": f"http://s{kind}-{number}.test/", "html": page(prose(category, chance)), "labels": category}
        for kind, category in enumerate(WORDS)
        for number in range(sites_each)
    ]


def write_rows(shiwake, rows):
    (shiwake.folder / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return "rows.jsonl"
