from classifiers.documents import Guess
from pipelines.labels.page_labels import Labels
from pipelines.reviewing import order
from pipelines.reviewing.order import Candidate, assess, in_order
from tests.classifiers.samples import JAZZ, JUDO, OPERA, page, words_about


def candidate(key, score=0.5, listed=None, site=None):
    labels, guesses = Labels((listed,), "listed") if listed else Labels(), [Guess(JAZZ, score)] if score else []
    return Candidate(key, site or key, bool(listed), *assess(labels, guesses, {JAZZ, JUDO}))


def read(keys):
    """A key that starts with a topic's name is about that topic, and any other has no words."""
    topics = {"jazz": JAZZ, "judo": JUDO, "opera": OPERA}
    return [page(words_about(topics[name], seed=key) if (name := key.split()[0]) in topics else ()) for key in keys]


def pages(name, count, score=0.5):
    return [candidate(f"{name} {number}", score) for number in range(count)]


def topics_first(candidates, reviewed=()):
    return [key.split()[0] for key in in_order(candidates, reviewed, read)]


def test_misfiled_pages_lead_disputed_ones_are_spread_out_and_agreed_ones_come_last():
    listed = [
        candidate("agreed", 0.3, JAZZ),
        candidate("faint", 0.2, JUDO),
        candidate("disputed", 0.4, JUDO),
        candidate("misfiled", 0.9, JUDO),
    ]
    expected = ["misfiled", "jazz", "jazz", "jazz", "disputed", "jazz", "faint", "agreed"]
    assert topics_first(listed + pages("jazz", 4)) == expected


def test_sites_take_turns():
    listed = [candidate(key, score, JUDO, key[0]) for key, score in (("a1", 0.9), ("a2", 0.8), ("b1", 0.7))]
    assert topics_first(listed) == ["a1", "b1", "a2"]


def test_each_group_of_like_pages_is_shown_before_a_lone_page_of_which_the_model_is_less_sure():
    assert topics_first(pages("opera", 1, 0.1) + pages("jazz", 8) + pages("judo", 8))[:2] in (
        ["jazz", "judo"],
        ["judo", "jazz"],
    )


def test_a_group_waits_if_it_has_an_example_or_the_model_is_sure_of_it_or_refuses_it():
    for first, other in (("jazz", "judo"), ("judo", "jazz")):
        assert topics_first(pages(first, 8) + pages(other, 8), [f"{other} reviewed"])[0] == first
        assert topics_first(pages(first, 8) + pages(other, 8, 0.95))[0] == first
        assert topics_first(pages(first, 8, 0.3) + pages(other, 8, None))[0] == first


def test_only_a_sample_is_read_and_every_page_is_queued_once(monkeypatch):
    monkeypatch.setattr(order, "_MOST_COMPARED", 5)
    candidates, asked = pages("jazz", 8) + pages("judo", 8), []
    keys = in_order(candidates, (), lambda keys: asked.extend(keys) or read(keys))
    assert len(asked) == 5
    assert sorted(keys) == sorted(each.key for each in candidates)


def test_pages_with_no_words_are_queued_too():
    assert [topics_first(pages("blank", count)) for count in range(3)] == [[], ["blank"], ["blank"] * 2]
