"""A tree that was given once stays with the store."""

import pytest

from crawler.api import Corpus, ShiwakeError
from pipelines.labels.categories import stored_categories
from pipelines.reviewing.queue import build_queue
from pipelines.stores.copying import copy_store, open_destination
from pipelines.stores.opening import open_store
from tests.support.sample import sample_rows, write_rows

TREE = "path,keywords\nDrinks > Tea/Matcha,kettle\nSky,telescope; comet\n"
PATHS = [("Drinks",), ("Drinks", "Tea/Matcha"), ("Sky",)]


def paths_in(location):
    with open_store(location) as store:
        return [row.path for row in stored_categories(store)]


def test_the_tree_is_kept_offered_copied_replaced_and_dropped(shiwake, location, tmp_path):
    (tmp_path / "tree.csv").write_text(TREE)
    corpus = Corpus(location)
    corpus.import_files(tmp_path / write_rows(shiwake, [row | {"labels": []} for row in sample_rows()]))
    corpus.train(categories=str(tmp_path / "tree.csv"))
    assert corpus.train().examples == 0
    assert corpus.classify("A telescope shows the comet")[0].path == ("Sky",)
    assert list(corpus.pages(predicted="sky"))
    with open_store(location) as store, open_destination(str(tmp_path / "copy.db")) as copy:
        assert build_queue(store).categories == set(PATHS)
        list(copy_store(store, copy))
        assert stored_categories(copy) == stored_categories(store)

    corpus.train(categories=["Galaxy", ("Tea",)])
    assert paths_in(location) == [("Galaxy",), ("Tea",)]
    corpus.train(categories=[])
    assert not paths_in(location)
    assert not any(page["predicted"] for page in corpus.pages())
    with pytest.raises(ShiwakeError, match="no model"):
        corpus.classify("tea")


def test_a_training_that_fails_leaves_the_old_tree(corpus, tmp_path):
    corpus.train(categories="Sky")
    (tmp_path / "rules.txt").write_text("ac.jp Nowhere\n")
    with pytest.raises(ShiwakeError, match="URL rule"):
        Corpus(corpus.location, {"SHIWAKE_URL_RULES": tmp_path / "rules.txt"}).train(categories=["Sea"])
    with pytest.raises(ShiwakeError, match="cannot read"):
        corpus.train(categories="missing/tree.csv")
    assert paths_in(corpus.location) == [("Sky",)]
    assert corpus.train(categories=[]).categories == 4
