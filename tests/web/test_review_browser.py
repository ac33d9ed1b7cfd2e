import threading
import time
from urllib.parse import urlencode

import pytest
from flask import abort, request

from classifiers.documents import Guess
from crawler.web.review import ReviewState
from pipelines.corpus.selection import Selection
from pipelines.db.notes import LABELLED
from pipelines.db.tables import Prediction, Review
from pipelines.labeller import Labeller
from pipelines.reviewing.recording import record_review
from pipelines.stores.opening import open_store
from tests.support.exports import export_records

expect = pytest.importorskip("playwright.sync_api").expect

KEY = "http://site11.example/more.html"
STARS, BAKING, TRAINS = ("Science", "Astronomy"), ("Food", "Baking"), ("趣味", "鉄道")


class Tab:
    def __init__(self, page, address):
        self.page, self.problem = page, page.locator("#problem")
        page.goto(address)
        page.locator("#page-title").wait_for()

    @property
    def key(self):
        return self.page.locator("#picker [name=key]").input_value()

    def type(self, keys, delay=0):
        """And wait until all of them have been acted on."""
        self.page.keyboard.type(keys, delay=delay)
        self.page.locator("#case:not([aria-busy=true])").wait_for(state="attached")


@pytest.fixture
def reviews(trained):
    def read():
        with open_store(trained) as store:
            return {row.key: row.paths for row in store.find(Review, {})}

    return read


@pytest.fixture
def before_request(app):
    """Functions to run before each request. Ask for it before `server`."""
    hooks = []
    app.before_request(lambda: next(filter(None, (hook() for hook in hooks)), None))
    return hooks


def is_decision():
    return (request.method, request.path) == ("POST", "/review")


def test_reviews_by_keyboard_change_the_export_and_the_next_model(page, server, trained):
    def exported():
        with open_store(trained) as store:
            return {each["url"]: each for each in export_records(store, Selection())}

    before, tab = exported(), Tab(page, f"{server}/review")
    first = tab.key
    tab.type("j")
    assert first not in exported()
    expect(page.locator("#training-state")).to_have_text("Changes await training")
    tab.type("suu")
    assert (tab.key, exported()) == (first, before)
    expect(page.locator("#training-state")).to_have_text("The model is up to date")

    tab.type("cFresh > Topic")
    page.keyboard.press("Shift+Enter")
    tab.type("\n")
    assert exported()[first]["labels"] == [["Fresh", "Topic"]]

    # The suggestion on screen follows the training, and A saves the new one.
    with open_store(trained) as store:
        for site in range(8):
            record_review(store, f"http://site1{site}.example/", ["Space"], create=True)
    tab = Tab(page, f"{server}/review?url={KEY}")
    expect(page.locator("#do-a")).to_contain_text("Science › Astronomy")
    page.get_by_role("button", name="Train now").click()
    expect(page.locator("#training-state")).to_have_text("Trained and relabelled.", timeout=60_000)
    tab.type("a")
    assert (exported()[KEY]["label_source"], exported()[KEY]["labels"]) == ("reviewed", [["Space"]])
    with open_store(trained) as store:
        assert ("Fresh", "Topic") in Labeller(store).model.categories


@pytest.mark.parametrize(("delay", "pages"), [(110, 2), (0, 4)])
def test_no_key_is_lost_or_changes_meaning_with_a_slow_server(before_request, page, server, reviews, delay, pages):
    tab = Tab(page, f"{server}/review")
    before_request.append(lambda: time.sleep(0.15 if delay else 0.03))
    # Each of these letters is also a shortcut.
    tab.type("cas\n\n" * pages + "jcak\n\n", delay)
    assert sorted(reviews().values()) == [(), (BAKING,), *[(STARS,)] * pages]


def test_each_tab_has_its_own_pages_and_undo_and_a_stale_decision_is_refused(browser, server, reviews):
    with browser.new_context() as context:
        one, two = (Tab(context.new_page(), f"{server}/review") for _ in range(2))
        mine, theirs = one.key, two.key
        assert mine != theirs
        one.type("j")
        two.type("j")
        one.page.reload()
        one.type("u")
        assert (one.key, reviews()) == (mine, {theirs: ()})

        two = Tab(two.page, f"{server}/review?url={mine}")
        two.type("cbaking\n\n")
        one.type("castro\n\nj")
        expect(one.problem).to_contain_text("it is now filed under Food › Baking")
        expect(one.page.locator("#chosen")).to_contain_text("Science › Astronomy")
        assert reviews() == {theirs: (), mine: (BAKING,)}
        one.page.get_by_role("button", name="Save").click()
        one.type("")
        two.type("u")
        expect(two.problem).to_contain_text("changed elsewhere")
        assert reviews() == {theirs: (), mine: (STARS,)}

        left = one.key
        one.page.goto("about:blank")
        two.page.keyboard.press("Escape")
        assert Tab(context.new_page(), f"{server}/review").key == left


def test_a_typo_makes_no_category_and_save_keeps_all_that_was_typed(page, server, reviews):
    tab = Tab(page, f"{server}/review?url={KEY}")
    tab.type("cbkaing\n\n")
    expect(tab.problem).to_contain_text("There is no category bkaing. Did you mean Food › Baking?")
    assert not reviews()
    page.get_by_role("button", name="Use Food › Baking").click()
    ime = page.context.new_cdp_session(page)
    ime.send("Input.imeSetComposition", {"text": "鉄道", "selectionStart": 2, "selectionEnd": 2})
    # The Enter that confirms an IME's conversion chooses nothing.
    ime.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229})
    ime.send("Input.insertText", {"text": "鉄道"})
    expect(page.locator("#category")).to_have_value("鉄道")
    tab.type("\nscience › astronomy")
    page.get_by_role("button", name="Save").click()
    tab.type("")
    assert reviews() == {KEY: (BAKING, STARS, TRAINS)}


def test_keys_after_a_failure_do_not_act_and_undo_after_a_restart_says_why(before_request, app, page, server, reviews):
    tab, typed = Tab(page, f"{server}/review"), threading.Event()
    first = tab.key
    before_request.append(lambda: is_decision() and typed.wait(10) and abort(503, "The store is away."))
    page.keyboard.type("ajcastro")
    typed.set()
    expect(tab.problem).to_have_text("The store is away.")
    before_request.clear()
    expect(page.locator("#unsent")).to_contain_text("j astro")
    assert (tab.key, reviews()) == (first, {})

    page.keyboard.press("Escape")
    for _ in range(3):
        page.keyboard.down("j")
    page.keyboard.up("j")
    tab.type("")
    app.extensions["review"] = ReviewState()
    tab.type("u")
    expect(tab.problem).to_contain_text("server restarts")
    assert reviews() == {first: ()}


def test_a_pause_does_not_turn_a_name_into_shortcuts(page, server, trained, reviews):
    page.clock.install()
    tab = Tab(page, f"{server}/review?url={KEY}")
    with open_store(trained) as store:
        record_review(store, KEY, [BAKING])
    tab.type("kc")
    expect(tab.problem).to_contain_text("Not saved")
    page.clock.fast_forward(1500)
    tab.type("jazz\n\n")
    expect(page.locator("#unsent")).to_contain_text("cjazz")
    assert reviews() == {KEY: (BAKING,)}


def test_accept_saves_what_was_on_screen_while_a_refresh_replaces_it(page, server, trained, reviews):
    tab, held = Tab(page, f"{server}/review?url={KEY}"), []
    page.route(lambda url: "/review?url" in url, lambda route: held.append(route), times=1)
    with page.expect_request(lambda sent: "/review?url" in sent.url), open_store(trained) as store:
        store.write([Prediction(KEY, (Guess(BAKING, 0.9),), "new", False), LABELLED.row(["new", ""])])
    page.keyboard.press("a")
    held[0].continue_()
    tab.type("")
    assert reviews() == {KEY: (STARS,)}


def test_on_a_phone_the_decisions_are_in_view_and_a_fix_returns_to_its_list(page, server, reviews):
    page.set_viewport_size({"width": 360, "height": 640})
    Tab(page, f"{server}/review?{urlencode({'url': KEY, 'next': '/browse?category=Food'})}")
    for control in ("#do-a", "#do-k", "#do-j", "#do-s", "#do-u", "#category", "#save"):
        expect(page.locator(control)).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="Mark as junk").click()
    page.wait_for_url(f"{server}/browse?category=Food")
    assert reviews() == {KEY: ()}
