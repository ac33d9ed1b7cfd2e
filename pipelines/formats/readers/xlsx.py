"""Opening an xlsx workbook. openpyxl reads its XML through defusedxml."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, time
from typing import IO, Any

from classifiers.errors import ShiwakeError

_MOST_UNPACKED_BYTES = 512 * 2**20


def is_workbook(head: bytes, name: str) -> bool:
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        raise ShiwakeError(f"{name} is an old or encrypted workbook; save it as xlsx without a password, or as CSV")
    return head.startswith(b"PK\x03\x04")


@contextmanager
def open_workbook(file: IO[bytes], name: str) -> Iterator[Any]:
    """Sheets are read as they are used, so any fault inside the block counts as the file's."""
    import openpyxl

    warnings.filterwarnings("ignore", module="openpyxl")  # They are about styles and extensions.
    try:
        if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > _MOST_UNPACKED_BYTES:
            raise ShiwakeError(f"{name} unpacks to over {_MOST_UNPACKED_BYTES // 2**20} MiB; save the sheet as CSV")
        with closing(openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)) as book:
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # Some programs state them wrongly.
            yield book
    except ShiwakeError:
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged file.
        raise ShiwakeError(f"{name} is not a sound xlsx workbook ({str(error)[:100]}); save it as CSV") from error


def visible_sheets(book: Any) -> list[Any]:
    return [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]


def cell_text(value: object) -> str:
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return "" if value is None else str(value).strip()
