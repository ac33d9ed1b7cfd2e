from dataclasses import replace

import pytest

from classifiers.documents import Example, Guess
from classifiers.errors import ShiwakeError
from classifiers.linear import Linear
from classifiers.model import Model
from classifiers.policy import Policy, UrlRule
from classifiers.training import train
from tests.classifiers.samples import JAZZ, JUDO, SUMO, directory, listings, page, paths_of, terms, topic, words_about

ARTS, SPORTS = ("Arts",), ("Sports",)
FOREIGN = page(["filler1", "filler2", *topic(("Food",))])


class Decisive(Linear):
    """Puts every page in Jazz."""

    def decide(self, pages):
        return [[Guess(JAZZ, 0.99)] for _ in range(len(pages))]


any_plugin = pytest.mark.parametrize("classifier", ["linear", f"{__name__}.Decisive"])


def trained(classifier="linear", **policy):
    return Model.from_bytes(train(directory(), classifier, policy=Policy(**policy)).model.to_bytes())


def at(url, words):
    return replace(page(words), url=url)


def test_a_model_keeps_its_policy_and_analysis():
    policy = Policy(linked_weight=2, min_precision=0.5)
    model = Model.from_bytes(train(directory(), policy=policy, analysis="abc").model.to_bytes())
    assert (model.policy, model.analysis) == (policy, "abc")


@pytest.mark.parametrize(("linked", "further", "expected"), [(1, 0.1, [SUMO]), (0.1, 1, [JUDO]), (0, 0, [])])
def test_link_weights(linked, further, expected):
    model = train(directory(), policy=Policy(linked_weight=linked, further_weight=further)).model
    frameset = page(linked=[terms(words_about(SUMO))], further=[terms(words_about(JUDO))])
    assert paths_of(model.predict([frameset])) == [expected]


@pytest.mark.parametrize("values", [{"linked_weight": -1}, {"further_weight": float("nan")}, {"min_precision": 80}])
def test_a_senseless_policy_is_refused(values):
    with pytest.raises(ShiwakeError, match="must be"):
        Policy(**values)


@any_plugin
def test_a_rule_adds_the_best_of_its_branch_with_the_models_own_score(classifier):
    model = trained(classifier, url_rules=(UrlRule("ac.jp", SPORTS),))
    document = at("http://www.u.ac.jp/", topic(JAZZ) + topic(ARTS) + topic(SUMO)[:4])
    [[jazz, sumo]] = model.predict([document])
    assert (jazz.path, sumo.path) == (JAZZ, SUMO)
    assert sumo.score == model.probabilities([document])[0, model.tree.node_numbers[SUMO]] < 0.5


@pytest.mark.parametrize(
    ("domain", "depth", "url", "matches"),
    [
        ("ac.jp", 1, "https://U.AC.JP.:8443/lab/index.html?next=/a/b/", True),
        ("ac.jp", 1, "http://u.ac.jp/lab/user/", False),
        ("ac.jp", 0, "http://u.ac.jp/lab/", False),
        (".ac.jp", None, "http://u.ac.jp/a/b/c/", True),
        ("u.ac.jp", 0, "http://u.ac.jp", True),
        ("日本語.jp", 1, "http://xn--wgv71a119e.jp/", True),
        ("ac.jp", 1, "http://mac.jp/", False),
        ("ac.jp", 1, "http://u.ac.jp.example/ac.jp", False),
        ("ac.jp", 1, "http://[broken/", False),
    ],
)
def test_a_rule_places_even_an_empty_page_if_its_address_matches(domain, depth, url, matches):
    model = trained(url_rules=(UrlRule(domain, SPORTS, depth),))
    assert paths_of(model.predict([at(url, [])])) == [[SPORTS] * matches]


def test_a_rule_that_the_model_agrees_with_changes_nothing():
    documents = [at("http://u.ac.jp/", words_about(SUMO))]
    assert trained(url_rules=(UrlRule("ac.jp", SPORTS),)).predict(documents) == trained().predict(documents)


def test_a_rule_must_name_a_category_unless_the_tree_is_still_growing():
    policy = Policy(url_rules=(UrlRule("example", ("Sports", "Golf")),))
    with pytest.raises(ShiwakeError, match="'Sports/Golf'"):
        train(directory(), policy=policy)
    model = train(directory(), quick=True, policy=policy).model
    assert paths_of(model.predict([page(words_about(JAZZ))])) == [[JAZZ]]


@any_plugin
def test_a_foreign_page_is_none_of_these(classifier):
    assert paths_of(trained(classifier).predict([FOREIGN, page(words_about(JAZZ))])) == [[], [JAZZ]]
    assert trained(classifier, none_of_these=False).predict([FOREIGN]) != [[]]


def test_a_dull_page_in_familiar_words_is_not_foreign():
    assert trained().predict([page(f"filler{number}" for number in range(20))]) != [[]]


@pytest.mark.parametrize(
    "examples",
    [
        directory(count=3),
        listings(JAZZ, count=40),
        [Example(replace(each.document, site="one"), each.paths) for each in directory()],
    ],
    ids=["few pages", "one category", "one site"],
)
def test_nothing_is_foreign_without_grounds_to_say_so(examples):
    assert train(examples).model.predict([FOREIGN]) != [[]]


@any_plugin
def test_a_minimum_precision_backs_off_and_then_gives_up(classifier):
    sure, either_art = page(words_about(JAZZ)), page(topic(ARTS))
    torn = page(topic(ARTS) + topic(SPORTS))
    predictions = trained(classifier, min_precision=0.9).predict([sure, either_art, torn])
    assert paths_of(predictions) == [[JAZZ], [ARTS], []]
    assert all(guess.score >= 0.9 for guesses in predictions for guess in guesses)


def test_a_minimum_precision_stops_a_rules_descent_but_keeps_its_category():
    model = trained(min_precision=0.9, url_rules=(UrlRule("example", SPORTS),))
    assert paths_of(model.predict([page(words_about(JAZZ))])) == [[JAZZ, SPORTS]]
