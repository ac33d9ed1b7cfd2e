"""Opening a list of sites, and telling its format by its content."""

import codecs
import io
import re
import tempfile
from collections.abc import Iterator
from functools import partial
from typing import IO

from classifiers.errors import ShiwakeError
from pipelines.formats.readers.detection import open_detected
from pipelines.formats.readers.xlsx import is_workbook
from pipelines.formats.site_lists.plain import is_robots, read_robots, read_text
from pipelines.formats.site_lists.records import Heading, Record, SheetChoices, Sitemap
from pipelines.formats.site_lists.workbooks import read_workbook
from pipelines.formats.site_lists.xml_lists import read_xml
from pipelines.net.rules_paths import ROBOTS
from pipelines.net.urls import split
from pipelines.text.decoding import encoding_of_file

_MOST_BYTES, _HEAD = 2**30, 2**18
_XML = re.compile(r"<(?:[?!]|[\w:-]+[\s>])")
_HTML = re.compile(r"(?:<\?.*?>\s*|<!--.*?-->\s*)*+<(?:!doctype\s+html|html|head|body|title|meta|p|div)\b", re.I | re.S)


def read_list(path: str, name: str, choices: SheetChoices, url: str | None = None) -> Iterator[Record]:
    """`name` is for messages, and `url` is where the file was fetched from."""
    with tempfile.TemporaryFile() as file:
        _unpack(path, name, file)
        file.seek(0)
        if is_workbook(file.read(4), name):
            yield from read_workbook(file, name, choices)
            return
        encoding = _encoding(file)
        file.seek(0)
        with io.TextIOWrapper(file, encoding, errors="replace", newline="") as text:
            head = text.read(_HEAD)
            text.seek(0)
            yield from _read(text, head.lstrip(), name, choices, url)


def _read(text: IO[str], head: str, name: str, choices: SheetChoices, url: str | None) -> Iterator[Record]:
    if "\0" in head[:1024]:
        raise ShiwakeError(f"{name} holds NUL bytes, so it is not text; save it as UTF-8")
    if head.startswith(("%PDF", "{", '["', "[{")):
        raise ShiwakeError(f"{name} is not a list of addresses, a CSV or xlsx file, a sitemap or a feed")
    if _HTML.match(head):
        if not url or split(url).path != "/":
            raise ShiwakeError(f"{name} is a web page, not a list; `shiwake crawl directory` reads pages of links")
        return iter([Heading("sitemap"), Sitemap(split(url).origin + ROBOTS)])
    if _XML.match(head):
        return read_xml(text, name, url)
    if is_robots(head) or (url and split(url).path == ROBOTS):
        return read_robots(text, name, url)
    return read_text(text, head, name, choices)


def _unpack(path: str, name: str, copy: IO[bytes]) -> None:
    """A copy can be read twice, and does not change meanwhile."""
    with open_detected(path, "list") as (_, file):
        while chunk := file.read(2**20):
            copy.write(chunk)
            if copy.tell() > _MOST_BYTES:
                raise ShiwakeError(f"{name} is larger than {_MOST_BYTES // 2**30} GiB; split it")


def _encoding(file: IO[bytes]) -> str:
    """The last line may be the first to show it."""
    file.seek(0)
    try:
        for _ in codecs.iterdecode(iter(partial(file.read, 2**20), b""), "utf-8"):
            pass
    except UnicodeDecodeError:
        file.seek(0)
        lines, sample = iter(partial(file.readline, _HEAD), b""), bytearray()
        for line in lines:
            sample += line if len(sample) < 1024 or not line.isascii() else b""
            if len(sample) > _HEAD:
                break
        return encoding_of_file(bytes(sample))
    return "utf-8-sig"
