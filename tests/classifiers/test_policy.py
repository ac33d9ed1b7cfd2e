import pytest

from classifiers.model import Model
from classifiers.policy import Policy
from classifiers.training import train
from tests.classifiers.samples import JUDO, SUMO, directory, page, paths_of, terms, words_about


def test_a_model_keeps_its_policy_and_analysis():
    policy = Policy(linked_weight=2, min_precision=0.5)
    model = Model.from_bytes(train(directory(), policy=policy, analysis="abc").model.to_bytes())
    assert (model.policy, model.analysis) == (policy, "abc")


@pytest.mark.parametrize(("linked", "further", "expected"), [(1, 0.1, [SUMO]), (0.1, 1, [JUDO]), (0, 0, [])])
def test_link_weights(linked, further, expected):
    model = train(directory(), policy=Policy(linked_weight=linked, further_weight=further)).model
    frameset = page(linked=[terms(words_about(SUMO))], further=[terms(words_about(JUDO))])
    assert paths_of(model.predict([frameset])) == [expected]
