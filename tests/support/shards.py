"""Sites that fall on chosen shards, and a web that is woven across them."""

import random
from itertools import count

from crawler.frontier.shards import Shard
from crawler.state.lease_owners import lease_value, owner_in, shard_lease_key
from tests.support.sample import WORDS, prose
from tests.support.web import page, redirect


def site_on(web, number, pages=None, *, shards=2, one_address=False):
    """A new site that belongs to the shard."""
    names = (f"site{n}.localhost" if one_address else f"127.3.{n // 250}.{n % 250 + 1}" for n in count())
    return web.site(next(n for n in names if n not in web.sites and Shard(number, shards).owns_host(n)), pages)


def woven_web(web, sites, chain=2):
    """A directory whose sites move to, and link into, each other's shards. Each has `chain` pages at depth two."""
    chance, tree = random.Random(5), {}
    homes = [site_on(web, n % 2) for n in range(sites)]
    for n, home in enumerate(homes):
        category, neighbour = list(WORDS)[n % len(WORDS)], homes[(n + 1) % sites]

        def text(*links, category=category):
            return page(prose(category, chance), *links)

        deep = [f"/deep{number}" for number in range(chain)]
        # The neighbour reaches /shortcut in two steps, and this site in one, which brings /beyond within reach.
        home["/"] = text("/inner", neighbour.url("/shortcut"))
        home["/inner"], home["/shortcut"] = text(*deep, "/shortcut"), text("/beyond")
        home |= {path: text("/too-deep") for path in (*deep, "/beyond", "/too-deep")}
        listed = site_on(web, (n + 1) % 2, {"/": redirect(home.url(), 301)}) if n % 3 == 0 else home
        tree.setdefault(category, []).append(listed.url())
    return web.directory(tree), homes


def shard_holder(shiwake, number):
    with shiwake.store() as store:
        return owner_in(lease_value(store, shard_lease_key(number)))


def corpus(shiwake):
    """The export, without the one field that differs between two crawls."""
    return {url: {**row, "fetched_at": ""} for url, row in shiwake.export("--all").items()}


def shortest_rest(web):
    return min(rest for site in web.sites.values() for rest in site.rests())
