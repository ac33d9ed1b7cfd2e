import csv
import gzip
import io
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifiers.errors import ShiwakeError
from pipelines.formats.incoming import Problem
from pipelines.formats.site_lists.reading import read_list
from pipelines.formats.site_lists.records import Entry, Heading, SheetChoices, Sitemap
from pipelines.net.bare_domains import next_guess
from tests.support.sheets import write_csv, write_xlsx

SHEET = "取引先一覧\n\n会社名,ホームページ,業種\n髙島商店,なし,小売\n①茶舗,ｗｗｗ．ｔｅａ．ｊｐ,食品/茶\n\nAmazon.com,http://a.jp/,\n"
BOMB = '<!DOCTYPE urlset [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><urlset><url><loc>&b;</loc></url></urlset>'


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("lists") / "list"

    def read(content, kind=Entry, url=None, **choices):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return [each for each in read_list(str(path), "list", SheetChoices(**choices), url) if isinstance(each, kind)]

    return read


def workbook(**sheets):
    book = openpyxl.Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_a_plain_list_keeps_its_order_duplicates_and_bad_lines(read):
    found = read("# ours\noops\na.jp\n\nhttp://b.jp/x,y\na.jp\nｈｔｔｐ：／／ｃ．ｊｐ\nme@d.jp\n日本語。jp  # new\n")
    assert [each.url for each in found] == [
        "", "https://a.jp/", "http://b.jp/x,y", "https://a.jp/", "http://c.jp/", "", "https://xn--wgv71a119e.jp/",
    ]  # fmt: skip
    assert [each.is_bare for each in found[1:3]] == [True, False]
    assert found[0].fault == "'oops' is not a web address" and found[4].input == "ｈｔｔｐ：／／ｃ．ｊｐ"
    assert [each.input for each in read("URL\na.jp")] == ["a.jp"]


@pytest.mark.parametrize(
    "content",
    [
        *(SHEET.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "cp932", "utf-16")),
        gzip.compress(SHEET.replace(",", "\t").replace("\n", "\r\n").encode(), mtime=0),
        workbook(notes=[["no addresses"]], sites=csv.reader(SHEET.splitlines())),
    ],
    ids=["utf-8", "bom", "cp932", "utf-16", "tsv.gz", "xlsx"],
)
def test_a_japanese_spreadsheet(read, content):
    assert read(content, Heading)[0].columns == ("会社名", "業種")
    assert [(each.url, each.path, each.cells) for each in read(content)] == [
        ("", (), ("髙島商店", "小売")),
        ("https://www.tea.jp/", ("食品", "茶"), ("①茶舗", "食品/茶")),
        ("http://a.jp/", (), ("Amazon.com",)),
    ]


def test_columns_can_be_named(read):
    table = "old,new,kind,sort\nhttp://a.jp,b.jp,Food,Tea\n"
    assert [(each.url, each.path) for each in read(table)] == [("http://a.jp/", ())]
    for url, category in (("new", "kind,sort"), ("2", "C,D")):
        (found,) = read(table, url_column=url, category_column=category)
        assert (found.url, found.path) == ("https://b.jp/", ("Food", "Tea"))
    assert not any(each.path for each in read(SHEET, category_column=""))
    with pytest.raises(ShiwakeError, match=r"no column 'home'.*old, new"):
        read(table, url_column="home")


@pytest.mark.parametrize(
    ("table", "inputs"),
    [
        ("name,twitter,website|A,https://x.jp/a,a.jp|B,https://x.jp/b,|C,https://x.jp/c,c.jp", "a.jp,,c.jp"),
        ("A,https://x.jp/a,a.jp|B,https://x.jp/b,|C,https://www.x.jp/c,c.jp", "a.jp,,c.jp"),
        ("link,Company website|https://x.jp/a,a.jp|https://x.jp/b,|https://x.jp/c,c.jp", "a.jp,,c.jp"),
        ("name,logo,url|A,a.png,a.jp|B,b.png,b.jp", "a.jp,b.jp"),
        ("a.png,a.jp|b.png,", "a.jp,"),
        ("login,website|john.smith,a.jp|jane.doe,|bob.li,c.jp", "a.jp,,c.jp"),
        ("login,公式HP|john.smith,なし|bob.li,c.jp", "なし,c.jp"),
        ("referrer,url|b.jp,a.jp/1|c.jp,a.jp/2", "a.jp/1,a.jp/2"),
        ("site,where|Amazon.com,a.jp|Bob,b.jp|Cat,c.jp", "a.jp,b.jp,c.jp"),
        ("url,where|,a.jp|,b.jp", "a.jp,b.jp"),
        ("# of staff,url|1,a.jp|# 2,b.jp|# 3,|# a note, in passing|# One Cafe,c.jp", "a.jp,b.jp,,c.jp"),
        ("# of staff,url|# 1,a.jp", "a.jp"),
        ("# from,http://x.jp|name,url|A,a.jp", "a.jp"),
        ("# url,name|a.jp,A|# b.jp,B", "a.jp"),
        ("# ours, 2024|A,a.jp", "a.jp"),
        ("```csv|A,a.jp|```", "a.jp"),
        ("name,url,category|A,closed,Web|B,a.jp,Web", "closed,a.jp"),
        ("A,none|B,a.jp", "none,a.jp"),
        ("A,,x|B,a.jp,y", ",a.jp"),
        ("A,htp://b.jp|B,a.jp", "htp://b.jp,a.jp"),
        ("A,closed,Tokyo|B,a.jp,Tokyo", "closed,a.jp"),
        ("shop,where|A,none|B,a.jp", "none,a.jp"),
        ('name,url,notes|A,a.jp,"seen|Sitemap: none"|B,b.jp,x', "a.jp,b.jp"),
    ],
    ids=ascii,
)
def test_the_column_and_rows_of_addresses(read, table, inputs):
    assert [each.input for each in read(table.replace("|", "\n"))] == inputs.split(",")


def test_the_note_names_the_heading(read):
    assert read("# of staff,url\n1,a.jp", Heading) == [("csv", ("# of staff",), "addresses from url, no categories")]
    assert "'A, closed' taken as the heading" in read("A,closed\nB,a.jp", Heading)[0].note


@pytest.mark.parametrize("nothing", ["N/A", "#N/A", "n.a.", "-", "ー", "－", "?", "(none)", "Unknown", "なし", "不明"])
def test_a_word_for_nothing_is_no_category(read, nothing):
    assert [each.path for each in read(f"url,category\na.jp,{nothing}\nb.jp,Other")] == [(), ("Other",)]
    assert [each.path for each in read(f"url,大分類,中分類\na.jp,Food,{nothing}")] == [("Food",)]
    assert [each.path for each in read(f"a.jp,{nothing}")] == [()]


@pytest.mark.parametrize("write", [write_csv, write_xlsx])
def test_an_export_gives_back_no_predictions(read, write):
    heading = ["input", "category (2)", "site", "category", "label_source", "final_url"]
    sources = ["listed", "reviewed", "", "predicted", *["Predicted"] * 1000]
    rows = [
        [f"Www.s{n}.jp", "Own", f"s{n}.jp", "Food > Tea", each, f"http://s{n}.jp/"] for n, each in enumerate(sources)
    ]
    write(file := io.BytesIO(), heading, rows)
    note, *found = read(file.getvalue(), (Heading, Entry))
    assert note.note == "addresses from input, categories from category; 1,001 predicted rows left without a category"
    assert [each.path for each in found] == [("Food", "Tea")] * 3 + [()] * 1001
    assert {each.path for each in read(file.getvalue(), category_column="B")} == {("Own",)}


def test_sitemaps_and_feeds(read):
    sitemap = """\n<?xml version="1.0"?><urlset xmlns="s" xmlns:i="i"><url><i:loc>http://a.jp/x.png</i:loc>
        <loc> http://a.jp/?a=1&b=2&amp;c=3 </loc></url><url><loc><![CDATA[http://a.jp/?d&e]]></loc></url><url><lo"""
    assert [each.url for each in read(sitemap)] == ["http://a.jp/?a=1&b=2&c=3", "http://a.jp/?d&e"]
    assert read(sitemap, Problem)
    rss = """<?xml version="1.0" encoding="Shift_JIS"?><rss><channel><link>http://a.jp/</link>
        <item><title>お茶&hellip;</title><link>http://a.jp/1</link></item><item><guid>http://a.jp/2</guid></item>
        </channel></rss>"""
    assert [(each.url, each.cells[0]) for each in read(rss.encode("cp932"))] == [
        ("http://a.jp/1", "お茶…"), ("http://a.jp/2", ""),
    ]  # fmt: skip
    atom = '<feed xmlns="a"><entry><link rel="edit" href="/e"/><link href="1.html"/></entry></feed>'
    assert [each.url for each in read(atom, url="http://a.jp/blog/feed")] == ["http://a.jp/blog/1.html"]
    assert read("User-agent: *\nSitemap: /s.xml", Sitemap, "http://a.jp/robots.txt") == [("http://a.jp/s.xml",)]


def test_refusals(read):
    with (
        zipfile.ZipFile(io.BytesIO(workbook(a=[["a.jp"]]))) as sound,
        zipfile.ZipFile(file := io.BytesIO(), "w") as bad,
    ):
        for name in sound.namelist():
            bad.writestr(name, BOMB if "sheet1" in name else sound.read(name))
    for content, message in [
        (BOMB, "declares XML entities"),
        (file.getvalue(), "not a sound xlsx"),
        (b"\xd0\xcf\x11\xe0", "old or encrypted"),
        ("<!doctype html><p>", "web page"),
        ("<opml></opml>", "no sitemap or feed"),
        ("<urlset>" + "<a>" * 200, "nested"),
        ("just words\n", "no web address"),
    ]:
        with pytest.raises(ShiwakeError, match=message):
            read(content)


def test_the_guesses_at_a_bare_domain():
    tried = ["https://a.jp/x"]
    while url := next_guess(tried[-1]):
        tried.append(url)
    assert tried == ["https://a.jp/x", "http://a.jp/x", "https://www.a.jp/x", "http://www.a.jp/x"]
    assert next_guess("http://127.0.0.1/") is None


@settings(max_examples=40)
@given(st.lists(st.text('=+-@ \t\n",;茶a1', max_size=6), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_other_cells_are_kept_and_none_is_written_as_a_formula(read, names, delimiter):
    rows = [[f"x{name}x", f"s{number}.jp"] for number, name in enumerate(names)]
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows([["name", "home"], *rows])
    assert [[*each.cells, each.input] for each in read(text.getvalue())] == rows
    write_csv(file := io.BytesIO(), names, [])
    (cells,) = csv.reader(io.StringIO(file.getvalue().decode("utf-8-sig"), newline=""))
    assert [cell.removeprefix("'") for cell in cells] == names
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)
    write_xlsx(file := io.BytesIO(), names, [])
    assert all(cell.data_type != "f" for row in openpyxl.load_workbook(file).active for cell in row)


@given(st.sampled_from([b"", b"<urlset><url><loc>", b"url,category\na.jp,", b"PK\3\4", b"\x1f\x8b"]), st.binary())
def test_any_bytes_are_read_or_refused(read, start, rest):
    try:
        read(start + rest)
    except ShiwakeError as error:
        assert "list" in str(error)
