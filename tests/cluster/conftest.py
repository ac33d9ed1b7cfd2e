import pytest

from tests.support.shiwake import Shiwake


@pytest.fixture
def shiwake(shiwake, mongo_url):
    shiwake.use(mongo_url)
    return shiwake


@pytest.fixture
def alone(tmp_path):
    """For the same crawl in one process."""
    (tmp_path / "alone").mkdir()
    alone = Shiwake(tmp_path / "alone")
    yield alone
    alone.close()
