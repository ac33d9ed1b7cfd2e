import json

import pytest

from classifiers.tree import Tree
from pipelines.by_site.verdicts import settled
from tests.support.web import page

TREE = Tree([("Food", "Tea"), ("Food", "Bread"), ("Cars", "Vans"), ("Cars", "Buses")])


@pytest.mark.parametrize(
    ("tea", "bread", "vans", "buses", "verdict"),
    [
        (0.6, 0.1, 0.2, 0.1, ("Food", "Tea")),
        (0.3, 0.25, 0.4, 0.05, ("Cars", "Vans")),
        (0.09, 0.08, 0.01, 0.01, ("Food",)),
        (0.05, 0.01, 0.04, 0.04, ()),
    ],
)
def test_a_verdict_is_likely_enough_and_never_behind_its_runner_up(tea, bread, vans, buses, verdict):
    scores = {("Food", "Tea"): tea, ("Food", "Bread"): bread, ("Cars", "Vans"): vans, ("Cars", "Buses"): buses}
    scores |= {("Food",): tea + bread, ("Cars",): vans + buses}
    assert settled(("Food", "Tea"), scores, TREE) == verdict


def test_a_new_tree_labels_the_pages_and_the_export_loses_nothing_of_the_list(shiwake, web):
    tea, gone = web.site("tea", {"/": page("green tea and black tea")}).url(), web.site("gone").url()
    (shiwake.folder / "in.csv").write_text(listed := f"url,category\n{tea},\n{gone},Cars\n")
    (shiwake.folder / "tree.txt").write_text("Tea\nCars\n")
    shiwake.run("crawl", "urls", "-a", "source=in.csv", DOWNLOAD_DELAY=0, SHIWAKE_IMPORT_REACH="loopback")
    shiwake.run("train", "--categories", "tree.txt")
    assert shiwake.export()[tea]["predicted"][0]["path"] == ["Tea"]
    rows = map(json.loads, shiwake.run("export", "-", "--by-site").stdout.splitlines())
    assert [(row["category"], row["outcome"]) for row in rows] == [("Tea", "labelled"), ("Cars", "failed")]
    assert "another name" in shiwake.refuses("export", "./in.csv", "--by-site")
    assert (shiwake.folder / "in.csv").read_text() == listed
    assert "compressed already" in shiwake.refuses("export", "out.xlsx.gz", "--by-site")
