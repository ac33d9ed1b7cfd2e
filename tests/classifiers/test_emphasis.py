import random
from dataclasses import replace

import pytest

from classifiers.corpus import ExampleMatrix
from classifiers.documents import Example, Terms
from classifiers.emphasis import Emphasis
from classifiers.entry_pages import is_entry_page
from classifiers.model import Model
from classifiers.training import train
from tests.classifiers.samples import JAZZ, LEAVES, directory, listings, page, paths_of, terms, topic, words_about


def trained(examples, **arguments):
    return Model.from_bytes(train(examples, **arguments).model.to_bytes())


def linking(examples, choose):
    chance = random.Random(0)
    linked = ([terms(words_about(choose(each, chance), seed=n) * 2)] for n, each in enumerate(examples))
    return [
        Example(replace(each.document, linked=pages), each.paths) for each, pages in zip(examples, linked, strict=True)
    ]


def test_links_to_pages_of_other_kinds_are_ignored():
    model = trained(linking(directory(20), lambda _, chance: chance.choice(LEAVES)))
    assert model.emphasis.links == 0
    assert paths_of(model.predict([page(topic(JAZZ)[:3], linked=[terms(topic(LEAVES[2]))])])) == [[JAZZ]]


def test_links_that_share_the_topic_are_kept():
    assert trained(linking(directory(20), lambda each, _: each.paths[0])).emphasis == Emphasis()


@pytest.mark.parametrize("helpful", [True, False])
def test_tags_count_only_where_they_mark_the_telling_words(helpful):
    chance, examples = random.Random(0), []
    for each in directory(20):
        own, other = (
            chance.sample(topic(path), size) for path, size in ((each.paths[0], 4), (chance.choice(LEAVES), 2))
        )
        counts = terms(own + other)
        weights = [30.0 if (term in own) == helpful else 1.0 for term in counts.terms]
        examples.append(Example(replace(each.document, terms=Terms(counts.terms, weights, counts.weights)), each.paths))
    assert trained(examples, quick=True).emphasis.tags == helpful


def test_inner_pages_that_often_stray_from_their_site_get_lower_scores():
    chance, examples = random.Random(0), directory(20)
    sites = {each.document.site: each.paths[0] for each in examples}
    inner = [
        replace(page(words_about(chance.choice([path, *LEAVES]), seed=n), site), url=f"http://a.example/{n}/{step}")
        for n, (site, path) in enumerate(sites.items())
        for step in range(3)
    ]
    entry = [Example(replace(each.document, url="http://a.example/"), each.paths) for each in examples]
    model = trained(entry, unlabelled=inner)
    new = listings(JAZZ, count=30)[-1].document
    jazz = model.tree.node_numbers[JAZZ]
    at_entry, inside = model.probabilities([replace(new, url=f"http://b.example/{end}") for end in ("", "page")])[
        :, jazz
    ]
    assert at_entry > 0.7
    assert inside == pytest.approx(0.4, abs=0.15)


@pytest.mark.parametrize("path", ["", "/", "/index.html", "/Default.aspx", "/~ken/", "/%7Eken/index.htm", "/#top"])
def test_entry_pages(path):
    assert is_entry_page(f"https://example.jp:8080{path}")


@pytest.mark.parametrize(
    "path", ["/about", "/news/", "/news/index.html", "/?p=3", "/~ken/diary.html", "/index.php?id=2"]
)
def test_inner_pages(path):
    assert not is_entry_page(f"https://example.jp{path}")


@pytest.mark.parametrize(
    ("listed", "inheriting"),
    [
        (["/"], ["/en/a.html", "/fr/a.html"]),
        (["/en/"], ["/en/a.html"]),
        (["/en"], ["/en/a.html"]),
        (["/en/index.html"], ["/en/a.html"]),
        (["/en/story.html"], []),
        (["/", "/fr/story.html"], []),
    ],
)
def test_pages_below_a_front_page_inherit_unless_the_sites_labels_disagree(listed, inheriting):
    def at(path):
        return replace(page(["word"], "a.example"), url=f"http://a.example{path}")

    examples = directory(1) + [Example(at(path), (leaf,)) for path, leaf in zip(listed, LEAVES, strict=False)]
    corpus = ExampleMatrix.read(examples, False, unlabelled=[at("/en/a.html"), at("/fr/a.html")])
    assert {corpus.counts.urls[row]: paths for row, paths in corpus.inherited.items()} == {
        f"http://a.example{path}": [JAZZ] for path in inheriting
    }
