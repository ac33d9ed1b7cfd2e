"""Made-up directories, one TOML file each, with what a reader would take from them.

`frame` wraps every page at its `{}`. `filed` maps a category path to its listings' hosts or URLs, and
`described` gives some listings' title and description.
"""

import tomllib
from pathlib import Path

import pytest

from tests.directory.walking import walk

LAYOUTS = sorted((Path(__file__).parent / "layouts").glob("*.toml"))


def as_url(host_or_url):
    return host_or_url if "://" in host_or_url else f"http://{host_or_url}.example/"


@pytest.mark.parametrize("file", LAYOUTS, ids=lambda file: file.stem)
def test_a_layout_is_read_with_no_profile(file):
    layout = tomllib.loads(file.read_text(encoding="utf-8"))
    pages = {url: layout.get("frame", "{}").replace("{}", body) for url, body in layout["pages"].items()}
    found = walk(pages, layout["start"])

    filed = [(path, as_url(site)) for path, sites in layout["filed"].items() for site in sites.split()]
    assert sorted(found.filed) == sorted(filed)
    assert found.missing == []
    assert found.start_names == {layout["name"]}
    for site, text in layout.get("described", {}).items():
        assert found.listings[as_url(site)] == tuple(text)
