import json
import random
import re
from pathlib import Path

import pytest

from pipelines import evaluating
from pipelines.duplicates import Originals
from pipelines.remembered import options_for
from tests.support.sample import WORDS, prose
from tests.support.shiwake import Shiwake


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    shiwake, chance = Shiwake(tmp_path_factory.mktemp("evaluation")), random.Random(1)
    rows = [
        {"url": f"http://site{kind}-{number}.example/", "text": prose(name, chance), "labels": [[name]]}
        for kind, name in enumerate(WORDS)
        for number in range(6)
    ]
    (shiwake.folder / "pages.jsonl").write_text("\n".join(map(json.dumps, rows)))
    shiwake.run("import", "pages.jsonl")
    yield shiwake
    shiwake.close()


def test_json_and_report_leave_the_store_alone(imported):
    with imported.store() as store:
        Originals(store)  # The table of duplicates is brought up to date by whoever first needs it.
    before = Path(imported.location).read_bytes()
    done = imported.run("evaluate", "--folds", 2, "--without", "tags,links", "--json", "--html", "report.html")
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert [row["name"] for row in rows] == ["linear", "linear without tags and links"]
    assert all(row["overall"]["top_accuracy"] > 0.9 for row in rows)
    assert {language["code"] for language in rows[0]["languages"]} == {"en", "ja"}
    assert "<svg" in (imported.folder / "report.html").read_text()
    assert Path(imported.location).read_bytes() == before


def test_a_refusal_is_one_line_and_leaves_no_report(imported):
    assert "no classifier named" in imported.refuses("evaluate", "--classifier", "lineal", "--html", "none.html")
    assert not (imported.folder / "none.html").exists()


def test_streaming_gives_what_holding_does(imported, monkeypatch):
    with imported.store() as store:
        held = evaluating.evaluate_store(store, options_for(store, {}), folds=2, quick=True)
        monkeypatch.setattr(evaluating, "MOST_TERMS_HELD", 20)
        assert evaluating.evaluate_store(store, options_for(store, {}), folds=2, quick=True) == held


def test_the_example_in_the_docs(imported, monkeypatch, capsys):
    text = (Path(__file__).parents[2] / "tests/docs/released/evaluation.md").read_text()
    monkeypatch.chdir(imported.folder)
    exec(re.findall(r"```python\n(.*?)```", text, re.DOTALL)[0], {})
    assert len(capsys.readouterr().out.splitlines()) == 4
    assert "bayes without links" in (imported.folder / "evaluation.html").read_text()
