import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from classifiers.errors import ShiwakeError
from pipelines.db.notes import corpus_changed
from pipelines.db.page_rows import deletions
from pipelines.db.tables import Category, Note, Review
from pipelines.reviewing import recording
from pipelines.reviewing.categories import CategoryIndex
from pipelines.reviewing.progress import awaits_training, reviewed_pages
from pipelines.reviewing.recording import (
    UNCHECKED,
    StaleReview,
    UnknownCategory,
    UnknownPage,
    record_review,
    replace_review,
)
from pipelines.stores.opening import open_store

KEY, OTHER = "http://site00.example/", "http://site01.example/"
STARS, TRAINS = ("Science", "Astronomy"), ("趣味", "鉄道")


@pytest.fixture
def store(trained):
    with open_store(trained) as store:
        yield store


@pytest.mark.parametrize(
    "typed",
    [
        "Science › Astronomy",
        "science>ASTRONOMY",
        "/Science / Astronomy/",
        "Ｓｃｉｅｎｃｅ　＞　ａｓｔｒｏｎｏｍｙ",
        STARS,
    ],
)
def test_a_path_is_found_however_it_is_typed(store, typed):
    assert record_review(store, KEY, [typed], create=True) == store.one(Review, KEY) == Review(KEY, (STARS,))


def test_a_name_may_hold_a_separator_and_an_exact_name_comes_first():
    tcp, jazz = ("Net", "TCP/IP"), ("Arts", "Music", "Jazz")
    index = CategoryIndex([tcp, jazz, ("Jazzercise",), ("Arts", "Music", "Jazz", "Bebop")])
    assert index.find(("net", "tcp", "ip")) == tcp
    assert [index.search(typed)[0] for typed in ("jazz", "Arts › Music › Jazz", "Net › TCP/IP")] == [jazz, jazz, tcp]
    assert index.nearest(("jzaz",)) == jazz


def test_a_category_is_made_only_on_request_and_goes_with_its_last_review(store):
    with pytest.raises(UnknownCategory) as refusal:
        record_review(store, KEY, [TRAINS, "astronmy"])
    assert (refusal.value.nearest, store.one(Review, KEY)) == (STARS, None)
    assert record_review(store, KEY, ["science > Optics"], create=True).paths == (("Science", "Optics"),)
    assert record_review(store, KEY, ["science/optics"]).paths == (("Science", "Optics"),)
    replace_review(store, KEY, None, UNCHECKED)
    with pytest.raises(UnknownCategory):
        record_review(store, KEY, ["Science/Optics"])
    store.write([Category("o", ("Science", "Optics")), *corpus_changed()])
    assert record_review(store, KEY, ["Science/Optics"])


@pytest.mark.parametrize("paths", [["›"], [[]], [["A", " "]], ["a/" * 31], ['["A'], ["A"] * 101])
def test_a_malformed_path_is_refused(store, paths):
    with pytest.raises(ShiwakeError):
        record_review(store, KEY, paths, create=True)
    assert not store.has(Review, {})


def test_of_decisions_made_at_once_one_is_kept_and_the_others_are_shown_it(trained):
    def decide(number):
        with open_store(trained) as own:
            try:
                return True, record_review(own, KEY, [f"Topic {number}"], create=True, seen=None)
            except StaleReview as error:
                return False, error.current

    with ThreadPoolExecutor(8) as pool:
        kept, reviews = zip(*pool.map(decide, range(8)), strict=True)
    assert (sum(kept), len(set(reviews))) == (1, 1)


def test_a_junk_mark_is_not_the_same_as_no_review_and_a_dead_lock_is_taken_over(store, monkeypatch):
    monkeypatch.setattr(recording, "_ABANDONED_SECONDS", 0.02)
    store.write([Note(recording._LOCK, "of a killed server")])
    record_review(store, KEY, [], seen=None)
    with pytest.raises(StaleReview, match="marked as junk"):
        record_review(store, KEY, [STARS], seen=None)
    assert record_review(store, KEY, [STARS], seen=[]).paths == (STARS,)


def test_training_is_awaited_exactly_while_the_reviews_differ_from_those_learnt(store):
    chance = random.Random(1)
    for _ in range(60):
        key = chance.choice([KEY, OTHER])
        replace_review(store, key, chance.choice([None, None, Review(key, ()), Review(key, (STARS,))]), UNCHECKED)
        assert awaits_training(store) == store.has(Review, {})
    store.write(corpus_changed())
    for key in (KEY, OTHER):
        replace_review(store, key, None, UNCHECKED)
    assert awaits_training(store)


def test_a_review_left_behind_by_its_page_is_not_counted(store):
    for key in (KEY, OTHER):
        record_review(store, key, [STARS])
    store.write(deletions([KEY]))
    assert reviewed_pages(store) == 1
    with pytest.raises(UnknownPage):
        record_review(store, KEY, [])
