"""A whole table at once, through the product's writers."""

import tempfile
from collections import Counter
from pathlib import Path

from pipelines.formats.spreadsheets import csv_writer, xlsx_writer


def write_csv(file, heading, rows):
    with csv_writer(file, Counter()) as write:
        for row in (heading, *rows):
            write(row)


def write_xlsx(file, heading, rows):
    with tempfile.TemporaryDirectory() as scratch, xlsx_writer(file, Counter(), "sites", Path(scratch)) as write:
        for row in (heading, *rows):
            write(row)
