"""An import, with progress, its problems and a word on the result."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from classifiers.errors import ShiwakeError
from crawler.terminal import counted, live, say
from pipelines.formats.incoming import IncomingPage, Problem, open_input
from pipelines.formats.page_lines import read_page_lines
from pipelines.importing import PageImport
from pipelines.options import Options
from pipelines.stores.contract import Store

_PROBLEMS_SHOWN = 100


def check_files(names: Sequence[str]) -> None:
    for name in names:
        if not Path(name).expanduser().is_fifo():
            with open_input(name):
                pass


def import_files(store: Store, options: Options, names: Sequence[str]) -> None:
    problems = 0

    def report(problem: Problem | ShiwakeError) -> None:
        nonlocal problems
        if (problems := problems + 1) <= _PROBLEMS_SHOWN:
            say(str(problem))

    def pages() -> Iterator[IncomingPage]:
        for name in names:
            try:
                with open_input(name) as file:
                    for record in read_page_lines(file, name):
                        if isinstance(record, Problem):
                            report(record)
                        else:
                            yield record
            except ShiwakeError as error:
                report(error)

    job = PageImport(store, options, report)
    counts = job.counts
    with live(lambda: f"Importing: {_total(counts):,} pages"):
        job.run(pages())
    details = ", ".join(
        f"{counts[kind]:,} {kind}" for kind in ("new", "changed", "unchanged", "labelled") if counts[kind]
    )
    left_out = "".join(f" Left out {counts[kind]:,} {kind}." for kind in ("opted out", "blocked") if counts[kind])
    say(f"Imported {counted(_total(counts), 'page')}" + (f": {details}." if details else ".") + left_out)
    if problems:
        shown = f"the first {_PROBLEMS_SHOWN} are" if problems > _PROBLEMS_SHOWN else "as"
        raise ShiwakeError(f"{counted(problems, 'problem')}, {shown} named above; everything else was kept")


def _total(counts: Counter[str]) -> int:
    return counts["new"] + counts["changed"] + counts["unchanged"]
