import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.freshness.history import event
from crawler.operations.blocking import block_hosts
from pipelines.db.tables import Digest, Event, Page
from pipelines.differences import difference, forget_differences, pieces_of
from pipelines.options import Options
from pipelines.stores.opening import open_store


def version(text, title="Title"):
    return Page("", "", "", title, text, "en", "")


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("Tea. Open on Monday. Bye.", "Tea. Open on Sunday. Bye.", "Open on [-Monday-]{+Sunday+}."),
        ("本堂。拝観料は400円です。", "本堂。拝観料は500円です。", "拝観料は[-400-]{+500+}円です。"),
        ("One.\nTwo.\nThree.", "Nought.\nOne.\nThree.", "{+Nought.+} | [-Two.-]"),
        ("One. Two.", "Two. One.", "[-One. Two-]{+Two. One+}."),
        ("a\n1\nb\n2\nc\n3\nd\n4\ne", "1\n2\n3\n4", "[-a-] | [-b-] | [-c-] | and 2 more"),
        ("x", "x {+y+}", "x{+ { +y+ }+}"),
    ],
)
def test_a_difference_marks_the_words_that_changed(old, new, expected):
    assert difference(version(old), version(new)) == expected


@given(*[st.lists(st.sampled_from(["a", "寺。", ". ", "\n", "[-", "-]", "+}", "long " * 60])).map("".join)] * 2)
def test_a_difference_is_one_short_line_that_reads_back(old, new):
    line = difference(version(old, "Old"), version(new, "New"))
    assert len(line) < 1200 and "\n" not in line
    pieces = list(pieces_of(line))
    assert pieces[:4] == [("same", "Title: "), ("removed", "Old"), ("same", ""), ("added", "New")]
    assert not any("[-" in text or "+}" in text for _, text in pieces)


def test_only_the_differences_of_pages_that_are_gone_are_forgotten(location):
    gone = Event("1 edited", 1, "", "edited", "page", "http://gone.test/", "{+secret+}", False)
    removed = Event("2 removed", 2, "", "removed", "page", "http://gone.test/", "it opted out", False)
    with open_store(location, create=True) as store:
        store.write([gone, removed])
        forget_differences(store)
        assert [row.detail for row in store.find(Event, {}, ("key",))] == ["", "it opted out"]


def test_blocking_a_host_erases_its_differences_from_the_file(tmp_path):
    keys = ["http://blocked.test/", "http://stays.test/"]
    with open_store(str(tmp_path / "shiwake.db"), create=True) as store:
        store.write(event(1, "edited", key, f"{{+words of {key}+}}") for key in keys)
        store.write(Digest(key, "", "") for key in keys)
        block_hosts(store, Options(), ["blocked.test"])
    left = b"".join(file.read_bytes() for file in tmp_path.iterdir())
    assert [f"words of {key}".encode() in left for key in keys] == [False, True]
