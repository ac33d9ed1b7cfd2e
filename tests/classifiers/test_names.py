from dataclasses import replace

import pytest

from classifiers import trainer
from classifiers.evaluation import evaluate
from classifiers.model import Model
from classifiers.names.queries import Name
from classifiers.policy import Policy
from classifiers.training import train
from classifiers.tree import Tree
from tests.classifiers.samples import (
    JAZZ,
    JUDO,
    LEAVES,
    OPERA,
    SUMO,
    directory,
    listings,
    page,
    paths_of,
    topic,
    words_about,
)

# Each name is one of its node's twelve words, so most pages do not hold it.
NAMES = {node: Name("", topic(node)[:1]) for node in Tree(LEAVES).nodes}
UNLABELLED = [page(words_about(path, seed=-n), f"{path}{n}.unlabelled") for path in LEAVES for n in range(1, 41)]


def nameless(path):
    return page(word for node in (path[:1], path) for word in topic(node)[1:])


@pytest.fixture(scope="module")
def model():
    return train([], names=NAMES, unlabelled=UNLABELLED).model


def test_names_alone_need_no_page():
    model = train([], names=NAMES).model
    assert paths_of(model.predict([page(topic(JAZZ)), page(topic(("Sports",))), nameless(JAZZ)])) == [
        [JAZZ],
        [("Sports",)],
        [],
    ]


def test_the_terms_beside_a_name_find_pages_that_lack_it(model):
    pages = [nameless(path) for path in LEAVES]
    assert paths_of(model.predict(pages)) == [[path] for path in LEAVES]
    assert Model.from_bytes(model.to_bytes()).predict(pages) == model.predict(pages)
    assert model.probabilities(pages)[:, model.tree.depths == 1].sum(axis=1) == pytest.approx(1, abs=1e-4)


def test_a_stored_page_that_matches_no_name_gets_no_category():
    recipes = [page([f"cake{n}" for n in range(20)] + ["filler1"], f"{n}.cake") for n in range(5)]
    for policy, expected in [(Policy(), False), (Policy(none_of_these=False), True)]:
        model = train([], names=NAMES, unlabelled=UNLABELLED + recipes, policy=policy).model
        assert bool(model.predict(recipes)[0]) is expected


@pytest.mark.parametrize("count", [1, 60])
def test_categories_with_examples_do_not_crowd_out_the_others(count):
    trained = train(listings(JAZZ, count=count) + listings(JUDO, count=count), names=NAMES, unlabelled=UNLABELLED)
    pages = [page(words_about(path, seed=f"new{n}")) for path in (OPERA, SUMO) for n in range(10)]
    assert paths_of(trained.model.predict(pages)) == [[OPERA]] * 10 + [[SUMO]] * 10


def test_the_first_example_has_a_held_out_prediction():
    assert paths_of(train(listings(JAZZ, count=1), names=NAMES, unlabelled=UNLABELLED).held_out) == [[JAZZ]]


def test_no_fold_reads_the_unlabelled_pages_of_the_sites_that_it_tests(monkeypatch):
    examples, real, sites = directory(5), trainer.with_pseudo_examples, []
    inner = [replace(each.document, url=each.document.url + "more") for each in examples]

    def spy(corpus, tree, labelled, unlabelled):
        sites.append((set(corpus.sites[labelled]), set(corpus.sites[unlabelled])))
        return real(corpus, tree, labelled, unlabelled)

    monkeypatch.setattr(trainer, "with_pseudo_examples", spy)
    evaluate(examples, folds=2, names=NAMES, unlabelled=inner)
    assert len(sites) > 2
    assert all(labelled == unlabelled for labelled, unlabelled in sites)


def test_a_category_with_no_examples_looks_no_commoner_than_the_others():
    model = train(listings(JAZZ, count=3) + listings(JUDO, count=3), names=NAMES, unlabelled=UNLABELLED).model
    sizes = dict(zip(model.categories, model.category_sizes.tolist(), strict=True))
    assert len({sizes[path] for path in LEAVES}) == 1
