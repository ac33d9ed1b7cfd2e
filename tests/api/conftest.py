import asyncio
import json
import os

import pytest

from crawler.api import Corpus
from tests.support.sample import sample_rows


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch):
    for name in [name for name in os.environ if name.startswith("SHIWAKE_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("SHIWAKE_WORKERS", "1")


@pytest.fixture
def rows(tmp_path):
    (path := tmp_path / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in sample_rows()))
    return path


@pytest.fixture
def corpus(tmp_path, rows):
    """Four categories of six listed pages, and no model."""
    with Corpus(tmp_path / "shiwake.db") as corpus:
        corpus.import_files(rows)
        yield corpus


@pytest.fixture(params=["script", "notebook"])
def run(request):
    """Calls a function plainly, or inside a running event loop."""

    async def cell(work):
        return work()

    return (lambda work: work()) if request.param == "script" else (lambda work: asyncio.run(cell(work)))
