import pytest
from parsel import Selector

from classifiers.evaluation import Variant, evaluate
from crawler.cli.evaluation_table import aligned, evaluation_lines
from pipelines.formats.report import render_report
from pipelines.formats.report.tables import Table
from tests.classifiers.samples import directory, listings

ODD = ("<script>alert(1)</script>", '"><img src=x>\x1b[2J')


@pytest.fixture(scope="module")
def results():
    return evaluate([*directory(4), *listings(ODD, count=1)], [Variant(), Variant("bayes")], folds=2, quick=True)


def test_columns_line_up_in_japanese():
    table = Table(["Name", "Pages"], [["相撲部屋", "1"], ["Judo", "20"]])
    assert list(aligned(table)) == ["Name      Pages", "相撲部屋      1", "Judo         20"]


def test_tables_are_printable(results):
    lines = list(evaluation_lines(results))
    assert any(ODD[0] in line for line in lines)
    assert all(line.isprintable() for line in lines)


def test_the_report_stands_alone_and_shows_names_as_text(results):
    report = Selector(render_report(results))
    assert not report.css("script, img, link, [src], [href]")
    assert ODD[0] in report.css("td::text").getall()
    assert report.css("figcaption::text").getall() == ["All depths", "Depth 1", "Depth 2", "Reliability"]
    assert [len(chart.css("polyline")) for chart in report.css("figure")] == [2] * 4
