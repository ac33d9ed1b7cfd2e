"""Endless sites and endless directories end."""

import re


def test_calendars_and_repeating_paths_on_a_site(web, shiwake):
    calendar = web.site("calendar", {"*": lambda hit: f'<iframe src="/?day={len(hit.path)}{hit.path[6:]}1"></iframe>'})
    nested = web.site("nested", {"*": '<iframe src="again/"></iframe>'})
    shiwake.crawl(web.directory({"A": [calendar.url(), nested.url()]}), SHIWAKE_PAGES_PER_LISTING=12)
    assert (len(calendar.pages), len(nested.pages)) == (12, 4)


def test_an_endless_directory(web, shiwake):
    listed = web.site("listed", {"*": "<p>A listed site."})

    def paged(fresh):
        def answer(hit):
            number = int((re.findall(r"page=(\d+)", hit.path) or [1])[0])
            url = listed.url(f"/{number if fresh else 0}")
            return f'<ul><li><a href="{url}">A site</a> - Good.</ul><a rel="next" href="?page={number + 1}">Next</a>'

        return answer

    def branches(hit):
        level = hit.path.count("/")
        return "<ul>" + "".join(f'<li><a href="{name}{level}/">{name} {level}</a>' for name in ("Left", "Right"))

    kinds = {
        "Same": paged(False),
        "Fresh": paged(True),
        "Nested": lambda hit: f'<ul><li><a href="Tea/">Tea</a></ul><ul><li><a href="{listed.url()}">Site</a> - Good.',
        "Branches": branches,
    }
    directory = web.directory({name: [] for name in kinds})
    for name in kinds:
        del directory[f"/{name}/"]
    directory["*"] = lambda hit: kinds[hit.path.split("/")[1]](hit)
    said = shiwake.crawl(directory, SHIWAKE_MAX_CATEGORY_PAGES=10, SHIWAKE_MAX_BARREN_PAGES=10).stderr
    asked = {name: sum(path.startswith(f"/{name}/") for path in directory.paths) for name in kinds}
    assert (asked["Same"], asked["Fresh"]) == (4, 10) and 1 < asked["Nested"] <= 4 and 7 <= asked["Branches"] < 64
    assert "looks endless" in said
    shiwake.crawl(SHIWAKE_MAX_CATEGORY_PAGES=15)
    assert sum(path.startswith("/Fresh/") for path in directory.paths) == 15
