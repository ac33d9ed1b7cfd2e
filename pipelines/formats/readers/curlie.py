"""Listings from Curlie's dump: sites in `*-c.tsv` and categories in `*-s.tsv`, without headers or quoting."""

import sqlite3
import tarfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import IO

from classifiers.errors import ShiwakeError
from pipelines.formats.incoming import Problem
from pipelines.formats.readers.listed import Listed, listed, topic_path

ATTRIBUTION = (
    "With content from Curlie.org - the largest human-edited directory of the web. Contribute by submitting a website"
    " or becoming an editor. Licensed under CC BY 3.0: https://curlie.org/docs/en/license.html"
)
_SHAPES = {
    "-c.tsv": "URL, title, description and category id",
    "-s.tsv": "category id, path, site count, description and two geographic columns",
}
_MOST_LINE_BYTES = 2**20
_TRIAL_ROWS = 20


def read_curlie(file: IO[bytes], name: str) -> Iterator[Listed]:
    # Sites may come before their categories, so both wait in a temporary database on disk.
    with closing(sqlite3.connect("")) as waiting:
        waiting.execute("create table sites (place, url, title, description, category)")
        waiting.execute("create table categories (id primary key, path) without rowid")
        try:
            yield from _gather(file, name, waiting)
            for place, url, title, description, category, path in waiting.execute(
                "select sites.*, path from sites left join categories on id = category order by sites.rowid"
            ):
                if path is None:
                    yield Problem(f"{name}: {place}", f"category {category} is in no *-s.tsv file")
                else:
                    yield listed(f"{name}: {place}", url, topic_path(path), title, description)
        except tarfile.TarError as error:
            raise ShiwakeError(f"cannot read {name} as a tar archive: {error}") from None
        except sqlite3.Error as error:
            raise ShiwakeError(f"cannot sort {name} in a temporary file: {error}; set TMPDIR") from None


def _gather(file: IO[bytes], name: str, waiting: sqlite3.Connection) -> Iterator[Problem]:
    missing = set(_SHAPES)
    for member, content in _members(file, name):
        missing.discard(kind := member[-6:])
        for number, cells in _rows(content, f"{name}: {member}", kind):
            if isinstance(cells, Problem):
                yield cells
            elif kind == "-c.tsv":
                waiting.execute("insert into sites values (?, ?, ?, ?, ?)", (f"{member}, line {number}", *cells))
            else:
                waiting.execute("insert or replace into categories values (?, ?)", cells[:2])
    if missing:
        raise ShiwakeError(f"{name} is not Curlie's dump: it holds no *{' or *'.join(sorted(missing))} file")


def _members(file: IO[bytes], name: str) -> Iterator[tuple[str, IO[bytes]]]:
    def is_wanted(path: Path) -> bool:
        # macOS adds a hidden twin of each file.
        return path.name[-6:] in _SHAPES and not path.name.startswith(".")

    if (folder := Path(name).expanduser()).is_dir():
        for path in sorted(filter(is_wanted, folder.rglob("*.tsv"))):
            with path.open("rb") as opened:
                yield str(path.relative_to(folder)), opened
        return
    with tarfile.open(fileobj=file, mode="r|*") as archive:
        for member in archive:
            if member.isfile() and is_wanted(Path(member.name)) and (content := archive.extractfile(member)):
                yield member.name, content


def _rows(content: IO[bytes], name: str, kind: str) -> Iterator[tuple[int, list[str] | Problem]]:
    """A file whose first rows all have another shape is one problem, not a million."""
    misfits: list[tuple[int, Problem]] = []
    any_fits = False
    for number, line in enumerate(iter(lambda: content.readline(_MOST_LINE_BYTES), b""), 1):
        cells = [cell.strip("\ufeff \r\n") for cell in line.decode(errors="replace").split("\t")]
        if not any(cells):
            continue
        if fits := _fits(cells, kind):
            any_fits = True
        else:
            found = f"found {len(cells)} columns, starting {cells[0][:40]!r}"
            misfits.append((number, Problem(f"{name}, line {number}", f"expected {_SHAPES[kind]}; {found}")))
        if any_fits:
            yield from misfits
            misfits.clear()
        if fits:
            yield number, cells
        elif len(misfits) == _TRIAL_ROWS:
            break
    if misfits:
        yield 0, Problem(name, f"does not fit Curlie's layout and was left out: {misfits[0][1].message}")


def _fits(cells: list[str], kind: str) -> bool:
    if kind == "-c.tsv":
        return len(cells) == 4 and ":" in cells[0] and " " not in cells[0].partition(":")[0] and cells[3].isdecimal()
    return len(cells) >= 3 and cells[0].isdecimal() and not cells[1].isdecimal() and cells[2].isdecimal()
