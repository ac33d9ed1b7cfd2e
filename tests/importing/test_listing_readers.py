import csv
import gzip
import io
import tarfile

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from classifiers.errors import ShiwakeError
from crawler.importing.formats import LISTING_FORMATS
from pipelines.formats.incoming import IncomingListing, Skipped
from pipelines.formats.readers.detection import open_detected
from pipelines.formats.readers.sheets import read_sheet

TEA = IncomingListing("http://a.test/", ("食べ物", "お茶"), "Tea & co", "緑茶の店です")
SITES = "http://a.test/\tTea & co\t緑茶の店です\t7\n"
CATEGORIES = "7\t食べ物/お茶\t1\t\t\t\n"
RDF = """<?xml version="1.0"?><!DOCTYPE RDF [<!ENTITY e SYSTEM "secret.txt">]><RDF><Topic r:id="Top/Other"></Topic>
<ExternalPage about="http://a.test/"><d:Title>Tea &amp; co</d:Title><d:Description>緑茶の店です</d:Description>
<topic>Top/食べ物/お茶</topic></ExternalPage></RDF>"""
BOOKMARKS = """<!DOCTYPE NETSCAPE-Bookmark-file-1><DL><p><DT><H3 PERSONAL_TOOLBAR_FOLDER="true">Bar</H3><DL><p>
<DT><H3>Empty</H3><DL><p></DL><p><DT><H3>食べ物</H3><DD>Of the folder<DL><p><DT><H3>お茶</H3><DL><p>
<DT><A HREF="http://a.test/">Tea &amp; co</A><DD>緑茶の店です\n</DL></DL></DL></DL>"""


def tar(*members):
    with tarfile.open(fileobj=(out := io.BytesIO()), mode="w:gz") as archive:
        for name, text in members:
            (member := tarfile.TarInfo(name)).size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return out.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(data):
        (path := tmp_path / "nameless").write_bytes(data.encode() if isinstance(data, str) else data)
        with open_detected(str(path), None) as (kind, file):
            return list(LISTING_FORMATS[kind].read(file, "f"))

    return read


SPELLINGS = [
    tar(("d/a-c.tsv", SITES), ("d/LICENSE", "x"), ("d/a-s.tsv", CATEGORIES)),
    tar(("a-s.tsv", CATEGORIES), ("._a-c.tsv", "\0"), ("a-c.tsv", SITES)),
    RDF,
    gzip.compress(RDF.encode()),
    BOOKMARKS,
    "url,category,title,description\r\nhttp://a.test/,食べ物/お茶,Tea & co,緑茶の店です\r\n".encode("utf-8-sig"),
    "リンク集;;;\n\n説明;カテゴリ;サイト名;ＵＲＬ\n;;;\n緑茶の店です;食べ物 > お茶;Tea & co;a.test\n".encode("cp932"),
    "小分類\t大分類\tURL\tタイトル\t概要\nお茶\t食べ物\ta.test\tTea & co\t緑茶の店です\n".encode("utf-16"),
    "Level 1,Level 2,Level 3,Website,Name,Notes\n食べ物,お茶,,a.test,Tea & co,緑茶の店です",
    "My links\n1,食べ物/お茶,http://a.test/,Tea & co,緑茶の店です\n",
]


@pytest.mark.parametrize("data", SPELLINGS, ids=range(len(SPELLINGS)))
def test_spellings_of_one_listing(read, data):
    assert read(data) == [TEA]


@pytest.mark.parametrize(
    "outlines",
    [
        '<outline xmlUrl="feed://a.test/rss"/>',
        '<outline xmlUrl="feed:http://a.test/?feed=rss2"/>',
        '<outline htmlUrl="/" xmlUrl="http://a.test/feed"/>',
        '<outline isComment="true"><outline url="http://b.test/"/></outline><outline url="http://a.test/"/>',
    ],
)
def test_opml_as_readers_export_it(read, outlines):
    found = read(f'<!-- <by> me --><opml><outline text="Q&copy">{outlines}</outline></opml>')
    assert [(each.url, each.path) for each in found] == [("http://a.test/", ("Q&copy",))]


def test_markdown_as_generators_keep_it(tmp_path):
    (path := tmp_path / "links.md").write_text(
        "{% include top.html %}\n## :tea: Tea {#tea}\n- www.a.test.com :star: Green\n"
        "## 本\n- http://b.test/（古書）\n- [C](http://c.test/a:b:、c)\n"
    )
    with open_detected(str(path), None) as (kind, file):
        found = [(each.url, *each.path, each.description) for each in LISTING_FORMATS[kind].read(file, "f")]
    assert found == [
        ("http://www.a.test.com/", "Tea", "Green"),
        ("http://b.test/", "本", "（古書）"),
        ("http://c.test/a:b:%E3%80%81c", "本", ""),
    ]


def test_an_unpacked_dump(tmp_path):
    (tmp_path / "a-c.tsv").write_text(SITES)
    (tmp_path / "a-s.tsv").write_text(CATEGORIES)
    with open_detected(str(tmp_path), None) as (kind, file):
        assert list(LISTING_FORMATS[kind].read(file, str(tmp_path))) == [TEA]


def test_dmoz_survives_bad_bytes_and_expands_no_entity(read):
    (listing,) = read(RDF.encode().replace(b"Tea &amp; co", b"T\xff &#1;& &e;"))
    assert (listing.title, listing.path) == ("T\ufffd & &e;", TEA.path)


def test_bookmarklets_are_not_problems(read):
    assert read(BOOKMARKS.replace("http://a.test/", "javascript:void(0)")) == [Skipped("non-web link")]


BAD_ROWS = [
    (tar(("a-c.tsv", "http://b.test/\t7\n" + SITES), ("a-s.tsv", CATEGORIES)), "a-c.tsv, line 1: expected URL"),
    (tar(("a-c.tsv", SITES + SITES.replace("7", "8")), ("a-s.tsv", CATEGORIES)), "line 2: category 8"),
    (tar(("b-c.tsv", "1\t2\n" * 99), ("a-c.tsv", SITES), ("a-s.tsv", CATEGORIES)), "b-c.tsv: does not fit"),
    (RDF.removesuffix("</RDF>"), "cut short"),
    (SPELLINGS[5] + b"b.test,\n", "line 3: no category"),
    (SPELLINGS[5] + b"htp://b.test/,A\n", "line 3: 'htp://b.test/' is not"),
    (SPELLINGS[5] + b'b.test,"A\nc.test,B\n', "line 3: a quotation mark"),
    (SPELLINGS[8] + "\n,B,,b.test", "line 3: a level"),
]


@pytest.mark.parametrize(("data", "message"), BAD_ROWS, ids=range(len(BAD_ROWS)))
def test_a_bad_row_is_named_and_the_rest_kept(read, data, message):
    (records := read(data)).remove(TEA)
    assert len(records) == 1 and message in str(records[0])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ('<RDF><Topic r:id="Top/Arts"></Topic></RDF>', "structure file"),
        (tar(("a-c.tsv", SITES)), r"no \*-s.tsv"),
        ("a.test,Food,Tea\n", "which columns"),
        (b"PK\x03\x04", "save the sheet as CSV"),
        ("just words", "--format"),
    ],
    ids=range(5),
)
def test_files_that_do_not_fit(read, data, message):
    with pytest.raises(ShiwakeError, match=message):
        read(data)


@seed(1)
@given(
    st.lists(st.lists(st.text('ab茶,;"', min_size=1), min_size=1, max_size=3).map(tuple), min_size=1),
    st.sampled_from(",;\t"),
    st.sampled_from(["/", " > "]),
    st.sampled_from(["utf-8-sig", "utf-16"]),
    st.sampled_from([1, -1]),
)
def test_what_a_spreadsheet_writes_is_read_back(paths, delimiter, joint, encoding, direction):
    rows = [["URL", "Category"], *([f"s{n}.test", joint.join(path)] for n, path in enumerate(paths))]
    csv.writer(out := io.StringIO(), delimiter=delimiter).writerows(row[::direction] for row in rows)
    found = list(read_sheet(io.BytesIO(out.getvalue().encode(encoding)), "f"))
    assert found == [IncomingListing(f"http://s{n}.test/", path) for n, path in enumerate(paths)]
