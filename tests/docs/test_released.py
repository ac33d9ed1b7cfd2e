"""Every Python example in the manual of 0.1.0 runs unchanged. `released/` has them, by page: do not edit those."""

import json
from pathlib import Path

import pytest

from tests.docs.manual import Block, blocks_of, run_blocks

RELEASED = Path(__file__).with_name("released")
GOLD = [
    {"url": f"http://mine{number}.localhost/", "text": f"We dig for gold and {ore}, and eat apple pie."}
    for number, ore in enumerate(["silver", "copper", "zinc", "lead", "iron", "tin"])
]
GIVEN_EXAMPLES = """
from classifiers.documents import Document, Example, Terms

examples = [
    Example(Document("", f"{word}{number}", "", "", Terms([word], [1])), ((name,),))
    for name, word in [("Education", "school"), ("Sports", "sumo")]
    for number in range(10)
]
documents = [example.document for example in examples]
"""
# Metadata beside the package stands in for installing it.
TEST_THE_PLUGIN = """
mkdir neighbours-0.dist-info
printf 'Name: neighbours\\nVersion: 0\\n' > neighbours-0.dist-info/METADATA
printf '[shiwake.classifiers]\\nneighbours = shiwake_neighbours:Neighbours\\n' > neighbours-0.dist-info/entry_points.txt
python -m pytest -q test_neighbours.py
"""
# What each page has its reader do before and after its examples, and something that is then printed.
CONTEXT = {
    "classifiers.md": ("", "", ""),
    "datasets.md": ("shiwake export corpus --dataset", "", ""),
    "evaluation.md": ("", "test -s evaluation.html", "bayes without links"),
    "hit-counts.md": (
        "shiwake import gold.jsonl",
        "cp example_1.py shelf.py; PYTHONPATH=. shiwake unusual apple --counts shelf.make",
        "mine0.localhost",
    ),
    "labelling.md": ("", "", "Astronomy"),
    "pipelines.md": (
        "",
        "cp example_1.py mine.py\n"
        "PYTHONPATH=. shiwake rebuild -s ITEM_PIPELINES='{\"mine.JapaneseWithoutAddresses\": 150}'\n"
        "echo \"English pages: $(shiwake export - --language en | wc -c | tr -d ' ')\"",
        "English pages: 0",
    ),
    "plugins.md": ("", TEST_THE_PLUGIN, "passed"),
    "text.md": ("", "", "'garden': 1.0"),
    "unusual.md": ("shiwake import gold.jsonl", "", ""),
}


@pytest.mark.parametrize("page", sorted(RELEASED.iterdir()), ids=lambda page: page.name)
def test_a_released_pages_examples_run(page, after_the_tutorial):
    before, after, expected = CONTEXT[page.name]
    blocks = blocks_of(page)
    if page.name == "classifiers.md":
        blocks = [block._replace(code=GIVEN_EXAMPLES + block.code) for block in blocks]
    (after_the_tutorial / "gold.jsonl").write_text("".join(json.dumps(row) + "\n" for row in GOLD))
    blocks = [Block(0, "sh", before), *blocks, Block(0, "sh", after)]
    assert expected in run_blocks(blocks, after_the_tutorial)


@pytest.mark.xfail(strict=True, reason="uchardet misreads six characters of undeclared Shift_JIS, which 0.1.0 read")
def test_the_text_example_prints_what_its_comment_says(tmp_path):
    (block,) = blocks_of(RELEASED / "text.md")
    assert run_blocks([block], tmp_path) == block.code.rpartition("# ")[2]
