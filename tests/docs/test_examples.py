"""Every example in the README and the manual runs. `manual.py` says how a page marks them."""

import pytest

from tests.docs.manual import (
    PAGES,
    RUN,
    SHOWN,
    Block,
    Placeholders,
    blocks_of,
    name_of,
    on_loopback,
    prose_of,
    run_blocks,
)

START_WITH_NO_STORE = {"README.md", "docs/tutorial.md", "docs/how-to/scrapy-project.md", "docs/how-to/sites.md"}
MOST_NOT_RUN = 8


@pytest.mark.parametrize("page", [page for page in PAGES if any(block.runs for block in blocks_of(page))], ids=name_of)
def test_a_pages_examples_run(page, demo_url, tmp_path, request):
    blocks = [block for block in blocks_of(page) if block.runs]
    addresses = {Placeholders.DIRECTORY: demo_url, Placeholders.SITE: demo_url.replace("directory", "amberfen-tea")}
    if any(Placeholders.MONGODB in block.code for block in blocks):
        addresses[Placeholders.MONGODB] = request.getfixturevalue("mongo_url")
    if name_of(page) not in START_WITH_NO_STORE:
        request.getfixturevalue("after_the_tutorial")
    run_blocks([on_loopback(block, addresses) for block in blocks], tmp_path)


def test_no_example_escapes_the_test():
    blocks = [block for page in PAGES for block in blocks_of(page)]
    assert {block.language for block in blocks} <= RUN | SHOWN
    assert not [name_of(page) for page in PAGES if "```" in prose_of(page) or "<!-- not run" in prose_of(page)]
    assert sum(block.excuse is not None for block in blocks) <= MOST_NOT_RUN


@pytest.mark.parametrize(
    ("language", "code"),
    [("sh", "shiwake export --no-such-option | cat\ntrue"), ("python", "import gone"), ("sh", ": http://other.test/")],
)
def test_a_broken_example_is_named_by_its_line(tmp_path, language, code):
    with pytest.raises(AssertionError, match="line 7"):
        run_blocks([on_loopback(Block(7, language, code), {})], tmp_path)
