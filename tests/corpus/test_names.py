import pytest

from crawler.api import Corpus
from crawler.operations.labelling import train_and_label
from pipelines.corpus import unlabelled
from pipelines.db.contract import Delete
from pipelines.db.models import CURRENT_MODEL
from pipelines.db.tables import Category, Digest, Page, Prediction
from pipelines.remembered import options_for
from pipelines.stores.opening import open_store
from tests.support.sample import sample_rows, write_rows
from tests.support.web import page

TREE = [
    Category("1", ("Drinks",), keywords=("matcha", "teapot")),
    Category("2", ("Noodles",), other_names=("ラーメン・うどん",)),
    Category("3", ("Sky",), description="What a telescope shows, such as a comet"),
    Category("4", ("火山",)),
]


@pytest.fixture
def store(shiwake):
    rows = [{"url": row["url"], "html": row["html"]} for row in sample_rows(4)]
    rows += [
        {"url": "http://law.test/", "html": page("Solicitors draft your contract", "/wills")},
        {"url": "http://law.test/wills", "html": page("Probate and inheritance advice")},
    ]
    Corpus(shiwake.location).import_files([shiwake.folder / write_rows(shiwake, rows)])
    with open_store(shiwake.location) as store:
        yield store


def test_the_training_after_a_crawl_uses_all_the_wording_of_a_tree(store):
    store.write(TREE)
    train_and_label(store, options := options_for(store, {}))
    found = {(row.key[7:9], *(guess.path for guess in row.predicted)) for row in store.find(Prediction, {})}
    assert found == {("la",), *((f"s{number}", each.path) for number, each in enumerate(TREE))}

    # The model holds the terms of pages that are gone.
    store.write([Delete(Digest, {}), Delete(Page, {})])
    train_and_label(store, options)
    assert CURRENT_MODEL.read(store) is None


def test_the_sample_is_bounded_and_prefers_entry_pages(store, monkeypatch):
    def sample():
        return [document.url for document in unlabelled.unlabelled_sample(store)]

    assert sample()[-1] == "http://law.test/wills"
    monkeypatch.setattr(unlabelled, "FEW_PAGES", 2)
    assert "http://law.test/" in sample()
    assert "http://law.test/wills" not in sample()
    monkeypatch.setattr(unlabelled, "MOST_PAGES", 5)
    assert len(sample()) == 5
