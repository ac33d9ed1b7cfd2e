import argparse

from crawler.cli.command import ShiwakeCommand
from crawler.reporting import counted, say

_MASKED = {
    "email": ("e-mail address", "e-mail addresses"),
    "phone": ("phone number", "phone numbers"),
    "ip": ("IP address", "IP addresses"),
}


class Command(ShiwakeCommand):
    summary = "Write the stored pages as JSON Lines, Parquet, a spreadsheet or a data set, or a row for each site"
    arguments = "FILE [--all] [--by-site] [--since RUN_OR_TIME] [options]"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add = parser.add_argument
        add("file", metavar="FILE", help="its ending chooses the format, such as .jsonl.gz or .csv; - to print")
        add("--format", help="jsonl, parquet, csv, tsv, xlsx, fasttext, warc; add .gz, .xz or .zst to compress")
        add("--by-site", action="store_true", help="a row for each site instead of each page")
        add("--dataset", action="store_true", help="make FILE a folder of shards, with a manifest and a data card")
        add("--shard-size", type=int, metavar="N", help="pages in each shard of a data set (50,000)")
        add("--main-text", action=argparse.BooleanOptionalAction, help="main text (the default), or all visible text")
        add("--markdown", action="store_true", help="the main text with its headings, lists, tables and code blocks")
        add(
            "--mask",
            action=argparse.BooleanOptionalAction,
            help="replace e-mail addresses, phone numbers and public IP addresses; the default with --dataset",
        )
        add("--since", metavar="RUN_OR_TIME", help="only what has changed after that, and a tombstone for what is gone")
        add("--all", action="store_true", help="add the pages that are left out by default: empty, junk and duplicates")
        add("--category", action="append", default=[], metavar="PATH", help="only pages labelled in or below PATH")
        add("--predicted", action="append", default=[], metavar="PATH", help="only pages predicted in or below PATH")
        add("--source", action="append", default=[], help="only this label source: reviewed, listed, inherited, none")
        add("--language", action="append", default=[], metavar="CODE", help="only this language, such as ja or en")
        add("--min-score", type=float, metavar="SCORE", help="only pages with a prediction of at least SCORE, 0 to 1")
        add("--quality", action="store_true", help="drop short and repetitive pages, link lists and doubtful languages")
        add("--license", action="store_true", help="only pages that name an open licence, such as CC BY")
        add("--split", action="append", default=[], metavar="NAME", help="only this split: train, validation, test")
        add("--split-ratio", default="80,10,10", metavar="A,B,C", help="the splits' shares of sites (80,10,10)")
        add("--vectors", action="store_true", help="include each page's terms, counts and weights")

    def execute(self, opts: argparse.Namespace) -> None:
        from crawler.api import Corpus

        result = Corpus(settings=self.plain_settings()).export(
            opts.file,
            format=opts.format,
            by_site=opts.by_site,
            dataset=opts.dataset,
            shard_size=opts.shard_size,
            since=opts.since,
            category=opts.category,
            predicted=opts.predicted,
            source=opts.source,
            language=opts.language,
            min_score=opts.min_score,
            split=opts.split,
            split_ratio=opts.split_ratio,
            include_all=opts.all,
            quality=opts.quality,
            license=opts.license,
            main_text=opts.main_text,
            markdown=opts.markdown,
            vectors=opts.vectors,
            mask=opts.mask,
        )
        if opts.by_site:
            outcomes = ", ".join(f"{rows:,} {outcome}" for outcome, rows in result.outcomes.items())
            say(f"Exported {counted(result.exported, 'row')}" + (f": {outcomes}." if outcomes else "."))
            return
        left_out = ", ".join(f"{pages:,} {reason}" for reason, pages in result.left_out.items())
        written = counted(result.exported, "page") + f" and {counted(result.deleted, 'tombstone')}" * bool(opts.since)
        say(f"Exported {written}." + (f" Left out {left_out}." if left_out else ""))
        if result.masked:
            say(f"Masked {', '.join(counted(result.masked[kind], *names) for kind, names in _MASKED.items())}.")
        if result.as_of:
            say(f"For later changes, export with --since {result.as_of}")
