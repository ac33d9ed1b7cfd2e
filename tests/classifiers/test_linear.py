from dataclasses import replace

import numpy as np
from scipy import sparse

from classifiers.arrays import strongest, unit_rows
from classifiers.documents import Example
from classifiers.linear import gram, ridge
from classifiers.names.queries import Name
from classifiers.training import train
from tests.classifiers.samples import JAZZ, JUDO, LEAVES, directory, listings, page, paths_of, topic, words_about


def test_the_solver_agrees_with_the_closed_form(monkeypatch):
    monkeypatch.setattr(ridge, "TARGETS_PER_BLOCK", 2)
    monkeypatch.setattr(gram, "TERMS_AT_ONCE", 50)
    random = np.random.default_rng(0)
    vectors = unit_rows(sparse.csr_array((random.random((60, 300)) < 0.04).astype(np.float32)))
    targets = (random.random((5, 60)) < 0.3).astype(np.float32)
    targets[3] = 0
    importance = random.uniform(0.3, 1, 60)

    weights, intercepts = ridge.fit_ridge(vectors, sparse.csr_array(targets), importance, 0.7, 300)

    system = (vectors @ vectors.T).toarray() + ridge.INTERCEPT_SCALE + np.diag(0.7 / importance)
    dual = np.linalg.solve(system, targets.T)
    np.testing.assert_allclose(weights.toarray(), dual.T @ vectors, atol=1e-3)
    np.testing.assert_allclose(intercepts, ridge.INTERCEPT_SCALE * dual.sum(axis=0), atol=1e-3)


def test_pruning_keeps_the_strongest_of_either_sign():
    matrix = sparse.csr_array([[1.0, -5, 3, 0], [0, 0, 0, 0], [0, 1, 0, 0]])
    assert strongest(matrix, 2).toarray().tolist() == [[0, -5, 3, 0], [0, 0, 0, 0], [0, 1, 0, 0]]


def test_sampled_rivals_and_pruned_weights_still_find_every_leaf(monkeypatch):
    for name, value in {
        "ALL_PAGES_LIMIT": 50,
        "TARGETS_PER_BLOCK": 4,
        "RIVALS_PER_TARGET": 8,
        "SAMPLED_PAGES": 30,
    }.items():
        monkeypatch.setattr(ridge, name, value)
    leaves = [(top, middle, leaf) for top in "abc" for middle in "de" for leaf in "fgh"]
    examples = [example for path in leaves for example in listings(path)]
    pruned = train(examples, options={"max_weights": 2000}, quick=True).model
    assert paths_of(pruned.predict([page(words_about(path)) for path in leaves])) == [[path] for path in leaves]
    assert len(pruned.to_bytes()) < len(train(examples, quick=True).model.to_bytes()) / 2


def test_the_parts_of_an_unseen_name_count():
    named = [
        Example(page(["filler1"], f"{name}{kind}", title=f"{name}{kind}"), ((kind,),))
        for kind in "寺駅"
        for name in ["東山", "西川", "南野", "北原", "中島"]
    ]
    model = train(directory() + named).model
    pages = [page(["filler1"], title="青葉寺"), page(["filler1"], title="青葉駅")]
    assert paths_of(model.predict(pages)) == [[("寺",)], [("駅",)]]


def test_the_opening_words_and_the_address_tell_pages_apart_whose_terms_do_not():
    def same_terms(number, **fields):
        return replace(page(words_about(JAZZ, seed=number), f"{fields}{number}.example"), **fields)

    for name, values in (
        ("text", ("Who we are", "How to do it")),
        ("url", ("http://a.jp/about/", "http://a.jp/manual/")),
    ):
        kinds = dict(zip((JAZZ, JUDO), values, strict=True))
        examples = [Example(same_terms(n, **{name: kinds[path]}), (path,)) for path in kinds for n in range(15)]
        model = train(examples).model
        assert paths_of(model.predict([same_terms(99, **{name: value}) for value in values])) == [[JAZZ], [JUDO]]


def test_unlabelled_pages_carry_a_category_over_to_words_that_no_example_has():
    examples = [Example(page(topic(path)[n : n + 3], f"{path}{n}"), (path,)) for path in LEAVES for n in range(3)]
    crawl = [page(words_about(path, seed=n), f"{path}{n}.unlabelled") for path in LEAVES for n in range(12)]
    unseen = [page(topic(path)[6:]) for path in LEAVES]
    names = {path: Name("", []) for path in LEAVES}
    assert paths_of(train(examples, names=names, unlabelled=crawl).model.predict(unseen)) == [[path] for path in LEAVES]
    assert paths_of(train(examples, names=names).model.predict(unseen)) == [[]] * 4
