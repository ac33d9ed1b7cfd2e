"""The file of URL rules, a line for each."""

import re

from classifiers.documents import CategoryPath
from classifiers.errors import ShiwakeError
from classifiers.policy import UrlRule
from pipelines.category_paths import parse_path
from pipelines.formats.incoming import text_lines
from pipelines.net.urls import resolve, split

_RULE = re.compile(r'"?\*?\.?([^\s,;"/]+?)(/\*|/)?"?(?:\s*(?:->|→|[,;=])\s*|\s+)(.+)')
_HEADINGS = ("domain", "host", "url", "pattern", "ドメイン", "category", "path", "カテゴリ")


def read_url_rules(name: str) -> tuple[UrlRule, ...]:
    rules = []
    for where, line in text_lines(name):
        match = _RULE.fullmatch(line)
        if match and match[1].lower() in _HEADINGS:
            continue
        if not match or not (url := resolve(f"http://{match[1]}/")) or not (category := _path(match[3])):
            raise ShiwakeError(f"{where}: write a domain and a category, such as `ac.jp Education`")
        rules.append(UrlRule(split(url).host, category, None if match[2] == "/*" else 1))
    return tuple(rules)


def _path(cell: str) -> CategoryPath:
    cell = cell.rstrip(" \t,;")
    return parse_path(cell[1:-1].replace('""', '"') if cell.startswith('"') and cell.endswith('"') else cell)
