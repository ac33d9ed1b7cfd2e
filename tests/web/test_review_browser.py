import pytest

from pipelines.corpus.selection import Selection
from pipelines.labeller import Labeller
from pipelines.stores.opening import open_store
from tests.support.exports import export_records

expect = pytest.importorskip("playwright.sync_api").expect


def test_reviews_by_keyboard_change_the_export_and_the_next_model(page, server, trained):
    def exported():
        with open_store(trained) as store:
            return {each["url"]: each for each in export_records(store, Selection())}

    def shown():
        return page.locator("#picker [name=key]").input_value()

    def press(key):
        with page.expect_navigation():
            page.keyboard.press(key)

    before = exported()
    page.goto(f"{server}/review")
    first = shown()
    page.wait_for_load_state()
    press("j")
    assert first not in exported()
    second = shown()
    press("s")
    assert shown() not in (first, second)
    press("u")
    press("u")
    assert (shown(), exported()) == (first, before)

    page.keyboard.press("c")
    page.keyboard.insert_text("鉄")
    expect(page.get_by_role("option").first).to_have_text("趣味/鉄道")
    # The Enter that confirms an IME's conversion chooses nothing.
    page.locator("#category").dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    expect(page.locator("#chosen button")).to_have_count(0)
    for count, typed in enumerate(("", "Fresh/Topic"), 1):
        page.keyboard.type(typed)
        page.keyboard.press("Enter")
        expect(page.locator("#chosen button")).to_have_count(count)
    press("Enter")
    assert exported()[first]["labels"] == [["Fresh", "Topic"], ["趣味", "鉄道"]]

    page.goto(f"{server}/review?url=http://site11.example/more.html")
    press("a")
    accepted = exported()["http://site11.example/more.html"]
    assert (accepted["label_source"], accepted["labels"]) == ("reviewed", [["Science", "Astronomy"]])

    page.get_by_role("button", name="Train now").click()
    expect(page.locator("#training-state")).to_have_text("Trained and relabelled.", timeout=60_000)
    with open_store(trained) as store:
        assert ("Fresh", "Topic") in Labeller(store).model.categories
