from math import log

import numpy as np
import pytest

from pipelines.search.upkeep import page_terms
from pipelines.unusual import paper
from pipelines.unusual.combined import combined, familiarity
from pipelines.unusual.table import TermTable


def pages_of(*pages):
    return [page_terms("", "", counts.items(), ()) for counts in pages]


TABLE = TermTable(pages_of({"a": 1, "b": 2, "c": 3}, {"a": 1, "b": 1}, {"a": 1}, {"a": 1}))


def test_document_frequency():
    frequencies = paper.document_frequencies(TABLE)
    assert frequencies.tolist() == [1, 1 / 2, 1 / 4]
    a, b, c = 1 / 6, 2 / 6 * (1 + log(2)), 3 / 6 * (1 + log(4))
    assert paper.weigh(TABLE, 0, frequencies, 10).commonness == pytest.approx((a + b / 2 + c / 4) / (a + b + c))
    best_two = paper.weigh(TABLE, 0, frequencies, 2)
    assert best_two.commonness == pytest.approx((b / 2 + c / 4) / (b + c))
    assert best_two.telling.tolist() == [2, 1]


def test_hit_counts_divide_by_the_smaller_count_and_drop_stop_words():
    frequencies = paper.hit_frequencies(np.array([90.0, 10, 4]), np.array([200.0, 199, 8]), 100, 10_000)
    assert frequencies[1:].tolist() == [10 / 100, 4 / 8]
    b, c = 2 * (1 + log(10)), 3 * (1 + log(2))
    assert paper.weigh(TABLE, 0, frequencies, 10).commonness == pytest.approx((b / 10 + c / 2) / (b + c))
    assert paper.weigh(TABLE, 2, frequencies, 10).commonness == 1


def test_no_hits_together_count_as_one_and_unknown_terms_are_dropped():
    rare, unknown = paper.hit_frequencies(np.zeros(2), np.array([10.0, 0]), 100, 10_000)
    assert rare == 1 / 10
    assert np.isnan(unknown)


def test_scaling():
    assert [paper.stop_limit(size) for size in (50, 10_000, 1_000_000)] == [20, 200, 20_000]
    assert paper.scaled_up(np.array([1.0, 2, 11]), 11, 101).tolist() == [1, 11, 101]


def test_familiarity_leaves_out_the_keyword():
    assert familiarity(TABLE, ["a"]) == pytest.approx([2 / 5, 1, 0, 0])


def test_commonness_is_low_only_by_both_rank_and_degree():
    assert combined(np.array([-1, 0.9, 0.8, 1]), np.ones(4)) == pytest.approx([1 / 8, 0.9, 0.8, 1])


def test_a_page_of_strange_words_is_uncommon_however_close():
    assert combined(np.ones(3), np.array([8, 8, 1])) == pytest.approx([1, 1, 1 / 4])
