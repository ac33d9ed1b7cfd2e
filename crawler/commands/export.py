import argparse

from classifiers.errors import ShiwakeError
from crawler.command import ShiwakeCommand
from crawler.terminal import counted, say

_SOURCES = ("reviewed", "listed", "inherited", "none")


class Command(ShiwakeCommand):
    summary = "Write the stored pages as JSON Lines"
    arguments = "FILE [--all] [options]"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add = parser.add_argument
        add("file", metavar="FILE", help="- for standard output; .gz and .xz are compressed")
        add("--all", action="store_true", help="add the pages that are left out by default: empty ones and duplicates")
        add("--category", action="append", default=[], metavar="PATH", help="only pages labelled in or below PATH")
        add("--predicted", action="append", default=[], metavar="PATH", help="only pages predicted in or below PATH")
        add("--source", action="append", default=[], help=f"only this label source: {', '.join(_SOURCES)}")
        add("--language", action="append", default=[], metavar="CODE", help="only this language, such as ja or en")
        add("--min-score", type=float, metavar="SCORE", help="only pages with a prediction of at least SCORE, 0 to 1")
        add("--vectors", action="store_true", help="include each page's terms, counts and weights")

    def execute(self, opts: argparse.Namespace) -> None:
        from pipelines.corpus import Selection, export_records, find_categories
        from pipelines.formats.jsonl import write_jsonl

        sources, languages = _words(opts.source), _words(opts.language)
        if unknown := set(sources) - set(_SOURCES):
            raise ShiwakeError(f"there is no label source {unknown.pop()!r}; there is {', '.join(_SOURCES)}")
        if bad := [code for code in languages if not (code.isalpha() and len(code) in (2, 3))]:
            raise ShiwakeError(f"--language takes a code such as ja or en, not {bad[0]!r}")
        if opts.min_score is not None and not 0 <= opts.min_score <= 1:
            raise ShiwakeError("--min-score must be from 0 to 1")
        with self.store() as (store, _):
            selection = Selection(
                find_categories(store, opts.category),
                find_categories(store, opts.predicted),
                [None if source == "none" else source for source in sources],
                languages,
                opts.min_score,
                opts.all,
            )
            count = write_jsonl(opts.file, export_records(store, selection, vectors=opts.vectors))
        say(f"Exported {counted(count, 'page')}.")


def _words(values: list[str]) -> list[str]:
    return [word for value in values for word in value.lower().replace(",", " ").split()]
