"""Links and names in the manual resolve, and the reference is complete."""

import pkgutil
import re

import pytest

import crawler.commands
from pipelines.options import Options, setting_name
from tests.docs.manual import PAGES, name_of, prose_of
from tests.support.shiwake import ROOT

REFERENCE = ROOT / "docs/reference"
SETTINGS = set(map(setting_name, Options.__struct_fields__))


def links_of(page):
    """The file and anchor of each link inside the project."""
    targets = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in targets]


def anchors_of(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.+)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def first_column(text, pattern):
    return set(re.findall(rf"^\| `({pattern})", text, re.MULTILINE))


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=name_of)
def test_links_and_anchors_resolve(page):
    links = links_of(page)
    assert not [
        (path, anchor) for path, anchor in links if not path.exists() or (anchor and anchor not in anchors_of(path))
    ]


def test_the_readme_links_to_every_page():
    readme, *others = PAGES
    assert set(others) <= {path for path, _ in links_of(readme)}


def test_pages_that_the_source_names_exist():
    sources = [path for package in ("crawler", "pipelines", "classifiers") for path in (ROOT / package).rglob("*.py")]
    named = {name for path in sources for name in re.findall(r"docs/[\w/-]+\.md", path.read_text(encoding="utf-8"))}
    assert named <= set(map(name_of, PAGES))


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_the_settings_modules_and_files_that_a_page_names_exist(page):
    prose = prose_of(page)
    assert set(re.findall(r"SHIWAKE_\w+", prose)) <= SETTINGS
    for name in re.findall(r"`((?:crawler|pipelines|classifiers)\.[\w.]+)", prose):
        pkgutil.resolve_name(name)
    for name in re.findall(r"\b(?:crawler|pipelines|classifiers|benchmarks|tests)/[\w/]+\.py", prose):
        assert (ROOT / name).exists(), name


def test_every_setting_is_in_the_reference():
    assert first_column(prose_of(REFERENCE / "settings.md"), r"SHIWAKE_\w+") == SETTINGS


def test_every_command_is_in_the_reference():
    commands = {module.name for module in pkgutil.iter_modules(crawler.commands.__path__)}
    table = prose_of(REFERENCE / "commands.md").partition("\n## ")[0]
    assert first_column(table, r"\w+") == commands
