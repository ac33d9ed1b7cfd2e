import argparse

from crawler.cli.command import ShiwakeCommand
from crawler.reporting import counted, say


class Command(ShiwakeCommand):
    summary = (
        "Write the stored pages as JSON Lines, a data set folder, fastText's format or WARC, or a row for each site"
    )
    arguments = "FILE [--all] [--by-site] [options]"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add = parser.add_argument
        add("file", metavar="FILE", help="- for standard output; .gz and .xz are compressed")
        add("--format", help="jsonl, fasttext, warc; by default warc for .warc and .warc.gz, otherwise jsonl")
        add(
            "--by-site",
            action="store_true",
            help="a row for each site, as csv, tsv, xlsx or jsonl by the ending of FILE",
        )
        add("--dataset", action="store_true", help="make FILE a folder of shards, with a manifest and a data card")
        add("--shard-size", type=int, metavar="N", help="pages in each shard of a data set (50,000)")
        add("--main-text", action=argparse.BooleanOptionalAction, help="main text (the default), or all visible text")
        add("--all", action="store_true", help="add the pages that are left out by default: empty, junk and duplicates")
        add("--category", action="append", default=[], metavar="PATH", help="only pages labelled in or below PATH")
        add("--predicted", action="append", default=[], metavar="PATH", help="only pages predicted in or below PATH")
        add("--source", action="append", default=[], help="only this label source: reviewed, listed, inherited, none")
        add("--language", action="append", default=[], metavar="CODE", help="only this language, such as ja or en")
        add("--min-score", type=float, metavar="SCORE", help="only pages with a prediction of at least SCORE, 0 to 1")
        add("--split", action="append", default=[], metavar="NAME", help="only this split: train, validation, test")
        add("--split-ratio", default="80,10,10", metavar="A,B,C", help="the splits' shares of sites (80,10,10)")
        add("--vectors", action="store_true", help="include each page's terms, counts and weights")

    def execute(self, opts: argparse.Namespace) -> None:
        from crawler.api import Corpus

        result = Corpus(settings=self.settings).export(
            opts.file,
            format=opts.format,
            by_site=opts.by_site,
            dataset=opts.dataset,
            shard_size=opts.shard_size,
            category=opts.category,
            predicted=opts.predicted,
            source=opts.source,
            language=opts.language,
            min_score=opts.min_score,
            split=opts.split,
            split_ratio=opts.split_ratio,
            include_all=opts.all,
            main_text=opts.main_text,
            vectors=opts.vectors,
        )
        if opts.by_site:
            outcomes = ", ".join(f"{rows:,} {outcome}" for outcome, rows in result.outcomes.items())
            say(f"Exported {counted(result.exported, 'row')}" + (f": {outcomes}." if outcomes else "."))
            return
        left_out = ", ".join(f"{pages:,} {reason}" for reason, pages in result.left_out.items())
        say(f"Exported {counted(result.exported, 'page')}." + (f" Left out {left_out}." if left_out else ""))
