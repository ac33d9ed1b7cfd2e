import hashlib
import random

import pytest

from crawler.reports.accounting import story_of
from pipelines import learning
from pipelines.analysis import Analyser
from pipelines.corpus.documents import documents_of, example_keys, examples_of
from pipelines.corpus.offline_analysis import rows_of
from pipelines.corpus.selection import Selection
from pipelines.db.notes import corpus_changed
from pipelines.db.page_rows import deletions, text_digest
from pipelines.db.tables import Digest, Listing, Outcome, Page, Prediction, Review, UrlRecord
from pipelines.duplicates import Originals
from pipelines.formats.incoming import IncomingPage
from pipelines.junk import matching
from pipelines.junk.sketches import sketch_of
from pipelines.learning import label_pages, train_model
from pipelines.net.sites import site_of
from pipelines.options import Options
from pipelines.stores.opening import open_store
from tests.support.exports import export_records

A, B, C = (f"http://{name}.example/" for name in "abc")
PARKED = "This domain is for sale."
KANA = "あいうえおかきくけこさしすせそ山川花鳥風月"


def prose(seed, words=300, letters="abcdefghijklmnop"):
    chance, space = random.Random(seed), " " if letters.isascii() else ""
    return space.join("".join(chance.choices(letters, k=5)) for _ in range(words))


def add(store, url, text, path=None, title="Title"):
    body = f"<title>{title}</title><p>{text}".encode()
    (rows,) = rows_of(Options(), [IncomingPage("", url, (("Content-Type", "text/html; charset=utf-8"),), body)])
    listings = [Listing(url, url, (path,), "", "", url, url, site_of(url), "")] if path else []
    store.write([*corpus_changed(), *rows, *listings, UrlRecord(url, url, "", "import", outcome=Outcome.STORED)])


def left_out(store):
    return Originals(store).sort_out(store.find(Page, {}))[0]


@pytest.fixture
def store(tmp_path):
    with open_store(str(tmp_path / "shiwake.db"), create=True) as store:
        yield store


def test_stored_sketches_stay_comparable():
    sketch = sketch_of("".join(f"Line {number}: 川沿いの道。" for number in range(50)))
    assert hashlib.sha256(sketch).hexdigest()[:16] == "ea6bce3c01704a6c"


@pytest.mark.parametrize("letters", ["abcdefghijklmnop", KANA])
def test_a_copy_with_a_new_footer_is_a_near_duplicate(store, letters):
    text = prose(1, letters=letters)
    add(store, A, f"{text}<p>Mirrored with thanks")
    add(store, B, text, "Arts")
    add(store, f"{B}print", f"{text}<p>Visitor 1234")
    add(store, C, prose(2, letters=letters))
    assert left_out(store) == {A: "near-duplicate", f"{B}print": "near-duplicate"}
    assert Originals(store).original_sites([A, B, C]) == {A: "b.example"}
    assert story_of(store, A).duplicate_of == B


def test_pages_that_share_a_large_template_are_not_duplicates(store):
    for number in range(20):
        add(store, f"{A}{number}", f"{prose('menu', 1500)}<p>{prose(number, 15)}")
    assert left_out(store) == {}


@pytest.mark.parametrize("shared", ["", prose("delivery", 80)])
@pytest.mark.parametrize("lines", [("Green kettle", "Red kettle", "Blue kettle"), ("300円", "400円", "500円")])
def test_products_that_differ_in_one_line_are_each_kept(store, shared, lines):
    menu = "".join(f'<li><a href="/{word}">{word}</a>' for word in prose("menu", 200).split())
    for number, line in enumerate(lines):
        add(store, f"{A}{number}", f"<ul>{menu}</ul><h1>Kettles</h1><p>{line}<p>{shared}", f"Shelf {number}")
    assert [record["labels"] for record in export_records(store, Selection())] == [[[f"Shelf {n}"]] for n in range(3)]


def test_one_article_in_two_templates_is_a_duplicate(store):
    for url in (A, B):
        add(store, url, f"<nav>{prose(url, 60)}</nav><main>{prose(1)}</main><footer>{prose(url, 30)}</footer>")
    assert left_out(store) == {B: "duplicate"}


def test_the_table_follows_labels_and_deletions(location):
    with open_store(location, create=True) as store:
        add(store, A, prose(1))
        add(store, B, prose(1))
        assert left_out(store) == {B: "duplicate"}
        add(store, B, prose(1), "Arts")
        assert left_out(store) == {A: "duplicate"}
        store.write([*corpus_changed(), *deletions([B])])
        assert left_out(store) == {}


def test_each_copy_is_compared_a_few_times_and_only_after_a_change(store, monkeypatch):
    compared, nearly_same, text = [], matching.nearly_same, prose(1)
    monkeypatch.setattr(matching, "nearly_same", lambda *pages: compared.append(1) or nearly_same(*pages))
    rows = []
    for number in range(2000):
        key, own = f"{A}{number}", f"{text}\nVisitor {number % 200}"
        rows += [Page(key, key, "a", "", own, "en", ""), Digest(key, text_digest("", own), "a", "", sketch_of(own))]
    store.write([*corpus_changed(), *rows])
    assert len(left_out(store)) == len(left_out(store)) == 1999
    assert len(compared) == 199


def test_a_reviewed_page_is_never_junk(store):
    add(store, A, PARKED, "Arts")
    add(store, B, PARKED, "Arts")
    assert left_out(store) == {A: "parked", B: "parked"}
    assert example_keys(store) == []
    store.write([*corpus_changed(), Review(B, (("Trade",),))])
    assert [record["url"] for record in export_records(store, Selection())] == [B]


def test_workers_that_help_give_the_same_predictions(store, monkeypatch):
    for number in range(8):
        add(store, f"http://site{number}.test/", prose(number), ("Arts", "Trade", None, None)[number % 4])
    train_model(store, Options())
    sum(label_pages(store, Options()))
    alone = {row.key: [guess.path for guess in row.predicted] for row in store.find(Prediction, {})}
    store.write([Prediction(key, (), "", True) for key in alone])
    monkeypatch.setattr(learning, "_WORTH_WORKERS", 0)
    monkeypatch.setattr(learning, "_BATCH", 1)
    assert sum(label_pages(store, Options(workers=2))) == store.count(Prediction, {"provisional": False}) == 8
    assert {row.key: [guess.path for guess in row.predicted] for row in store.find(Prediction, {})} == alone


def test_junk_and_copies_are_predicted_but_teach_nothing(store):
    add(store, A, f'{prose(1)} <a href="gone">a</a> <a href="more">b</a> <a href="more2">c</a>', "Arts")
    add(store, f"{A}twin", f"{prose(1)} a b c", "Music")
    add(store, f"{A}gone", "404 Not Found")
    add(store, f"{A}more", prose(2))
    add(store, f"{A}more2", prose(2))
    add(store, B, prose(1), "Sports")
    add(store, C, PARKED, "Trade")
    examples = dict(examples_of(store, Analyser(Options())))
    assert {key: each.paths for key, each in examples.items() if each.paths} == {A: (("Arts",), ("Music",))}
    assert examples[A].document.site == examples[B].document.site != examples[C].document.site
    assert len(documents_of(store, [store.one(Page, A)])[0].linked) == 1
    assert train_model(store, Options()).categories == 2
    assert sum(label_pages(store, Options())) == store.count(Prediction, {"provisional": False}) == 7
