"""Counts what masking finds in a corpus, estimates its recall, and prints a sample to judge its precision by.

    python benchmarks/masking.py CORPUS [--folds 3 4] [--sample 50] [--misses] [--peer US]

CORPUS is JSON Lines with `html` or `text`. Recall is against what a page marks itself: the target of a `mailto:` or
`tel:` link where the text shows it, and seven or more digits after a word such as Tel. Masking reads those words too,
so that figure is also given with the word taken away. --peer runs the phonenumbers library's own matcher as well.
"""

import argparse
import json
import random
import re
import statistics
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from html import unescape
from urllib.parse import unquote

import phonenumbers

from pipelines.formats.incoming import open_input
from pipelines.masking.text import Found, find
from pipelines.text.extract import extract_html

LINK = re.compile(r"""href=["']?(mailto|tel):([^"'?>]+)""", re.I)
LABELLED = re.compile(
    r"(?:\b(?:tel|telephone|phone|fax)\b|電話(?:番号)?)[.: ]{0,4}([+(]{0,2}\d(?:[-.() ]{0,2}\d){6,11})", re.I
)
Finder = Callable[[str], list[Found]]


def marked(html: str, text: str) -> Iterator[tuple[str, int, int]]:
    """What the page itself marks as an address or a number, and where the text shows it."""
    for scheme, target in sorted(
        {(scheme.lower(), unquote(unescape(to)).strip()) for scheme, to in LINK.findall(html)}
    ):
        digits = re.sub(r"\D", "", target)
        if scheme == "mailto" and re.fullmatch(r"\S+@\S+\.\w+", target):
            shown = re.search(re.escape(target), text, re.I)
        else:
            shown = re.search(r"[-.() ]{0,3}".join(digits[-9:]), text) if scheme == "tel" and len(digits) > 6 else None
        if shown:
            yield f"{scheme}: links", *shown.span()
    for match in LABELLED.finditer(text):
        yield "after Tel", *match.span(1)


def in_context(text: str, start: int, end: int) -> str:
    return f"{text[max(start - 35, 0) : start]}«{text[start:end]}»{text[end : end + 20]}".replace("\n", "⏎")


def report(pages: list[tuple[str, str]], finder: Finder, sample: int, show_misses: bool) -> None:
    seconds, holding = [], Counter[str]()
    matches, recall = defaultdict[str, list[str]](list), defaultdict[str, list[bool]](list)
    finder("a@example.com +81 3 1234 5678")
    for html, text in pages:
        began = time.process_time()
        found = finder(text)
        seconds.append(time.process_time() - began)
        holding.update({each.kind for each in found})
        for start, end, kind in found:
            matches[kind].append(in_context(text, start, end))
        for signal, start, end in marked(html, text):
            recall[signal].append(hit := any(each.start <= start + 2 and start + 7 <= each.end for each in found))
            if signal == "after Tel":
                recall["the same, without the word"].append(bool(finder(text[start:end])))
            if show_misses and not hit:
                print(f"missed, {signal}: {in_context(text, start, end)}")
    length = statistics.median(len(text) for _, text in pages)
    print(f"{len(pages)} pages, median {length:.0f} characters")
    print(f"ms a page: median {statistics.median(seconds) * 1000:.3f}, mean {statistics.mean(seconds) * 1000:.3f}")
    for signal, hits in sorted(recall.items()):
        print(f"recall, {signal}: {sum(hits)} of {len(hits)}")
    for kind, lines in sorted(matches.items()):
        distinct = list(dict.fromkeys(lines))
        print(f"{kind}: {len(lines)} on {holding[kind]} pages, {len(distinct)} distinct in context")
        for line in random.Random(0).sample(distinct, min(sample, len(distinct))):
            print(f"  {line}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("--folds", type=int, nargs="+")
    parser.add_argument("--sample", type=int, default=0, help="matches of each kind to print")
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--peer", metavar="REGION")
    given = parser.parse_args()
    pages = []
    with open_input(given.corpus) as lines:
        for row in map(json.loads, lines):
            if given.folds is None or row["fold"] in given.folds:
                html = row.get("html", "")
                pages.append((html, extract_html(html, row["url"], {}).text if html else row["text"]))
    report(pages, find, given.sample, given.misses)
    if given.peer:
        print(f"\nphonenumbers.PhoneNumberMatcher, region {given.peer}")

        def peer(text: str) -> list[Found]:
            return [Found(each.start, each.end, "phone") for each in phonenumbers.PhoneNumberMatcher(text, given.peer)]

        report(pages, peer, given.sample, False)


if __name__ == "__main__":
    main()
