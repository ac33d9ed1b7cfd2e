import pickle
import re
from pathlib import Path

import pytest

from classifiers.errors import ShiwakeError
from crawler.directory.profiles import Profile, parse_profile, profile_source
from tests.directory.walking import walk

GUIDE = (Path(__file__).parents[2] / "docs/how-to/directories.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"```toml.*?\n(.*?)```", GUIDE, re.DOTALL)


def test_every_example_in_the_guide_parses():
    assert len({parse_profile(example) for example in EXAMPLES}) == 4


def test_the_guides_news_profile_lists_a_sites_own_pages():
    story = '<article class="story"><h2><a href="/2031/{0}">{0}</a></h2><p class="summary">On {0}.</p></article>'
    menu = '<nav class="sections"><a href="/world/">World</a><a href="/sport/">Sport</a></nav>'
    pages = {
        "/": menu,
        "/world/": menu + story.format("treaty") + '<a class="older" href="/world/?before=9">Earlier</a>',
        "/world/?before=9": menu + story.format("summit"),
        "/sport/": f'{menu}{story.format("final")}<div class="most-read">{story.format("treaty")}</div>',
    }
    found = walk(pages, "http://news.test/", parse_profile(next(each for each in EXAMPLES if "story" in each)))
    assert sorted(found.filed) == [
        ("Sport", "http://news.test/2031/final"),
        ("World", "http://news.test/2031/summit"),
        ("World", "http://news.test/2031/treaty"),
    ]
    assert found.listings["http://news.test/2031/final"] == ("final", "On final.")


@pytest.mark.parametrize("selector", ["aside a", "aside p", "aside a::attr(href)", "//aside//a", "//aside//@href"])
def test_a_part_overrides_its_guess_and_leaves_the_others(selector):
    pages = {
        "/": '<li><a href="/a/">Ants</a>',
        "/a/": '<li><a href="http://x.example/">X</a></li><aside><p><a href="http://y.example/">Y</a></aside>',
    }
    assert walk(pages, "http://dir.test/", Profile(listings=selector)).filed == [("Ants", "http://y.example/")]


def test_the_guides_card_profile_nests_headings_and_follows_details_pages():
    card = """<div class="card" onclick="location.href='/app/{0}'"><b class="card-title">{0}</b> Good.</div>"""
    pages = {
        "/": f"""<p class="group-title">Work</p><section><h3>Notes</h3>{card.format("jot")}</section>
        <section><h3>Maps</h3>{card.format("jot")}</section><p class="group-title">Play</p>{card.format("tag")}""",
        "/app/jot": '<a href="http://rival.example/">Website</a><a class="visit" href="http://jot.example/">Go</a>',
        "/app/tag": '<a class="visit" href="/go?url=http://tag.example/">Go</a>',
    }
    found = walk(pages, "http://dir.test/", parse_profile(next(each for each in EXAMPLES if "visit" in each)))
    assert sorted(found.filed) == [
        ("Play", "http://tag.example/"),
        ("Work/Maps", "http://jot.example/"),
        ("Work/Notes", "http://jot.example/"),
    ]
    assert found.listings["http://jot.example/"] == ("jot", "Good.")


@pytest.mark.parametrize(
    ("profile", "paths"),
    [
        ("", ["A", "A/B", "C"]),
        ('listings = "li"', ["A", "A/B", "C"]),
        ('headings = ""', ["", "", ""]),
        ('headings = "h2"', ["A", "A", "C"]),
        ('headings = "h2, h3"\nlistings = "li"', ["A", "A/B", "C"]),
        ('listings = "li"\ncategory = "i"', ["p", "q", "r", ""]),
    ],
)
def test_a_profile_chooses_the_categories_inside_a_page(profile, paths):
    html = """<h2>A</h2><ul><li><a href="http://a.example/">a</a> <i>p</i></ul>
    <h3>B</h3><ul><li><a href="http://b.example/">b</a> <i>q</i> <i>r</i></ul>
    <h2>C</h2><ul><li><a href="http://c.example/">c</a></ul>"""
    assert [path for path, _ in walk({"/": html}, "http://dir.test/", parse_profile(profile)).filed] == paths


@pytest.mark.parametrize("headings", [None, "h2", "h2::text", "section::attr(id)", "//section/@id"])
def test_a_heading_may_be_a_picture_or_an_attribute(headings):
    html = """<h1>Links</h1><section id="A"><h2>A</h2><li><a href="http://a.example/">a</a></section>
    <section id="B"><h2><img alt="B"></h2><li><a href="http://b.example/">b</a></section>"""
    found = walk({"/": html}, "http://dir.test/", Profile(headings=headings and (headings,)))
    assert [path for path, _ in found.filed] == ["A", "B"]


DETAILS = {f"/s/{name}": f'<h1>{name}</h1><a class="go" href="http://{name}.example/">Website</a>' for name in "xy"}


@pytest.mark.parametrize("profile", [Profile(), Profile(details=".go"), Profile(listings="li", details=".go")])
def test_a_details_page_under_two_headings_is_filed_under_both(profile):
    html = '<h1>Apps</h1><h2>A</h2><ul><li><a href="/s/x">x</a><li><a href="/s/y">y</a></ul>'
    found = walk({"/": html + '<h2>B</h2><ul><li><a href="/s/x">x</a></ul>', **DETAILS}, "http://dir.test/", profile)
    assert sorted(found.filed) == [("A", "http://x.example/"), ("A", "http://y.example/"), ("B", "http://x.example/")]


def test_a_category_that_shows_the_link_of_a_details_page_stays_a_category():
    pages = {
        "/": '<li><a href="/a/">A</a><li><a href="/b/">B</a>',
        "/a/": '<div class="card"><a href="/s/x">x</a></div><a class="go" href="http://advert.example/">Advert</a>',
    }
    found = walk(pages | DETAILS, "http://dir.test/", Profile(listings=".card", details=".go"))
    assert found.filed == [("A", "http://x.example/")]


def test_an_empty_selector_turns_a_part_off_and_a_name_can_be_selected():
    pages = {"/": '<h1>Site</h1><b>Insects</b><li><a href="/a/">Ants</a>'}
    found = walk(pages, "http://dir.test/", Profile(subcategories="", name="b"))
    assert (found.missing, found.start_names) == ([], {"Insects"})


@pytest.mark.parametrize("name", ["curlie", "DMOZ"])
def test_the_shipped_profile_stays_below_the_start(name):
    item = '<div class="cat-item"><a href="{}"><div>{}<div>4</div></div></a></div>'
    children = item.format("Cats/", "Cats") + item.format("../Vets/", "Vets")
    pages = {
        "/en/Pets/": f'<div id="subcategories-div">{children}</div>',
        "/en/Pets/Cats/": '<div class="site-item"><a href="/flag">!</a><div class="title-and-desc">'
        '<a href="http://purr.example/"><div class="site-title">Purr</div></a>'
        '<div class="site-descr">Care.</div>',
    }
    profile = pickle.loads(pickle.dumps(parse_profile(profile_source(name))))
    found = walk(pages, "http://dir.test/en/Pets/", profile)
    assert (found.filed, found.missing) == ([("Cats", "http://purr.example/")], [])
    assert found.listings == {"http://purr.example/": ("Purr", "Care.")}


def test_a_file_saved_on_windows(tmp_path):
    (tmp_path / "p.toml").write_bytes('\ufefflistings = "li.店"\r\nrender = true\r\n'.encode())
    assert parse_profile(profile_source(str(tmp_path / "p.toml"))) == Profile(listings="li.店", render=True)


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (None, "curlie"),
        ("# 店".encode("cp932"), "UTF-8"),
        (b"listings = li", "not valid TOML"),
        (b'listing = "li"', "did you mean 'listings'"),
        (b'zzz = "li"', "subcategories"),
        (b'listings = "li["', "selector"),
        (b'listings = "//li["', "selector"),
        (b"[listings]", "in quotes"),
        (b'title = "b"', "'listings' is needed"),
        (b'render = "yes"', "true or false"),
    ],
)
def test_a_bad_profile_gives_one_line(tmp_path, content, says):
    file = tmp_path / "p.toml"
    if content:
        file.write_bytes(content)
    with pytest.raises(ShiwakeError, match=says) as error:
        parse_profile(profile_source(str(file)), str(file))
    assert "p.toml" in str(error.value)
    assert "\n" not in str(error.value)
