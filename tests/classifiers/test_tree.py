import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifiers.decisions import decide
from classifiers.tree import Tree, lineage, most_specific

path_lists = st.lists(st.lists(st.sampled_from(["a", "b", "その他"]), max_size=4).map(tuple), max_size=12)


def test_a_node_is_its_full_path():
    tree = Tree([("Sports", "Other"), ("Arts", "Other"), ("Arts",), ()])
    assert tree.categories == (("Arts",), ("Arts", "Other"), ("Sports", "Other"))
    assert tree.nodes == (("Arts",), ("Arts", "Other"), ("Sports",), ("Sports", "Other"))


@given(path_lists)
def test_each_category_marks_its_own_lineage_from_the_top_down(paths):
    tree = Tree(paths)
    assert tree.nodes == Tree(reversed(paths)).nodes
    for path, marks in zip(tree.categories, tree.category_lineages.toarray(), strict=True):
        assert [tree.nodes[node] for node in np.flatnonzero(marks)] == lineage(path)


@given(path_lists)
def test_most_specific_paths_span_the_same_tree_with_none_to_spare(paths):
    kept = most_specific(paths)
    assert Tree(kept).nodes == Tree(paths).nodes
    for at in range(len(kept)):
        assert Tree(kept[:at] + kept[at + 1 :]).nodes != Tree(kept).nodes


@given(path_lists.filter(any), st.integers(0, 1000), st.booleans())
def test_decisions_are_ordered_and_never_hold_their_own_ancestors(paths, seed, several):
    tree = Tree(paths)
    shares = np.random.default_rng(seed).dirichlet(np.full(len(tree.categories), 0.5), size=3)
    for guesses in decide(np.minimum(2 * shares @ tree.category_lineages, 1), tree, several):
        accepted, scores = [guess.path for guess in guesses], [guess.score for guess in guesses]
        assert accepted == most_specific(accepted)
        assert scores == sorted(scores, reverse=True)
        assert len(accepted) >= 1 if several else len(accepted) == 1


@pytest.mark.parametrize(
    ("shares", "expected"),
    [([0.7, 0.1, 0.1, 0.05, 0.05], ("a", "w")), ([0.17, 0.17, 0.17, 0.17, 0.32], ("a",))],
)
def test_a_leaf_is_chosen_only_when_it_pays(shares, expected):
    tree = Tree([("a", "w"), ("a", "x"), ("a", "y"), ("a", "z"), ("b", "w")])
    [[guess]] = decide(np.array([shares]) @ tree.category_lineages, tree, several=False)
    assert guess.path == expected
