import pytest

from crawler.importing.files import ImportOptions, import_files, refuse_problems
from pipelines.options import Options
from pipelines.stores.opening import open_store


@pytest.fixture
def store(location):
    with open_store(location, create=True) as store:
        yield store


@pytest.fixture
def load(store, tmp_path):
    def load(name, data, settings=None, **choices):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        options = Options(store=store.location, workers=1, **settings or {})
        refuse_problems(import_files(store, options, [str(path)], ImportOptions(**choices)))

    return load
