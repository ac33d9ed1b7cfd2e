"""What a run says of itself: its exit code, its record, its metrics and its log."""

import json
import threading
import time

import pytest
from msgspec.structs import replace
from scrapy.settings import Settings

from crawler.components.settings_checks import prepare_settings
from crawler.freshness.history import begin_run
from crawler.operations.watching import Watch
from crawler.reports.accounting import status_of, story_of
from crawler.reports.health import directory_failure, health_of, pages_failure
from crawler.reports.metrics import write_metrics
from crawler.state.kept_settings import keep_settings, restore_settings
from crawler.state.lease import leased
from crawler.state.runs import run_reports
from crawler.state.tally import Tally
from pipelines.db.contract import Delete
from pipelines.db.tables import Backoff, Code, Directory, Held, Listing, Note, Outage, Outcome, UrlRecord
from pipelines.options import Options
from pipelines.remembered import options_for
from pipelines.stores.opening import open_store
from tests.support.web import Reply, page

START = "http://directory.test/"


@pytest.fixture
def store(location):
    with open_store(location, create=True) as store:
        yield store


def entry(site, path="", outcome=Outcome.STORED, **fields):
    url = f"http://{site}.test/{path}"
    return UrlRecord(url, url, f"http://{site}.test", "listing", outcome=outcome, **fields)


def listing(number, generation):
    url = f"http://{number}.test/"
    return Listing(f"{generation} {url}", url, ("A",), "", "", url, url, "", "", START, generation, start=url)


def gauges(path):
    return dict(line.split() for line in path.read_text().splitlines() if not line.startswith("#"))


@pytest.mark.usefixtures("on_each_store")
def test_each_run_says_how_it_went(web, shiwake):
    sites = [web.site(f"s{n}", {"/": page(f"tea number {n}")}) for n in range(6)]
    dead = [web.site(f"dead{n}") for n in range(8)]
    directory = web.directory({"A": [each.url() for each in (*sites, *dead)]})
    monitored = ("--prometheus", "run.prom", "--logfile", "run.log")
    shiwake.crawl(directory, *monitored, DOWNLOAD_DELAY=0.05, DEFAULT_REQUEST_HEADERS='{"From": "me", "Key": "k"}')
    log = (shiwake.folder / "run.log").read_text()
    assert "stored 6 pages" in log and log.endswith("Exit code 0.\n")

    web.hits.clear()
    sites[0]["/"], sites[1]["/"] = page("tea number 0, edited"), Reply(status=403)
    front, directory["/"] = directory["/"], Reply(status=403)
    said = shiwake.run("recrawl", "--all", code=3).stderr
    assert "stored 5 pages, 4 of them unchanged" in said and "The store has 6 pages and 14 listings" in said
    assert said.endswith(f"could not read the directory {directory.url()}: HTTP 403\n")
    assert {(hit.headers.get("from"), hit.headers.get("key")) for hit in web.hits} == {("me", None)}

    directory["/"] = front
    for site in sites:
        site["/"] = Reply(status=403)
    said = shiwake.run("recrawl", "--all", *monitored, code=3).stderr
    assert "stored 0 pages" in said and "nearly all pages failed" in said

    runs = [json.loads(line) for line in shiwake.run("changes", "--runs", "--json").stdout.splitlines()]
    assert [
        [run[name] for name in ("result", "fetched", "unchanged", "failed", "deferred", "held")] for run in runs
    ] == [
        ["ok", 6, 0, 8, 0, 0],
        ["failed", 5, 4, 10, 0, 0],
        ["failed", 0, 0, 14, 0, 0],
    ]
    expected = {
        "exit_code": "3",
        'last_run_result{result="failed"}': "1",
        "last_run_failed": "14",
        "last_run_duration_seconds": str(runs[-1]["duration"]),
        "pages": "6",
    }
    found = gauges(shiwake.folder / "run.prom")
    assert {name: found[f"shiwake_{name}"] for name in expected} == expected


def test_dead_sites_are_no_failure_but_nearly_all_pages_are(store):
    def verdict(before, after, fetched=0):
        store.write([*(Delete(table, {}) for table in (UrlRecord, Outage, Backoff)), *before])
        health = health_of(store)
        store.write(after)
        tally = Tally(queued=1)
        tally.outcomes[Outcome.STORED] = fetched
        return pages_failure(store, health, tally)

    def kept(entries):
        return [replace(each, reason="kept after HTTP 403", status=403, code=Code.KEPT) for each in entries]

    sound, some = [entry(n) for n in range(50)], [entry(f"x{n}") for n in range(10)]
    one_site = [entry("big", n) for n in range(30)]
    due = [replace(each, revisit=True) for each in some]
    outages = [Outage(each.origin, 0, 6, "no answer") for each in some]
    gone = [replace(each, outcome=Outcome.FAILED, reason="HTTP 404", status=404) for each in sound]
    refused = [replace(each, reason="HTTP 403", status=403) for each in gone]

    assert "10 pages (most often: HTTP 403)" in verdict([*sound, *some], kept(some)), "all that was due"
    assert "no answer" in verdict([*sound, *due], outages), "the network is down"
    assert "503" in verdict([*sound, *due], [Backoff(f"x{n}.test", 0, 1, "it answered 503") for n in range(10)])
    assert verdict(some, [replace(each, reason="held: gone short", code=Code.HELD) for each in some]), (
        "a portal answers for all"
    )
    assert verdict(kept(sound), []), "the next night too"
    assert verdict(one_site, kept(one_site)), "all of a small store"
    assert verdict([], [*refused, some[0]], fetched=1) and verdict([], gone), "a first crawl"
    assert not verdict([], [*gone, some[0]], fetched=1), "an old directory"
    assert not verdict([*sound, *kept(some)], []) and not verdict([*sound, *due, *outages], []), "only the dead are due"
    assert not verdict([*sound, *one_site], kept(one_site)), "one site dies"
    assert not verdict([*sound, *some], kept(some), fetched=50)


def test_a_directory_is_unreadable_when_its_start_or_nearly_all_of_it_is(store):
    directory = Directory(START, START, generation=2, concluded=1)

    def verdict(*rows):
        store.write([*(Delete(table, {}) for table in (UrlRecord, Outage, Held, Listing)), listing(0, 1), *rows])
        return directory_failure(store, directory)

    def category(path, outcome, reason=""):
        return entry("directory", path, outcome, reason=reason, listing=START, category_position="{}")

    start, failed = category("", Outcome.READ), [category(n, Outcome.FAILED, "HTTP 500") for n in range(20)]
    assert "no answer" in verdict(category("", Outcome.QUEUED), Outage("http://directory.test", 0, 6, "no answer"))
    assert "gone empty" in verdict(category("", Outcome.FAILED), Held(START, START, "gone empty", 2, "", START))
    assert "no listings" in verdict(start) and "HTTP 500" in verdict(start, listing(0, 2), *failed)
    assert not verdict(start, listing(0, 2), failed[0]) and not verdict(start, category("a", Outcome.QUEUED))


def test_status_counts_a_half_done_recrawl_once_and_shows_what_is_held(store):
    store.write([
        Directory(START, START, generation=2, concluded=1),
        *(listing(n, 1) for n in range(3)),
        listing(0, 2),
        entry(0, revisit=True),
        entry(1, outcome=Outcome.QUEUED),
        entry(2),
        Outage("http://0.test", 0, 6, "no answer"),
        Held("http://2.test/", "http://2.test/", "gone short", 1, "2026-01-31T00:00:00Z"),
    ])  # fmt: skip
    status = status_of(store)
    assert (status.listings, status.queued, list(status.deferred)) == (3, 2, ["http://0.test"])
    assert status.held == {"http://2.test/": "gone short"} and "gone short" in story_of(store, "2.test").held


def test_a_run_without_an_end_is_running_or_was_killed(store, tmp_path):
    with leased(store.location) as lease:
        begin_run(store, "crawl", "an earlier lease")
        begin_run(store, "recrawl", lease.token)
        assert [(run.result, run.fetched) for run in run_reports(store)] == [("killed", None), ("running", None)]
    write_metrics(str(path := tmp_path / "run.prom"), store.location)
    assert gauges(path)['shiwake_last_run_result{result="killed"}'] == "1"
    write_metrics(str(path), str(tmp_path / "missing.db"), 1)
    assert gauges(path) == {"shiwake_store_up": "0", "shiwake_exit_code": "1"}


def test_a_store_keeps_the_pace_and_nothing_that_it_should_not(store):
    def command(**typed):
        settings = Settings()
        settings.setmodule("crawler.settings")
        settings.setdict(typed, "cmdline")
        restore_settings(settings, store)
        prepare_settings(settings)
        keep_settings(settings, store)
        return settings.getfloat("DOWNLOAD_DELAY"), settings.getint("CONCURRENT_REQUESTS"), settings["EXTENSIONS"]

    assert command(DOWNLOAD_DELAY="5", CONCURRENT_REQUESTS="4") == command() == command() == (5, 4, {})
    assert command(DOWNLOAD_DELAY=1.0) == command() == (1, 4, {})
    store.write([Note("scrapy_settings", '{"EXTENSIONS": {"no.Such": 0}}'), Note("settings", '{"browser": "other"}')])
    assert command() == (1, 192, {}) and options_for(store, {}).browser == ""


def test_a_watch_goes_by_the_wall_clock(store, monkeypatch):
    """Timers stand still while the machine sleeps, and the wall clock jumps."""

    class Sleeps(threading.Event):
        def wait(self, timeout=None):
            waits.append(timeout)
            assert len(waits) == 1
            monkeypatch.setattr(time, "time", lambda: due + 1)
            return False

    waits, due = [], time.time() + 86400
    store.write([entry(0, due=due)])
    watch = Watch(store, Options())
    watch._stop = Sleeps()
    assert watch._wait(0, at_once=False) and waits == [1]
