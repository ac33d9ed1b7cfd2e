"""The shards' ledgers on one store, taking turns in any order and dying in the middle of writes."""

import random
from collections import Counter
from contextlib import suppress
from itertools import groupby

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crawler.cluster.plan import PLAN, Plan
from crawler.cluster.reconciling import reconcile
from crawler.directory.reading import Listing as Shown
from crawler.directory.reading import Reading
from crawler.frontier.link_rules import LinkRules
from crawler.frontier.messages import NothingElseDue, inbox, message_to
from crawler.frontier.shards import UNSHARDED, Shard
from crawler.state.batch_writer import BatchWriter
from crawler.state.visits import Analysed, CategoryRead, Redirected
from crawler.taxonomy import directories
from pipelines.db.sqlite import SqliteStore
from pipelines.db.tables import Directory, Listing, Outcome, ShardMessage, UrlRecord
from pipelines.options import Options
from pipelines.records import LabelledPage
from pipelines.text.content import Content, Link, Span, Vector

START = "http://directory.test/"


class Killed(Exception):
    pass


class MortalStore(SqliteStore):
    """Keeps any first part of a write, as MongoDB may, and lets other shards act between any two operations."""

    def __init__(self, chance):
        super().__init__(":memory:")
        self._chance, self.mortality, self.own_entries = chance, 0.0, UNSHARDED
        self.meanwhile = lambda: None

    def find(self, *arguments, **options):
        self.meanwhile()
        return super().find(*arguments, **options)

    def tally(self, *arguments):
        self.meanwhile()
        return super().tally(*arguments)

    def write(self, changes):
        changes = list(changes)
        assert all(self.own_entries.owns(each.key) for each in changes if isinstance(each, UrlRecord))
        if changes and self._chance.random() < self.mortality:
            super().write(changes[: self._chance.randrange(len(changes))])
            raise Killed
        for _, run in groupby(changes, type):
            self.meanwhile()
            super().write(run)


class World:
    def __init__(self, seed):
        chance = random.Random(seed)
        self.urls = [f"http://site{site}.test/{path}" for site in range(7) for path in ("", *"abcdef")]
        self.listed = chance.sample(self.urls, 4)
        # Redirects only lead onward in the list, so that none goes in a circle.
        self.redirects = {
            url: chance.choice(self.urls[at + 1 :]) for at, url in enumerate(self.urls[:-1]) if chance.random() < 0.2
        }
        self.links = {
            url: [*chance.sample(self.urls[at // 7 * 7 :][:7], 3), *chance.sample(self.urls, 2)]
            for at, url in enumerate(self.urls)
        }

    def visit(self, record):
        if record.category_position:
            return CategoryRead(record, Reading("Top", (), listings=tuple(Shown(url, "", "") for url in self.listed)))
        if record.key in self.redirects:
            return Redirected(record, self.redirects[record.key])
        links = tuple(Link(url, url) for url in self.links[record.key])
        content, vector = Content("", "en", (Span(record.key),), links), Vector((), (), ())
        fetched = {"key": record.key, "url": record.url, "depth": 0, "fetched_at": "", "status": 200, "headers": ()}
        return Analysed(
            record, LabelledPage(**fetched, body=b"", content=content, vector=vector, predicted=(), model="")
        )


class Crawl:
    def __init__(self, world, seed, **options):
        self._world, self._chance, self._options = world, random.Random(seed), Options(**options)
        self.store = MortalStore(self._chance)
        directories.read_anew(self.store, Directory(START, START))
        self.paid_for = Counter()

    def run(self, count, steps=5000, mortality=0.0):
        shards = [Shard(number, count) for number in range(count or 1)]
        self.store.write([PLAN.row(Plan("", count, self._options, "", "", False, False))])
        for _ in range(steps):
            queued = self.store.find(UrlRecord, {"outcome": Outcome.QUEUED}, ("key",))
            if not queued and not self.store.has(ShardMessage, {}):
                if not self.store.has(UrlRecord, {"outcome": Outcome.WAITING}):
                    break
                self.store.write(message_to(shard.number, NothingElseDue()) for shard in shards)
            self._step(shards, mortality)
        reconcile(self.store)
        assert not self.store.has(ShardMessage, {})
        return self

    def _step(self, shards, mortality):
        store, shard = self.store, self._chance.choice(shards)
        before, store.meanwhile = (store.mortality, store.own_entries, store.meanwhile), lambda: None
        others = [each for each in shards if each != shard]
        queued = store.find(UrlRecord, {"outcome": Outcome.QUEUED}, ("key",))
        visits = [self._world.visit(each) for each in queued if shard.owns(each.key) and self._chance.random() < 0.4]
        messages = dict(list(inbox(self.store, shard.number).items())[: self._chance.randrange(4)])
        store.mortality, store.own_entries = mortality, shard
        store.meanwhile = lambda: others and self._chance.random() < 0.08 and self._step(others, mortality)
        with suppress(Killed):
            BatchWriter(self.store, LinkRules(self._options, {START[:-1]}), shard, 50).write(visits, [], messages)
            self.paid_for.update(each.record.listing for each in visits if isinstance(each, Analysed))
        store.mortality, store.own_entries, store.meanwhile = before

    def result(self):
        records = {each.key: (each.outcome, each.depth) for each in self.store.find(UrlRecord, {})}
        return records, {each.url: each.page for each in self.store.find(Listing, {})}


seeds, quick = st.integers(0, 10**6), settings(max_examples=40)


@quick
@given(seeds, st.integers(1, 4), st.sampled_from([0.0, 0.2]))
def test_shards_reach_the_same_pages_at_the_same_depths_as_one_process(seed, shards, mortality):
    world = World(seed)
    assert Crawl(world, seed).run(shards, mortality=mortality).result() == Crawl(world, seed).run(0).result()


@quick
@given(seeds, st.integers(0, 30), st.integers(0, 4))
def test_a_crawl_goes_on_with_any_other_number_of_shards(seed, steps, shards):
    world = World(seed)
    assert Crawl(world, seed).run(3, steps).run(shards).result() == Crawl(world, seed).run(0).result()


@quick
@given(seeds, st.integers(2, 4), st.integers(2, 12), st.sampled_from([0.0, 0.2]))
def test_a_listing_fills_its_budget_across_shards_and_never_exceeds_it(seed, shards, budget, mortality):
    world = World(seed)
    world.listed = world.listed[:1]
    within_reach = Crawl(world, seed).run(0).paid_for.total()
    crawl = Crawl(world, seed, pages_per_listing=budget).run(shards, mortality=mortality)
    stored = crawl.store.count(UrlRecord, {"outcome": Outcome.STORED})
    assert stored <= budget
    if not world.redirects.keys() & crawl.result()[0].keys():
        assert stored == min(budget, within_reach)


@quick
@given(seeds, st.integers(2, 4))
def test_listings_that_have_moved_to_one_site_each_bring_their_budget(seed, shards):
    world = World(seed)
    world.listed = [f"http://old{number}.test/" for number in range(2)]
    world.redirects = {url: f"http://new.test/{number}" for number, url in enumerate(world.listed)}
    inner = [f"http://new.test/{name}" for name in "abcdef"]
    world.links = dict.fromkeys(world.redirects.values(), inner) | dict.fromkeys(inner, ())
    assert Crawl(world, seed, pages_per_listing=3).run(shards).store.count(UrlRecord, {"outcome": Outcome.STORED}) == 6


@given(st.from_regex(r"[a-z]{1,8}", fullmatch=True), st.sampled_from(["com", "co.jp", "test"]), st.integers(1, 256))
def test_all_hosts_of_a_registered_domain_belong_to_one_shard(name, suffix, count):
    urls = [f"http://{name}0.{suffix}/", f"https://www.{name}0.{suffix}:8443/a", f"http://a.b.{name}0.{suffix}./"]
    owners = {Shard(0, count).number_for(url) for url in urls}
    assert len(owners) == 1 and 0 <= owners.pop() < count


@pytest.mark.parametrize(("count", "shares"), [(1, [4]), (2, [2, 2]), (3, [2, 1, 1]), (6, [1] * 6)])
def test_shards_divide_a_limit_with_at_least_one_each(count, shares):
    assert [Shard(number, count).share_of(4) for number in range(count)] == shares
