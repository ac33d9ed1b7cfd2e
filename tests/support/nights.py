"""Nightly re-crawls of one small web, twice over: once undisturbed, and once with every kind of trouble."""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from string import ascii_lowercase

from msgspec.structs import replace

from pipelines.db.tables import Backoff, Digest, Directory, Held, Outage, Review, RulesFile, UrlRecord
from pipelines.reviewing.decisions import Decisions
from tests.support.web import Reply, page, redirect

DAY = 86400
CATEGORIES = ("Arts", "Food", "Science", "Sport")
NOTICES = (
    "We'll be back soon.",
    "ただいまメンテナンス中です。",
    "Wartungsarbeiten bis 6 Uhr.",
    "Checking that your connection is secure.",
    "This domain is for sale. Buy this domain today.",
)
TROUBLES = ("outage", "missing", "notice", "detour", "redesign", "move", "category notice", "front notice", "kill")


def article(chance):
    words = ("".join(chance.choices(ascii_lowercase, k=chance.randint(3, 9))) for _ in range(60))
    return f"This is about the {' and the '.join(words)}."


def name_in(url):
    return url.split("//")[1].split(".")[0]


def corpus_of(shiwake):
    """Text, labels and their source by URL, as the default export has them."""
    return {url: (row["text"], row["labels"], row["label_source"]) for url, row in shiwake.export().items()}


class World:
    """Its ordinary life (edits, listings that come and go, reviews) depends on the seed alone."""

    def __init__(self, web, shiwake, seed, sites, troubles_a_night):
        self.web, self.shiwake, self.counts = web, shiwake, Counter()
        self._life, self._trouble, self._rate = random.Random(seed), random.Random(seed + 1), troubles_a_night
        self._texts, self._filed, self._design, self._moved = {}, {}, Counter(), {}
        web.site("status", {"/": page("All systems are being looked at")})
        for _ in range(sites):
            self._found_site()
        self._first = set(self._filed)
        self._publish()
        shiwake.crawl(web.site("directory"), SHIWAKE_FIRST_INTERVAL="1d", SHIWAKE_MAX_INTERVAL="2d")

    def night(self, number, *, calm=False):
        if not calm:
            self._live()
        self._moved = {name: until for name, until in self._moved.items() if until > number and not calm}
        troubles = [] if calm else self._trouble.choices(TROUBLES, k=self._rate)
        # What lasts for two looks is rightly believed, so trouble spares what is still held from the last time.
        with self.shiwake.store() as store:
            spared = {name_in(row.url) for row in store.find(Held, {})}
            # At a first visit there is nothing to compare a notice with.
            stored = Counter(name_in(row.key) for row in store.find(Digest, {}))
            spared |= {name for name in self._filed if stored[name] < 3}
        names = self._trouble.sample(sorted(self._filed.keys() - spared - self._moved.keys()), len(troubles))
        for trouble, name in zip(troubles, names, strict=True):
            self._design[name] += trouble == "redesign"
            self._moved |= {name: number + self._trouble.randint(1, 9)} if trouble == "move" else {}
        self._publish()
        for trouble, name in zip(troubles, names, strict=True):
            if "directory" not in spared or trouble not in ("category notice", "front notice"):
                self._disturb(trouble, self.web.site(name), self._filed[name])
                self.counts[trouble] += 1
        self._pass_a_day()
        self.was_killed = "kill" in troubles
        self._recrawl(*["--all"] * calm, kill=self.was_killed)

    def corpus(self):
        port = f":{self.web.port}"
        with self.shiwake.store() as store:
            reviews = {row.key.replace(port, ""): row.paths for row in store.find(Review, {})}
        return {url.replace(port, ""): each for url, each in corpus_of(self.shiwake).items()}, reviews

    def long_listed(self):
        """The hosts that the first crawl found listed, and that still are."""
        return {self.web.site(name).host for name in self._first & self._filed.keys()}

    def _found_site(self):
        name = f"s{len(self._texts) // 3}"
        self._texts |= {(name, path): article(self._life) for path in ("/", "/a", "/b")}
        self._filed[name] = CATEGORIES[len(self._texts) // 3 % len(CATEGORIES)]

    def _live(self):
        for key in self._life.sample(sorted(self._texts), 3):
            self._texts[key] += f" {article(self._life)[:60]}."
        happening, name = self._life.random(), self._life.choice(sorted(self._filed))
        if happening < 0.15:
            self._found_site()
        elif happening < 0.3:
            self._filed[name] = self._life.choice(CATEGORIES)
        elif happening < 0.4:
            del self._filed[name]
        path, label = self._life.choice(("/", "/a", "/b")), self._life.choice(CATEGORIES)
        with self.shiwake.store() as store:
            site = self.web.site(f"s{self._life.randrange(8)}")
            # A person reviews the page where the corpus now has it.
            entry = store.one(UrlRecord, site.url(path))
            Decisions().review(store, entry.target or entry.key, [(label, "Checked")])

    def _publish(self):
        for (name, path), text in self._texts.items():
            site, design = self.web.site(name), self._design[name]
            menu = "".join(f'<li><a href="{each}">Menu {design}</a>' for each in ("/", "/a", "/b"))
            body = f"<article><p>{text}</article>" if design % 2 else f"<main><div><p>{text}</div></main>"
            site[path] = site[f"/moved{path}"] = f"<title>{name}</title><nav><ul>{menu}</ul></nav>{body}"
            if name in self._moved:
                site[path] = redirect(f"/moved{path}", self._trouble.choice((301, 302)))
        urls = {name: self.web.site(name).url() for name in self._filed}
        self.web.directory({each: [urls[name] for name in urls if self._filed[name] == each] for each in CATEGORIES})

    def _disturb(self, trouble, site, category):
        notice = page(self._trouble.choice(NOTICES), self.web.site("status").url())
        replies = {"outage": Reply(status=500), "missing": Reply(status=404), "notice": notice}
        replies["detour"], site["/later"] = redirect("/later"), notice
        if trouble in replies:
            site.update(dict.fromkeys(("/", "/a", "/b"), replies[trouble]))
        elif trouble in ("category notice", "front notice"):
            self.web.site("directory")["/" if trouble == "front notice" else f"/{category}/"] = notice

    def _pass_a_day(self):
        with self.shiwake.store() as store:
            for table, field in (
                (UrlRecord, "due"),
                (Directory, "due"),
                (RulesFile, "fetched_at"),
                (Outage, "until"),
                (Backoff, "until"),
            ):
                rows = [row for row in store.find(table, {}) if getattr(row, field)]
                store.write(replace(row, **{field: getattr(row, field) - DAY}) for row in rows)

            rows = [row for table in (UrlRecord, Directory) for row in store.find(table, {}) if row.history]
            store.write(replace(row, history=(row.history[0] - DAY, *row.history[1:])) for row in rows)

    def _recrawl(self, *arguments, kill):
        settings = {"DOWNLOAD_DELAY": 0, "SHIWAKE_MAX_WAIT": 0}
        asked, process = len(self.web.hits), self.shiwake.start("recrawl", *arguments, **settings)
        if kill:
            enough = asked + self._trouble.randint(1, 40)
            while len(self.web.hits) < enough and process.poll() is None:
                time.sleep(0.002)
            process.kill()
        _, said = process.communicate(timeout=180)
        assert "Traceback" not in said, said
        with self.shiwake.store() as store:
            self.counts["held"] += store.count(Held, {})


def simulate(calm, troubled, nights, *, each_night=lambda: None):
    """Two quiet nights end it, in which everything is looked at."""
    with ThreadPoolExecutor() as pool:
        for number in range(nights + 2):
            steps = [pool.submit(world.night, number, calm=number >= nights) for world in (calm, troubled)]
            for step in steps:
                step.result()
            each_night()
