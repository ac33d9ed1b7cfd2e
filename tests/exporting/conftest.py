import json

import pytest

from crawler.importing.files import import_files
from pipelines.options import Options
from pipelines.stores.opening import open_store
from tests.support.sample import sample_rows

ODD_NAME = "<b>AC/DC</b> | [x](y)\n# 100%"


@pytest.fixture(scope="session")
def fill():
    def fill(location, *files):
        store = open_store(str(location), create=True)
        import_files(store, Options(store=str(location), workers=1), [str(file) for file in files])
        return store

    return fill


@pytest.fixture(scope="session")
def corpus(tmp_path_factory, fill):
    """Not to be changed. Its first page has nulls and empty lists, and one text is on twelve sites."""
    folder = tmp_path_factory.mktemp("corpus")
    copied = "A notice on the care of copper kettles that was copied word for word by a dozen sites."
    rows = [
        {"url": "http://a.test/", "text": "__label__Food/Tea </s> Nobody has listed this page about bicycles."},
        {"url": "http://blank.test/", "html": "<title>Nothing</title>", "labels": "Food/Tea"},
        {"url": "http://odd.test/", "text": "Guitars, loud.", "labels": [[ODD_NAME]], "label_source": "reviewed"},
        {"url": "http://s0-0.test/inner", "text": "An inner page on porcelain cups and their saucers."},
        *({"url": f"http://copy{number}.test/", "text": copied, "labels": "Food/Tea"} for number in range(12)),
        *sample_rows(),
    ]
    (folder / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    with fill(folder / "shiwake.db", folder / "rows.jsonl") as store:
        yield store


@pytest.fixture
def own_corpus(corpus, tmp_path):
    """A copy to change, where the `shiwake` fixture looks for its store."""
    from pipelines.stores.copying import copy_store, open_destination

    with open_destination(str(tmp_path / "shiwake.db")) as store:
        list(copy_store(corpus, store))
        yield store
