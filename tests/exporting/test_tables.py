import csv
import json
import logging
from datetime import UTC, date, datetime
from types import SimpleNamespace

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifiers.errors import ShiwakeError
from crawler.api import Corpus
from crawler.operations import exporting
from pipelines.exporting.export import Form
from pipelines.exporting.files import write_file
from pipelines.formats import parquet, spreadsheets
from pipelines.formats.cells import cells_of
from pipelines.formats.columns import PATHS
from pipelines.formats.kinds import Format
from pipelines.formats.page_columns import page_columns
from pipelines.formats.table_output import write_table

PAGE = {
    "id": "007",
    "title": '=HYPERLINK("http://a.test/")',
    "text": '茶の湯,\n"二行目"',
    "published": "2024-05-06",
    "fetched_at": "2026-01-31T09:00:00Z",
    "labels": [["Food", "Tea"], ["a > b; c"]],
    "predicted": [{"path": ["Food", "Tea"], "score": 0.75}, {"path": ["火山"], "score": 0.5}],
    "provisional": False,
    "quality": {"characters": 9, "words": 4, "repetition": 0.0, "link_share": None, "language_confidence": 1.0},
}


def sheet(path):
    heading, *rows = openpyxl.load_workbook(path).active
    assert all(cell.data_type in "snb" for row in rows for cell in row)
    return [{name.value: cell.value for name, cell in zip(heading, row, strict=True)} for row in rows]


def test_the_declaration_has_a_records_fields(corpus, tmp_path):
    Corpus(corpus.name).export(tmp_path / "a.jsonl", vectors=True)
    record, columns = json.loads((tmp_path / "a.jsonl").read_text().splitlines()[0]), page_columns(vectors=True)
    assert list(record) == list(columns)
    for name in ("vector", "quality"):
        assert record[name].keys() == columns[name].keys()


def test_parquet_keeps_its_types_after_empty_rows_and_bounds_its_row_groups(tmp_path, monkeypatch):
    from pyarrow.parquet import ParquetFile

    monkeypatch.setattr(parquet, "_GROUP_BYTES", 100_000)
    empty = {"text": "x" * 1000, "labels": [], "predicted": [], "published": "soon"}
    rows = [*[empty] * 300, PAGE, {"id": "1", "deleted": True}]
    write_table(str(tmp_path / "a"), Format("parquet"), page_columns(deleted=True), rows)
    file = ParquetFile(tmp_path / "a")
    first, *_, page, tombstone = file.read().to_pylist()
    times = {"published": date(2024, 5, 6), "fetched_at": datetime(2026, 1, 31, 9, tzinfo=UTC)}
    assert {name: page[name] for name in PAGE} == PAGE | times
    assert {name: value for name, value in tombstone.items() if value is not None} == rows[-1]
    assert (first["labels"], first["published"], file.num_row_groups) == ([], None, 4)


def test_only_a_delta_has_the_column_deleted(corpus, tmp_path):
    from pyarrow.parquet import read_schema, read_table

    Corpus(corpus.name).export(tmp_path / "a.parquet", language="fr")
    assert read_schema(tmp_path / "a.parquet").names == list(page_columns())
    assert "deleted" not in page_columns()
    delta = SimpleNamespace(form=Form(), since=0, records=lambda: [PAGE, {"id": "1", "url": "u", "deleted": True}])
    write_file(delta, str(tmp_path / "a.parquet"), Format("parquet"))
    assert read_table(tmp_path / "a.parquet")["deleted"].to_pylist() == [False, True]


@pytest.mark.parametrize(("kind", "delimiter"), [("csv", ","), ("tsv", "\t")])
def test_delimited_cells(tmp_path, kind, delimiter):
    written = write_table(str(tmp_path / "a"), Format(kind), page_columns(), [PAGE, {"text": "a\0" + "b" * 40_000}])
    assert (tmp_path / "a").read_bytes().startswith(b"\xef\xbb\xbfid")
    with (tmp_path / "a").open(encoding="utf-8-sig", newline="") as file:
        row, long = csv.DictReader(file, delimiter=delimiter)
    assert (row["title"], row["text"], long["text"]) == ("'" + PAGE["title"], PAGE["text"], "a" + "b" * 40_000)
    assert (row["labels"], row["predicted"]) == ('Food > Tea; "a > b; c"', "Food > Tea; 火山")
    assert (row["score"], row["scores"], row["quality_words"], row["depth"]) == ("0.75", "0.75; 0.5", "4", "")
    assert written.remarks == {spreadsheets.QUOTED: 1, spreadsheets.TOO_LONG: 1}


def test_xlsx_cells_are_text_and_long_ones_are_cut_openly(tmp_path):
    texts = ["#N/A", "{=1+1}", "<r><t>&</r>", "あ" * 32_767, "a" + "𠮷" * 20_000, "a\x01b"]
    rows = [PAGE, *({"text": text} for text in texts)]
    written = write_table(str(tmp_path / "a.xlsx"), Format("xlsx"), page_columns(), rows)
    first, *others = sheet(tmp_path / "a.xlsx")
    assert [first[name] for name in ("id", "title", "text")] == ["007", PAGE["title"], PAGE["text"]]
    assert (first["score"], first["provisional"], first["depth"]) == (0.75, False, None)
    assert [row["text"] for row in others] == [*texts[:4], "a" + "𠮷" * 16_382 + "…", "ab"]
    assert written.remarks == {spreadsheets.CUT: 1}


def test_too_many_rows_for_a_sheet(corpus, tmp_path, monkeypatch, caplog):
    caplog.set_level(logging.INFO, "shiwake")
    monkeypatch.setattr(exporting, "MOST_ROWS", 3)
    with pytest.raises(ShiwakeError, match="at most"):
        Corpus(corpus.name).export(tmp_path / "a.xlsx", include_all=True)
    monkeypatch.setattr(spreadsheets, "MOST_ROWS", 3)
    with pytest.raises(ShiwakeError, match="at most"):
        Corpus(corpus.name).export(tmp_path / "a.xlsx")
    assert "will fail if" in caplog.text and not list(tmp_path.iterdir())


@settings(derandomize=True, max_examples=15)
@given(st.lists(st.lists(st.lists(st.text('a >;"\\', max_size=3), min_size=1, max_size=2), max_size=2), min_size=30))
def test_different_labels_never_look_the_same(choices):
    seen = {}
    for labels in [*choices, [["a", "a"]], [["a > a"]], [["a"], ["a"]], [["a; a"]], [['"a; a"']]]:
        assert seen.setdefault(*cells_of({"labels": labels}, {"labels": PATHS}), labels) == labels


@pytest.mark.parametrize("form", ["parquet", "xlsx", "csv.zst"])
def test_the_same_store_gives_the_same_bytes(corpus, tmp_path, form):
    for name in "ab":
        Corpus(corpus.name).export(tmp_path / name, dataset=True, format=form)
    assert (tmp_path / "a/manifest.json").read_bytes() == (tmp_path / "b/manifest.json").read_bytes()
    assert all(path.name.endswith(f"-00000.{form}") for path in (tmp_path / "a/data").iterdir())


def test_rows_by_site_in_parquet(corpus, tmp_path):
    from pyarrow.parquet import read_table

    for name in ("a.parquet", "a.jsonl"):
        Corpus(corpus.name).export(tmp_path / name, by_site=True)
    rows = [json.loads(line) for line in (tmp_path / "a.jsonl").read_text().splitlines()]
    assert rows and read_table(tmp_path / "a.parquet").to_pylist() == rows
