import random

import numpy as np
import pytest

from pipelines.search.latent import in_site_context, latent_vectors, tf_idf
from pipelines.search.subject import closeness, percentiles, vote
from pipelines.search.upkeep import page_terms


def page(subjects, seed, mentions=0, site=None):
    words = [f"{subject}{n}" for subject in subjects.split() for n in range(40)]
    counts = dict.fromkeys(random.Random(seed).sample(words, 20), 1) | ({"jaguar": mentions} if mentions else {})
    return page_terms(str(seed), site or str(seed), counts.items(), ())


BACKGROUND = [page(subject, f"{subject}{n}") for subject in ("car", "food", "law") for n in range(20)]
CATS = [page("cat", n, 6) for n in range(6)]


def close(pages, background=BACKGROUND):
    return closeness(pages, [vote(each, ["jaguar"], 20) for each in pages], background, ["jaguar"], 20)


def test_the_subject_counts_for_more_than_the_keyword():
    passing = [page("car", n, 1) for n in range(10, 20)]
    quiet_cat, loud_car = close([*CATS, *passing, page("cat", 20, 1), page("car", 21, 9)])[-2:]
    assert quiet_cat > 0.7 > 0.3 > loud_car


def test_a_site_speaks_for_its_vague_page():
    sites = [page(subject, f"{subject}-{n}", 1, subject) for subject in ("cat", "car") for n in range(3)]
    at_zoo, at_dealer = close([*CATS, *sites, page("cat car", 9, 1, "cat"), page("cat car", 9, 1, "car")])[-2:]
    assert at_zoo > at_dealer + 0.5


def test_a_portal_leaves_its_pages_as_they_are():
    assert in_site_context(np.eye(20), ["portal"] * 20).diagonal().min() > 0.99


def test_few_pages_keep_their_cosines():
    matrix = tf_idf([*CATS, *BACKGROUND[:6]], without=["jaguar"])
    vectors = latent_vectors(matrix)
    assert vectors @ vectors.T == pytest.approx(matrix @ matrix.T, abs=1e-3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("pages", [CATS[:1], CATS[:1] * 5, [page(f"own{n}-", n, 1) for n in range(5)]])
def test_pages_that_nothing_tells_apart_tie(pages):
    assert percentiles(close(pages, background=[])).tolist() == [0.5] * len(pages)
