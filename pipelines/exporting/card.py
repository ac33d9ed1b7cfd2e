"""The data card: the manifest, for a person to read."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

from pipelines.corpus.selection import FEWEST_WORDS, LEAST_LANGUAGE_CONFIDENCE, MOST_LINK_SHARE, MOST_REPETITION
from pipelines.exporting.card_header import card_header
from pipelines.masking.text import PLACEHOLDERS

Manifest = dict[str, Any]
_MOST_CATEGORIES = 500
_MARKUP = re.compile(r"[\\`*_{}\[\]<>()#+!|~&$@:]|^-|(?<=www)\.|(?<=\d)\.(?= |$)", re.I)
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
_SOURCES = {
    "reviewed": "A person gave the label",
    "listed": "The directory's editors filed this very page, or an imported file gave the label",
    "inherited": "The page is inside a listed site; nobody judged the page itself",
    "none": "No label",
}
_REASONS = {
    "empty": "No visible text",
    "duplicate": "The same title and text as a page that stands for it",
    "near-duplicate": "Nearly the same text as a page that stands for it",
    "marked as junk": "A reviewer marked it",
    "in another category": "Not labelled in or below `--category`",
    "predicted elsewhere": "Not predicted in or below `--predicted`",
    "scored too low": "No prediction reaches `--min-score`",
    "from another label source": "Not from `--source`",
    "in another language": "Not in `--language`",
    "in another split": "Not in `--split`",
    "not openly licensed": "`--license`: the page names no open licence",
    "too short": f"`--quality`: under {FEWEST_WORDS} words",
    "repetitive": f"`--quality`: over {MOST_REPETITION:.0%} of the text repeats earlier text",
    "mostly links": f"`--quality`: over {MOST_LINK_SHARE:.0%} of the text is in links",
    "of uncertain language": f"`--quality`: under {LEAST_LANGUAGE_CONFIDENCE:.0%} of its excerpts are in its language",
}
_JUNK = "Judged by rule to be a placeholder, not the site's own content"
_OUTCOMES = {
    "stored": "Kept as a page",
    "read": "A directory's category page",
    "queued": "Not fetched yet",
    "waiting": "Not fetched yet; its listing's budget is still to be settled",
    "redirected": "Leads to another URL",
    "skipped": "Not followed, by the crawl's rules or limits",
    "disallowed": "Forbidden by robots.txt",
    "opted out": "Its owner refuses mining or indexing",
    "blocked": "On the block list",
    "out of bounds": "At an address that the crawl may not reach",
    "unsuitable": "Of a type or size that is not kept",
    "dropped": "Dropped by a pipeline",
    "failed": "Could not be fetched",
    "error": "Could not be processed",
}


def data_card(manifest: Manifest) -> str:
    parts = (_overview, _labels, _tree, _personal_data, _attribution, _left_out)
    return "\n\n".join([card_header(manifest), *(block for part in parts for block in part(manifest) if block)]) + "\n"


def as_text(value: object) -> str:
    """One line that Markdown only shows, whoever wrote it."""
    return _MARKUP.sub(r"\\\g<0>", _UNPRINTABLE.sub(" ", str(value)).strip())


def _overview(manifest: Manifest) -> list[str]:
    first, last = (as_text(time[:10]) for time in manifest["fetched_between"])
    ratio = ":".join(f"{share:g}" for share in manifest["split_ratio"].values())
    return [
        "# Web pages labelled by category",
        f"{manifest['pages']:,} pages, fetched from {first} to {last} and exported by shiwake {manifest['shiwake']}."
        " `manifest.json` has each shard's SHA-256, the settings and the model's version.",
        f"`text` is the main text{' as Markdown' * manifest['markdown']}, without menus, notices and adverts."
        if manifest["main_text"]
        else "`text` is all visible text, menus included.",
        "The crawl ran with pipelines of its own, which may have edited the text." * manifest["edited_by_pipelines"],
        _table("Split", manifest["splits"]),
        f"A hash of the site chooses the split, at {ratio} of sites, so no site spans two.",
        "`unassigned` holds duplicates of pages in another split than their own site's. Do not train or test on it."
        * ("unassigned" in manifest["splits"]),
        _table("Language", manifest["languages"]),
        "These fields are null where a page does not say. `license` is the page's own claim."
        * bool(manifest["fields"]),
        _table("Field", manifest["fields"]),
        "`quality` has signals of the main text to filter by: `characters`, `words` (estimated for Japanese),"
        " `repetition`, `link_share` and `language_confidence`. The last three go from 0 to 1.",
    ]


def _labels(manifest: Manifest) -> list[str]:
    sources = {**manifest["label_sources"], "none": manifest["pages"] - sum(manifest["label_sources"].values())}
    model = manifest["model"]
    return [
        "## Label sources",
        _table("Source", sources, _SOURCES),
        f"`predicted` is model-labelled, and never part of `labels`. The model is {as_text(model['id'])}"
        f" ({as_text(model['classifier'])}), trained on {model['examples']:,} pages without regard to these splits, so"
        " do not use its predictions as features."
        + " The corpus has changed since it labelled the pages."
        * manifest["predictions_stale"]
        if model
        else "No model was trained, so there are no model-labelled predictions.",
    ]


def _tree(manifest: Manifest) -> list[str]:
    categories = manifest["categories"]
    levels = Counter(len(each["path"]) for each in categories)
    deepest = 1
    while deepest in levels and sum(levels[level + 1] for level in range(deepest + 1)) <= _MOST_CATEGORIES:
        deepest += 1
    shown = [each for each in categories if len(each["path"]) <= deepest][:_MOST_CATEGORIES]
    return [
        "## Category tree",
        f"{len(categories):,} categories, each with the pages labelled in or below it."
        + f" The top {len(shown):,} are here, and all are in the manifest." * (len(shown) < len(categories)),
        "\n".join(f"{'  ' * (len(row['path']) - 1)}- {as_text(row['path'][-1])} ({row['pages']:,})" for row in shown),
    ]


def _personal_data(manifest: Manifest) -> list[str]:
    masked = manifest["masked"]
    return [
        "## Personal data",
        "E-mail addresses, phone numbers and public IP addresses were found by pattern and replaced, so a few may"
        " remain. Names and postal addresses were not masked."
        if manifest["mask"]
        else "Nothing was masked, so the text may hold e-mail addresses, phone numbers and IP addresses.",
        _table("Kind", masked, {kind: f"Now `{text}`" for kind, text in PLACEHOLDERS.items()}, "Values"),
    ]


def _attribution(manifest: Manifest) -> list[str]:
    lines = [
        f"- {as_text(each['name'])} ({as_text(each['kind'])}). "
        + (as_text(each["attribution"]) or "Its licence is not recorded; check its terms.")
        for each in manifest["directories"]
    ]
    return [
        "## Attribution",
        "The categories and listings are the work of the editors of:" if lines else "No directory is recorded.",
        "\n".join(lines),
        "The text of each page belongs to its authors. A directory's licence does not cover it.",
    ]


def _left_out(manifest: Manifest) -> list[str]:
    given = {name: value for name, value in manifest["filters"].items() if value is not False and value not in ((), [])}
    filters = {name: value for name, value in given.items() if value is not None}
    left_out, flagged = manifest["left_out"], manifest["flagged"]
    reasons = dict.fromkeys([*left_out, *flagged], _JUNK) | _REASONS
    return [
        "## What was left out",
        f"Filters: {as_text(json.dumps(filters, ensure_ascii=False)) if filters else 'none'}.",
        "A page counts once, under the first filter that it fails." * bool(left_out),
        _table("Reason", left_out, reasons) or "No stored page was left out.",
        "These are left out by default, and included here with the reason in `left_out`:" * bool(flagged),
        _table("Reason", flagged, reasons),
        "What became of every URL that the store knows:",
        _table("Outcome", manifest["url_outcomes"], _OUTCOMES, "URLs"),
    ]


def _table(of: str, counts: Mapping[str, int], meanings: Mapping[str, str] | None = None, unit: str = "Pages") -> str:
    rows = [
        f"| {as_text(name)} | {count:,} |" + (f" {meanings.get(name, '')} |" if meanings else "")
        for name, count in counts.items()
    ]
    head = f"| {of} | {unit} | Meaning |\n|---|---:|---|" if meanings else f"| {of} | {unit} |\n|---|---:|"
    return "\n".join([head, *rows]) if rows else ""
