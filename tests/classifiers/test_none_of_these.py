from dataclasses import replace
from statistics import fmean

import pytest

from classifiers.documents import Example
from classifiers.model import Model
from classifiers.names.queries import Name
from classifiers.policy import Policy
from classifiers.training import train
from tests.classifiers.samples import JAZZ, LEAVES, directory, listings, page, paths_of, terms, topic, words_about

FOOD = ("Food",)


def unlabelled(path, count, seed=""):
    return [page(words_about(path, seed=f"{seed}u{n}"), f"{path}{seed}{n}.unlabelled") for n in range(count)]


def recipes(count, seed=""):
    """Of a missing topic, but with so many words of jazz that their scores are no lower than usual."""
    return [
        page(words_about(JAZZ, seed=f"{seed}r{n}") + topic(FOOD)[n % 4 :: 2], f"{seed}{n}.recipes")
        for n in range(count)
    ]


def refused(model, pages):
    return fmean(not guesses for guesses in model.predict(pages))


def in_tree(count, seed=""):
    return [each for path in LEAVES for each in unlabelled(path, count, seed)]


def test_a_topic_that_only_unlabelled_pages_have_is_refused_on_new_pages_too():
    model = Model.from_bytes(train(directory(40), unlabelled=in_tree(30) + recipes(60), quick=True).model.to_bytes())
    assert refused(model, recipes(60)) > 0.9
    assert refused(model, recipes(60, "new")) > 0.9
    assert refused(model, in_tree(50, "new")) < 0.1
    assert refused(train(directory(40), quick=True).model, recipes(60)) < 0.1


def test_it_can_be_switched_off():
    policy = Policy(none_of_these=False)
    model = train(directory(40), unlabelled=in_tree(30) + recipes(60), quick=True, policy=policy).model
    assert refused(model, recipes(60)) == 0


def test_a_category_that_is_merely_common_among_the_unlabelled_pages_is_kept():
    crawl = in_tree(10) + unlabelled(JAZZ, 400, "more")
    assert refused(train(directory(40), unlabelled=crawl, quick=True).model, crawl) <= 0.05


def test_pages_that_all_differ_from_the_examples_in_their_source_are_kept():
    menu = topic(("Menu",))[:4]
    crawl = [page([*each.terms.terms, *menu], each.site) for each in in_tree(50)]
    assert refused(train(directory(40), unlabelled=crawl, quick=True).model, crawl) <= 0.05


@pytest.mark.parametrize(
    "difference", [{"linked": [terms(topic(("Menu",)))]}, {"url": "http://a.example/contact.html"}]
)
def test_pages_that_differ_from_the_examples_in_their_kind_are_kept(difference):
    menu = [] if "linked" in difference else topic(("Menu",))[:3]
    odd = [replace(page([*each.terms.terms, *menu], each.site), **difference) for each in in_tree(25, "odd")]
    assert refused(train(directory(40), unlabelled=in_tree(25) + odd, quick=True).model, odd) <= 0.05


def test_a_thin_category_that_fills_the_crawl_is_kept():
    crawl = unlabelled(FOOD, 150)
    model = train(directory(40) + listings(FOOD, count=4), unlabelled=in_tree(30) + crawl, quick=True).model
    assert refused(model, crawl) < 0.1


def test_a_category_with_only_a_name_keeps_its_pages():
    meals, names = unlabelled(FOOD, 60), {FOOD: Name("Food", topic(FOOD)[:3])}
    model = train(directory(40), names=names, unlabelled=in_tree(30) + meals, quick=True).model
    assert model.outliers
    assert paths_of(model.predict(meals)).count([FOOD]) > 54


def written_in(language, examples):
    return [Example(replace(each.document, language=language), each.paths) for each in examples]


@pytest.mark.parametrize(
    ("language", "unknown_words", "expected"),
    [("en", 30, [JAZZ]), ("und", 30, [JAZZ]), ("fr", 30, []), ("fr", 0, [JAZZ])],
    ids=["known", "undetermined", "other", "short and familiar, so probably misjudged"],
)
def test_a_page_in_another_language_gets_no_category(language, unknown_words, expected):
    model = Model.from_bytes(train(written_in("en", directory(5))).model.to_bytes())
    words = topic(JAZZ) + topic(JAZZ[:1])[:4] + [f"mot{n}" for n in range(unknown_words)]
    assert paths_of(model.predict([page(words, language=language)])) == [expected]


def test_a_stray_example_does_not_teach_its_language_but_a_bare_name_does():
    examples = written_in("en", directory(15)) + written_in("fr", directory(1)[:1])
    assert train(examples, quick=True).model.languages == ("en",)
    assert train(examples, names={FOOD: Name("料理", ["料理"])}, quick=True).model.languages == ("en", "ja")
