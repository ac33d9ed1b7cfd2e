import shutil

import pytest

from crawler.demo.server import serve_demo
from tests.support.shiwake import Shiwake


@pytest.fixture(scope="session")
def demo_url():
    with serve_demo() as url:
        yield url


@pytest.fixture(scope="session")
def tutorial_store(demo_url, tmp_path_factory):
    shiwake = Shiwake(tmp_path_factory.mktemp("tutorial"))
    shiwake.crawl(demo_url)
    return shiwake.location


@pytest.fixture
def after_the_tutorial(tutorial_store, tmp_path):
    """A folder whose `shiwake.db` holds a finished crawl of the demo's directory."""
    shutil.copy(tutorial_store, tmp_path)
    return tmp_path
