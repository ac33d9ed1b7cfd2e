import json
import re
import shlex
import shutil

import pytest

from classifiers.errors import ShiwakeError
from classifiers.policy import UrlRule
from pipelines.db.contract import Update
from pipelines.db.notes import EDITED_BY_PIPELINES
from pipelines.db.tables import Page
from pipelines.formats.url_rules import read_url_rules
from tests.support.sample import WORDS, sample_rows, write_rows
from tests.support.shiwake import ROOT, Shiwake
from tests.support.web import page, redirect

MISFILED, MANUAL = "http://misfiled.test/", (ROOT / "docs/how-to/classify.md").read_text()


@pytest.fixture(scope="module")
def trained_once(tmp_path_factory):
    shiwake = Shiwake(tmp_path_factory.mktemp("trained"))
    rows = [
        *sample_rows(),
        {"url": MISFILED, "html": page(WORDS["Science/Stars"]), "labels": "Food/Tea"},
        {"url": "http://www.tea.ac.jp/", "title": "京都府立茶業研究所", "text": WORDS["Food/Tea"]},
    ]
    shiwake.run("import", write_rows(shiwake, rows))
    shiwake.run("train")
    shiwake.run("label")
    return shiwake.location


@pytest.fixture
def trained(shiwake, trained_once):
    shutil.copy(trained_once, shiwake.location)
    return shiwake


def test_a_misfiled_page_is_found_and_explained(trained):
    (row,) = map(json.loads, trained.run("misfiled", "--json").stdout.splitlines())
    assert (row["url"], row["labels"], row["predicted"]["path"]) == (MISFILED, [["Food", "Tea"]], ["Science", "Stars"])
    assert re.search(
        r"Predicted: Science/Stars \(\d\.\d\d\): .*(telescope|galaxy|comet)", trained.run("why", MISFILED).stdout
    )


def test_classify_files_stored_pages_and_new_urls(trained, web):
    (trained.folder / "a.html").write_bytes(page("火山の溶岩と噴火の話です").encode("euc_jp"))
    (trained.folder / "b.txt").write_text("Zzyzx qwfp")
    site = web.site("a", {"/robots.txt": "User-agent: *\nDisallow: /no", "/old": redirect("/")})
    site["/"] = page("galaxies and telescopes", "/unread")
    names = ["a.html", "b.txt", "missing.html", MISFILED, site.url("/old"), site.url("/no")]
    done = trained.run("classify", *names, "--json", DOWNLOAD_DELAY=0, code=1)
    rows = {row["input"]: row["predicted"] for row in map(json.loads, done.stdout.splitlines())}
    assert [guess["path"][1] for guesses in rows.values() for guess in guesses] == ["火山", "Stars", "Stars"]
    assert "溶岩" in rows["a.html"][0]["terms"] and set(rows[site.url("/old")][0]["terms"]) == {
        "galaxies",
        "telescopes",
    }
    assert "missing.html" in done.stderr and "robots.txt" in done.stderr and site.pages == ["/old", "/"]
    assert site.url() not in trained.export("--all")


def test_a_mismatch_names_the_command_that_mends_it(trained):
    (trained.folder / "my words.txt").write_text("京都府立茶業研究所\n")
    changes = {"SHIWAKE_USER_DICTIONARY": "my words.txt", "SHIWAKE_TAG_WEIGHTS": '{"title": 9}'}
    before = trained.export()
    trained.run(*shlex.split(re.search("`shiwake (.*)`", trained.refuses("label", **changes))[1]))
    after = trained.export("--vectors")
    vector = after["http://www.tea.ac.jp/"]["vector"]
    assert dict(zip(vector["terms"], vector["weights"], strict=True))["京都府立茶業研究所"] == 9
    for url, row in before.items():
        assert all(after[url][field] == row[field] for field in ("title", "text", "site", "fetched_at", "labels"))
    assert "run `shiwake train`" in trained.refuses("label", SHIWAKE_MIN_PRECISION=0.9)


def test_a_rebuild_keeps_what_a_pipeline_removed_out(trained):
    with trained.store() as store:
        store.write([EDITED_BY_PIPELINES.row(True), Update(Page, {"key": MISFILED}, {"text": "comet", "title": ""})])
    trained.run("rebuild", ITEM_PIPELINES="{}")
    assert trained.export("--vectors")[MISFILED]["vector"]["terms"] == ["comet"]


def test_url_rules_add_a_starting_point(trained):
    (trained.folder / "rules.txt").write_text("ac.jp Science\n")
    trained.run("train", SHIWAKE_URL_RULES="rules.txt")
    trained.run("label")
    assert {guess["path"][0] for guess in trained.export()["http://www.tea.ac.jp/"]["predicted"]} == {"Food", "Science"}


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(line for line in re.search("```text\n(.*?)```", MANUAL, re.S)[1].splitlines() if "go.jp" not in line),
        '\ufeffDomain;Category\r\n.AC.JP;Education\r\n;\r\n"*.lg.jp/*";"Society/Government/Local"\r\n',
        "ac.jp → Education\nlg.jp/*,Society / Government / Local,",
    ],
)
def test_spellings_of_url_rules(tmp_path, text):
    (tmp_path / "rules").write_text(text)
    expected = UrlRule("ac.jp", ("Education",)), UrlRule("lg.jp", ("Society", "Government", "Local"), None)
    assert read_url_rules(str(tmp_path / "rules")) == expected


def test_a_rule_without_a_category_is_refused_by_line(tmp_path):
    (tmp_path / "rules").write_text("\nac.jp")
    with pytest.raises(ShiwakeError, match="line 2"):
        read_url_rules(str(tmp_path / "rules"))


def test_the_documented_python(trained, monkeypatch, capsys):
    monkeypatch.chdir(trained.folder)
    released = (ROOT / "tests/docs/released/labelling.md").read_text()
    exec(re.search("```python\n(.*?)```", released, re.S)[1], names := {})
    assert "('Science', 'Stars')" in capsys.readouterr().out
    assert (names["labelled"], len(names["suspects"])) == (26, 1)


def test_changes_since_the_training_accuse_nobody(trained):
    changed = {"url": "http://s0-0.test/", "html": page(WORDS["Science/Stars"] + " again")}
    renamed = {"url": MISFILED, "html": page(WORDS["Science/Stars"]), "labels": "Drink/Tea"}
    trained.run("import", write_rows(trained, [changed, renamed]))
    trained.run("label")
    row = trained.export()[changed["url"]]
    assert (row["predicted"][0]["path"], row["provisional"]) == (["Science", "Stars"], True)
    assert trained.run("misfiled").stdout == ""
    trained.run("train")
    assert MISFILED not in trained.run("misfiled").stdout
