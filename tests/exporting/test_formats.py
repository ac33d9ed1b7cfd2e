import zlib
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st
from warcio.archiveiterator import ArchiveIterator

from classifiers.errors import ShiwakeError
from pipelines.corpus.selection import Selection
from pipelines.db.notes import EDITED_BY_PIPELINES
from pipelines.db.tables import RawResponse
from pipelines.exporting.export import Export
from pipelines.exporting.files import write_file
from pipelines.formats.fasttext import fasttext_line
from pipelines.formats.kinds import Format, file_format
from pipelines.formats.warc_output import write_warc
from pipelines.options import Options
from tests.support.exports import export_records

TEXT = st.text(st.characters(codec="utf-8") | st.sampled_from(" /%_\n\0\u3000"), min_size=1)
JAPANESE = [f"第{n}章では、茶の湯の歴史と道具の扱い方について、古い記録をもとに詳しく説明します。" for n in range(8)]
ENGLISH = [f"Chapter {n} tells, from old records, how tea was brewed and how the pots were kept." for n in range(8)]


@given(st.lists(TEXT, min_size=1), st.lists(TEXT | st.sampled_from(["__label__x", " _label__x", "a __label__x"])))
def test_a_fasttext_label_reads_back_and_no_term_passes_for_one(path, terms):
    label, *words = fasttext_line([path], terms).decode().replace("\0", " ").split()
    assert [unquote(name) for name in label.removeprefix("__label__").split("/")] == path
    assert not any(word.startswith("__label__") for word in words)


def test_fasttext_cuts_japanese_into_words(corpus, tmp_path):
    export = Export(corpus, Options(workers=1), Selection())
    count = write_file(export, str(tmp_path / "out"), Format("fasttext")).rows
    lines = [line.split() for line in (tmp_path / "out").read_text().splitlines()]
    assert len(lines) == count and export.left_out["unlabelled"] == 1
    assert any(line[0] == "__label__Science/火山" and "溶岩" in line for line in lines)


@pytest.mark.parametrize("name", ["a.warc", "a.WARC.gz"])
def test_warc_holds_the_chosen_pages_and_can_be_read_from_any_record(corpus, tmp_path, name):
    selection = Selection(languages=["ja"])
    write_file(Export(corpus, Options(), selection), str(tmp_path / name), file_format(name))
    with (tmp_path / name).open("rb") as file:
        records = ArchiveIterator(file, check_digests="raise")
        offsets = [records.get_record_offset() for record in records if record.rec_type == "response"]
        found = []
        for offset in offsets:
            file.seek(offset)
            found.append(next(ArchiveIterator(file)).rec_headers["WARC-Target-URI"])
    assert found and found == [row["url"] for row in export_records(corpus, selection)]


def test_warc_headers_describe_the_decoded_body(tmp_path):
    headers = (("Content-Encoding", "gzip"), ("content-length", "1"), ("X-Note", "é; a\r\nb"))
    response = RawResponse("k", 200, headers, zlib.compress(b"\x82\xa0"), zlib.compress(b"<p>shown"))
    write_warc(str(tmp_path / "a.warc"), [("http://a.test/", "2026-01-31T09:00:00Z", response)])
    with (tmp_path / "a.warc").open("rb") as file:
        records = ArchiveIterator(file, check_digests="raise")
        _, (first, body), (second, shown) = [(record, record.content_stream().read()) for record in records]
    assert first.http_headers.headers == [("X-Note", "%C3%A9; a b"), ("Content-Length", "2")]
    assert (body, shown, first.rec_headers["WARC-Date"]) == (b"\x82\xa0", b"<p>shown", "2026-01-31T09:00:00Z")
    assert second.rec_headers["WARC-Refers-To"] == first.rec_headers["WARC-Record-ID"]


def test_no_warc_where_pipelines_may_have_removed_something(own_corpus, tmp_path):
    own_corpus.write([EDITED_BY_PIPELINES.row(True)])
    with pytest.raises(ShiwakeError, match="your own pipelines"):
        write_file(Export(own_corpus, Options(), Selection()), str(tmp_path / "a.warc"), Format("warc"))
    assert not (tmp_path / "a.warc").exists()
