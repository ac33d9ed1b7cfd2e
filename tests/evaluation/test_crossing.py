import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from classifiers.documents import Example
from classifiers.errors import ShiwakeError
from classifiers.evaluation import Variant, evaluate
from classifiers.evaluation.splitting import split_sites
from pipelines.evaluating import variants_of
from pipelines.options import Options
from tests.classifiers.samples import JAZZ, JUDO, LEAVES, directory, listings, page, terms, words_about


def f1s(examples, *variants, **more):
    results = evaluate(examples, variants or [Variant()], folds=2, quick=True, **more)
    return [result.overall.hierarchical.f1 for result in results]


def blank(example):
    return replace(example, document=replace(example.document, terms=terms(["welcome"])))


def test_folds_spread_each_category_whatever_the_order():
    examples = directory()
    fold_of = split_sites(examples, 5)
    assert fold_of == split_sites(reversed(examples), 5)
    assert set(Counter((each.paths, fold_of[each.document.site]) for each in examples).values()) == {2}


def test_results_repeat_and_skip_unlabelled_pages():
    examples = [*directory(), Example(page(["stray"]), ())]
    (result,) = evaluate(examples, folds=2)
    assert (result.overall.pages, result.sites, result.overall.top_accuracy) == (40, 40, 1)
    assert (result,) == evaluate(examples, folds=2)


def test_knowing_a_site_earns_nothing():
    sites = {f"site{number}": LEAVES[number % 4] for number in range(24)}
    examples = [Example(page([site, "welcome"], site), (path,)) for site, path in sites.items()] * 5
    assert f1s(examples)[0] < 0.55


def test_a_description_is_no_feature_under_test():
    assert f1s([replace(blank(each), description=each.document.terms) for each in directory()])[0] < 0.55


def test_links_can_be_switched_off():
    examples = [
        Example(page(["welcome"], each.document.site, linked=[terms(words_about(*each.paths, seed=seed))]), each.paths)
        for seed, each in enumerate(directory())
    ]
    linked, alone = evaluate(examples, [Variant(), Variant(without=("links",))], folds=2, quick=True)
    assert linked.difference is None
    assert alone.difference.f1 < -0.35


def test_tags_can_be_switched_off():
    tagged, plain = f1s(directory(), Variant(), Variant(without=("tags",)), untagged=list(map(blank, directory())))
    assert tagged > 0.9 > 0.55 > plain


def test_a_category_with_one_site_is_missed():
    (result,) = evaluate([*listings(JAZZ), *listings(JUDO, count=1)], folds=2)
    assert {each.path: each.figures.recall for each in result.categories}[JUDO] == 0


@pytest.mark.parametrize(
    ("count", "variant", "folds", "message"),
    [
        (0, Variant(), 5, "no labelled pages"),
        (3, Variant(), 5, "use --folds 3"),
        (9, Variant(), 1, "at least 2 folds"),
        (9, Variant("lineal"), 5, "no classifier named"),
        (9, Variant(options={"colour": 1}), 5, "Bad classifier option"),
        (9, Variant(without=("words",)), 5, "not 'words'"),
        (9, Variant(without=("tags",)), 5, "untagged"),
    ],
)
def test_refusals_come_before_any_training(count, variant, folds, message):
    steps = []
    with pytest.raises(ShiwakeError, match=message):
        evaluate(listings(JAZZ, count=count), [Variant(), variant], folds=folds, progress=steps.append)
    assert not any("fold" in step for step in steps)


def test_an_iterator_is_refused():
    with pytest.raises(TypeError, match="several times"):
        evaluate(iter(directory()))


def test_variants_take_the_stores_options_only_for_its_classifier():
    options = Options(classifier="my:Plugin", classifier_options={"a": 1, "b": 1})
    found = variants_of(options, ['my:Plugin:{"b": 2}', "bayes"], ["links, tags", "tags,links"])
    assert found == [
        Variant(name, given, without)
        for name, given in [("my:Plugin", {"a": 1, "b": 2}), ("bayes", {})]
        for without in [(), ("tags", "links")]
    ]
    with pytest.raises(ShiwakeError, match="Cannot read"):
        variants_of(options, ["bayes:{a}"], [])


def test_the_example_in_the_docs(capsys):
    text = (Path(__file__).parents[2] / "tests/docs/released/evaluation.md").read_text()
    exec(re.findall(r"```python\n(.*?)```", text, re.DOTALL)[1], {})
    assert capsys.readouterr().out == "linear 1.00\nbayes 1.00\n"
