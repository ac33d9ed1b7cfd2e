"""An evaluation as plain tables for the terminal."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from classifiers.evaluation import Evaluation
from crawler.cli.terminal import printable
from crawler.reporting import counted
from pipelines.formats.report import tables
from pipelines.formats.report.tables import Table

_MOST_CATEGORIES = 40
_MOST_CONFUSIONS = 10
_MOST_LANGUAGES = 3


def evaluation_lines(results: Sequence[Evaluation]) -> Iterator[str]:
    first = results[0]
    pages, sites = counted(first.overall.pages, "page"), counted(first.sites, "site")
    yield f"{pages} of {sites}, in {first.folds} folds by site. Shares are in percent; ± is a 95% margin."
    yield from _section("Overall", tables.overall(results))
    yield from _section("Precision / recall / F1, with paths cut at each depth", tables.depths(results))
    yield from _section("Commonest languages", tables.languages(results, _MOST_LANGUAGES))
    depth = _depth_that_fits(first)
    cut = f", to depth {depth} (--json and --html have all)" if depth < len(first.depths) else ""
    yield from _section(f"By category: {first.name}{cut}", tables.categories(first, depth))
    yield from _section(f"Commonest confusions: {first.name}", tables.confusions(first, _MOST_CONFUSIONS))


def aligned(table: Table) -> Iterator[str]:
    """Padded by cells of the terminal, of which a Japanese character takes two."""
    rows = [[printable(cell) for cell in row] for row in (table.heads, *table.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        cells = (cell + gaps[at] if at < table.names else gaps[at] + cell for at, cell in enumerate(row))
        yield "  ".join(cells).rstrip()


def _section(title: str, table: Table) -> Iterator[str]:
    if table.rows:
        yield from ("", title, *aligned(table))


def _depth_that_fits(result: Evaluation) -> int:
    depths = sorted(len(category.path) for category in result.categories)
    return depths[-1] if len(depths) <= _MOST_CATEGORIES else max(1, depths[_MOST_CATEGORIES] - 1)
