from math import exp, log

import pytest

from pipelines.images.bayes import Bayes, share, weighted
from pipelines.images.people import crowd_factor, people_in

# Without the keyword, P(bat, run, vote) is 3/6, 2/6, 1/6 in one class and 2/12, 5/12, 5/12 in the other,
# whose two words are scaled to three.
MODEL = Bayes([[["ruth", "bat", "run"], ["ruth", "bat"]], [["vote", "run"]]], {"ruth"})


def test_the_likelihood_is_a_product_of_smoothed_frequencies():
    assert list(map(exp, MODEL.scores(["bat", "run"]))) == pytest.approx([1 / 6, 5 / 72])


def test_the_score_is_the_share_of_the_sum():
    assert share(MODEL.scores(["bat", "run"])) == pytest.approx(12 / 17)
    assert share([log(1), log(2), log(5)]) == pytest.approx(1 / 8)
    assert share([-5000, -5000]) == 0.5


def test_the_keyword_and_unknown_words_count_for_nothing():
    assert MODEL.scores(["ruth", "zebra", "bat"]) == MODEL.scores(["bat"])


def test_alt_text_is_scored_apart_and_weighted():
    scores = weighted((1, MODEL.scores(["vote"])), (2, MODEL.scores(["bat"])))
    assert list(map(exp, scores)) == pytest.approx([1 / 6 * (3 / 6) ** 2, 5 / 12 * (1 / 6) ** 2])


def test_a_long_text_counts_as_a_short_one():
    assert MODEL.scores(["bat", "run", "zebra"], 1) == pytest.approx([log(1 / 6) / 2, log(5 / 72) / 2])


@pytest.mark.parametrize(
    ("text", "people"),
    [
        ("Isaac Newton, Dr. Faraday, Ulysses S. Grant and Sir Isaac Newton in New York", 3),
        ("伊藤博文と夏目漱石先生、そして伊藤博文氏。京都の寺。", 2),
    ],
)
def test_people_are_counted_once(text, people):
    assert people_in(text) == people


def test_only_a_crowd_is_marked_down():
    assert [crowd_factor(people) for people in (0, 5, 20)] == [1, 1, 0.25]


def test_roles_are_not_names():
    assert (
        people_in("患者さん、看護師さん、本屋さん、日本代表選手、大学教授、国会議員、映画監督。Vitamin A. The end") == 0
    )
