import numpy as np
import pytest

from classifiers.documents import Example, Guess
from classifiers.errors import ShiwakeError
from classifiers.model import Model
from classifiers.plugin import Classifier, Options
from classifiers.registry import find_classifier, read_options
from classifiers.training import train
from tests.classifiers.samples import JAZZ, JUDO, LEAVES, directory, page, paths_of, terms


class ByName(Classifier[Options]):
    """Looks for a category's name in the title."""

    reads_text = True

    def __init__(self, tree):
        self.tree = tree

    @classmethod
    def train(cls, examples, options):
        return cls(examples.tree)

    def score(self, pages):
        return np.array([[5.0 * (path[-1] in title) for path in self.tree.categories] for title in pages.titles])

    def to_bytes(self):
        return b""

    @classmethod
    def from_bytes(cls, data, tree):
        return cls(tree)


class Named(ByName):
    knows_names = True


class Counter(ByName):
    """Decides for itself, and gives the page's total count as its score."""

    def decide(self, pages):
        return [[Guess(JUDO, float(total))] for total in pages.counts.sum(axis=1)]


def test_a_plugin_by_dotted_path_reads_titles_and_needs_no_terms():
    examples = [Example(page(site=path[-1], title=path[-1]), (path,)) for path in LEAVES]
    model = Model.from_bytes(train(examples, f"{__name__}.ByName").model.to_bytes())
    assert paths_of(model.predict([page(title="All that Jazz"), page()])) == [[JAZZ], []]
    assert model.explain(page(title="Jazz"), JAZZ) == []


@pytest.mark.parametrize("examples", [[], directory()])
def test_a_plugin_that_knows_names_needs_no_examples_of_a_category(examples):
    training = train(examples, f"{__name__}.Named", categories=[JAZZ, ("Food",)])
    model = Model.from_bytes(training.model.to_bytes())
    assert len(training.held_out) == len(examples)
    assert paths_of(model.predict([page(title="Food"), page(title="Jazz")])) == [[("Food",)], [JAZZ]]


def test_other_plugins_ignore_bare_names():
    assert train(directory(), categories=[("Food",)]).model.categories == LEAVES


def test_a_plugin_may_decide_for_itself_from_counts_with_link_context():
    training = train(directory(), f"{__name__}:Counter")
    assert paths_of(training.held_out) == [[JUDO]] * 40
    document = page(["filler1"], linked=[terms(["filler1"]), terms(["filler2"])], further=[terms(["filler3"])])
    assert training.model.predict([document]) == [[Guess(JUDO, 3.5)]]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("liner", "no classifier named 'liner'.*linear"),
        ("no_such.module.Thing", "cannot be loaded"),
        ("json.Missing", "cannot be loaded"),
        ("..", "cannot be loaded"),
        ("json.loads", "not a complete subclass"),
        ("classifiers.plugin.Classifier", "not a complete subclass"),
    ],
)
def test_a_bad_name_is_one_clear_line(name, message):
    with pytest.raises(ShiwakeError, match=message):
        find_classifier(name)


def test_options_are_converted_from_strings():
    assert read_options(find_classifier("linear"), {"penalty": "0.5"}).penalty == 0.5


@pytest.mark.parametrize("options", [{"penalty": "much"}, {"penalty": 0}, {"penalty": "nan"}, {"penality": 1}])
def test_a_bad_option_is_refused_before_any_example_is_read(options):
    examples = iter(directory())
    with pytest.raises(ShiwakeError, match="options are: penalty"):
        train(examples, options=options)
    assert len(list(examples)) == 40
