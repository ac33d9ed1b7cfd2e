"""`crawl focus`: growing one category from the stored links."""

import random
import signal

import pytest

from crawler.focus.link_scores import LinkScores
from pipelines.by_site.pooling import other_pages
from pipelines.corpus.unlabelled import unlabelled_sample
from pipelines.db.tables import Digest, Outcome
from pipelines.reviewing.queue import build_queue
from pipelines.text.anchors import anchor_texts
from tests.support.sample import WORDS, prose, sample_directory
from tests.support.shiwake import wait_until
from tests.support.web import Reply, page, redirect

TEA, VOLCANOES = "Food/Tea", "Science/火山"


def focus(category, pages):
    return "crawl", "focus", "-a", f"category={category}", "-a", f"pages={pages}", "-s", "DOWNLOAD_DELAY=0"


def chain(web, category, name, length, wait=0):
    """Sites on the category, each of which links to the next."""
    chance, sites = random.Random(name), [web.site(f"{name}-{number}") for number in range(length)]
    for site, after in zip(sites, [*sites[1:], None], strict=True):
        site["/"] = Reply(page(prose(category, chance), *([after.url()] if after is not None else [])), wait=wait)
    return sites


def link_from(web, category, *anchors):
    """Add links to the category's first listed page. An anchor is a URL, or a whole tag."""
    site = web.site(f"s{list(WORDS).index(category)}-0")
    site["/"] += "".join(each if each.startswith("<") else f'<a href="{each}">more</a> ' for each in anchors)
    return site


def crawled(web, shiwake, directory):
    shiwake.crawl(directory, "-a", "depth=0")
    before = shiwake.export("--all")
    web.hits.clear()
    return lambda: {url: row for url, row in shiwake.export("--all").items() if url not in before}


@pytest.mark.usefixtures("on_each_store")
def test_it_fetches_the_categorys_pages_at_any_depth_and_labels_none(web, shiwake):
    directory = sample_directory(web)
    chains = {category: chain(web, category, f"c{n}", 12) for n, category in enumerate(WORDS)}
    for category, sites in chains.items():
        link_from(web, category, sites[0].url())
    new = crawled(web, shiwake, directory)
    shiwake.run(*focus("food/tea", 3))
    assert len(pages := new()) == 3 and any("more.html" in url for url in pages)
    assert all(row["labels"] == [] and row["predicted"][0]["path"] == ["Food", "Tea"] for row in pages.values())
    with shiwake.store() as store:
        assert pages.keys() <= set(build_queue(store).keys)
        assert not list(unlabelled_sample(store))
        assert not any(other_pages(store, [row for row in store.find(Digest, {}) if row.key not in pages]).values())
    assert web.repeats() == 0

    shiwake.run(*focus("Food > Tea", 100))
    last = chains[TEA][-1].url()
    assert new()[last]["depth"] == 12
    story = shiwake.run("why", last).stdout
    assert chains[TEA][-2].url() in story and "focused crawl" in story


@pytest.mark.parametrize(
    ("category", "good", "bad"),
    [
        (TEA, '<a href="{}">matcha teapot</a>', '<a href="{}">comet orbit</a>'),
        (VOLCANOES, '<a href="{}"><img src=a.png alt="溶岩とマグマ"></a>', '<a href="{}">うどんと蕎麦</a>'),
        (TEA, '<a href="{}matcha-teapot.html">here</a>', '<a href="{}comet_orbit.html">here</a>'),
    ],
)
def test_the_words_of_a_link_decide_between_links_on_one_page(web, shiwake, category, good, bad):
    directory = sample_directory(web)
    for site in list(web.sites.values()):
        site["/"] = site["/"].replace('<a href="/more.html">more</a>', "")
    sites = [web.site(f"far{number}", {"*": page("anything at all")}) for number in range(5)]
    link_from(web, category, *((good if site is sites[3] else bad).format(site.url()) for site in sites))
    crawled(web, shiwake, directory)
    shiwake.run(*focus(category, 1))
    assert [site.host for site in sites if site.pages] == [sites[3].host]


def test_manners_hold_and_failures_do_not_count(web, shiwake):
    directory = sample_directory(web, sites_each=3)
    closed = web.site("closed", {"/robots.txt": Reply("User-agent: *\nDisallow: /", type="text/plain"), "*": "tea"})
    shunned, blocked = web.site("shunned", {"*": page("tea")}), web.site("blocked", {"*": page("tea")})
    large = web.site("large", {"*": lambda hit: page(f"tea {hit.path}", *(f"/{n}" for n in range(30)))})
    moved = web.site("moved", {"/": redirect("/new"), "/new": page("tea"), "/home": redirect(web.site("s1-0").url())})
    nofollow = f'<a rel=nofollow href="{shunned.url()}">tea</a>'
    link_from(web, TEA, nofollow, *(site.url() for site in (closed, blocked, large, moved)), moved.url("/home"), "/no")
    new = crawled(web, shiwake, directory)
    shiwake.run("block", blocked.host)
    said = shiwake.run(*focus(TEA, 100), DOWNLOAD_DELAY=0.05, SHIWAKE_PAGES_PER_LISTING=5).stderr
    assert (closed.pages, shunned.paths, blocked.paths, len(large.pages)) == ([], [], [], 5)
    assert min(large.rests()) >= 0.04
    assert len(new()) == 12 + 5 + 1 and "Found 18 pages of the 100" in said


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_crawl_goes_on_to_the_same_total(web, shiwake, stop):
    directory = sample_directory(web)
    sites = chain(web, TEA, "tea", 30, wait=0.1)
    link_from(web, TEA, sites[0].url())
    new = crawled(web, shiwake, directory)
    process = shiwake.start(*focus(TEA, 26))
    wait_until(lambda: sites[2].pages)
    process.send_signal(stop)
    process.communicate()
    assert len(new()) < 26
    shiwake.run("crawl", "focus", DOWNLOAD_DELAY=0)
    assert len(new()) == 26
    assert "name the category" in shiwake.refuses("crawl", "focus")


def test_a_host_that_rests_for_long_is_left(web, shiwake):
    directory = sample_directory(web)
    busy = web.site("busy", {"/robots.txt": "", "*": Reply(status=429, headers={"Retry-After": "3600"})})
    link_from(web, TEA, f'<a href="{busy.url()}">matcha teapot</a>')
    new = crawled(web, shiwake, directory)
    shiwake.run(*focus(TEA, 16))
    assert len(new()) == 16 and len(busy.pages) == 1
    assert shiwake.entry(busy.url()).outcome == Outcome.SKIPPED


def test_other_crawls_refresh_its_pages_and_follow_only_those_they_reach_themselves(web, shiwake):
    directory = sample_directory(web)
    sites = chain(web, TEA, "tea", 40)
    home = link_from(web, TEA, sites[0].url())
    new = crawled(web, shiwake, directory)
    shiwake.run(*focus(TEA, 22))
    pages = new()
    web.hits.clear()
    shiwake.run("recrawl", "--all", DOWNLOAD_DELAY=0)
    assert new().keys() == pages.keys() and sites[3].pages == ["/"] and directory.pages

    shiwake.crawl(directory, "-a", "depth=2")
    assert new()[home.url("/more.html")]["label_source"] == "inherited"
    assert [shiwake.entry(site.url()).is_focused for site in sites[:4]] == [False, False, True, True]


def test_it_leaves_the_rest_of_an_unfinished_crawl_in_the_queue(web, shiwake):
    directory = sample_directory(web)
    shiwake.crawl(directory, SHIWAKE_MAX_PAGES=16)
    web.hits.clear()
    shiwake.run(*focus(TEA, 2))
    fetched = [site.host for site in web.sites.values() if site.pages]
    assert len(fetched) == 2 and all(host.startswith("s0-") for host in fetched)
    shiwake.crawl()
    assert len(shiwake.export("--all")) == 32 and web.repeats() == 0


def test_refusals(web, shiwake):
    assert "there is no store" in shiwake.refuses(*focus(TEA, 5))
    shiwake.crawl(sample_directory(web), "-a", "depth=0")
    assert "no category Tea; it has Food/Tea" in shiwake.refuses(*focus("Tea", 5))
    assert "whole number" in shiwake.refuses(*focus(TEA, "many"))
    assert "whole number" in shiwake.refuses(*focus(TEA, 0))
    assert "shards" in shiwake.refuses(*focus(TEA, 5), SHIWAKE_SHARDS=2)


def test_a_page_whose_other_links_proved_good_is_a_better_hub():
    scores = LinkScores()
    for hub, relevance in (("poor", 0.0), ("good", 1.0)):
        scores.learn(hub, 0.5, {}, [], [f"{hub}/read", f"{hub}/new"])
        scores.learn(f"{hub}/read", relevance, {}, [], [])
        scores.open(f"{hub}/new", [])
    assert scores.best(5) == ["good/new", "poor/new"]
    scores.close("good/new")
    assert scores.best(5) == ["poor/new"]


def test_anchor_texts_gather_every_link_to_a_page():
    html = '<base href="/d/"><a href="a#top">お<b>茶</b></a><map><area href=a alt=Tea></map><a href=b><img></a>'
    texts = anchor_texts(html.encode("shift_jis"), "http://x.test/", "text/html; charset=shift_jis")
    assert {key: text.split() for key, text in texts.items()} == {
        "http://x.test/d/a": ["お", "茶", "Tea"],
        "http://x.test/d/b": [],
    }
