from contextlib import ExitStack

import pytest

from pipelines.hit_counts.opening import open_counts
from pipelines.options import Options
from pipelines.stores.opening import open_store


@pytest.fixture
def store(tmp_path):
    with open_store(str(tmp_path / "shiwake.db"), create=True) as store:
        yield store


@pytest.fixture
def counts(store):
    """Opens sources that share one store."""
    with ExitStack() as stack:
        yield lambda spec, **options: stack.enter_context(open_counts(spec, store, Options(**options)))
