import io
import json
import threading

import pytest
from msgspec.structs import replace

from classifiers.errors import ShiwakeError
from crawler.operations import labelling
from crawler.web.jobs import JobRunner
from pipelines.analysis import Analyser
from pipelines.corpus.documents import examples_of
from pipelines.corpus.selection import Selection
from pipelines.db.notes import LABELS_STALE
from pipelines.db.tables import Digest, Page, Review
from pipelines.formats.page_lines import read_page_lines
from pipelines.importing import PageImport
from pipelines.labels.page_labels import Labels, labels_of
from pipelines.options import Options
from pipelines.remembered import options_for
from pipelines.reviewing.decisions import Decisions
from pipelines.reviewing.progress import awaits_labelling, awaits_training
from pipelines.reviewing.queue import build_queue
from pipelines.reviewing.reviewers import HOLD_SECONDS, Reviewers
from pipelines.stores.opening import open_store
from tests.support.exports import export_records

KEY, COPY = "http://site00.example/", "http://copy.example/"
A, B = ("A",), ("B",)


@pytest.fixture
def store(trained):
    with open_store(trained) as store:
        yield store


def left_out(store):
    return {each["url"]: each["left_out"] for each in export_records(store, Selection(everything=True))}


def test_a_review_of_a_removed_page_does_not_stop_the_queue(store):
    before = build_queue(store).keys
    store.write([Review("http://gone.example/", (A,))])
    assert sorted(build_queue(store).keys) == sorted(before)


def test_a_junk_mark_frees_a_duplicate_teaches_nothing_and_survives_an_import(store, tmp_path):
    store.write([replace(store.one(Page, KEY), key=COPY, url=COPY), replace(store.one(Digest, KEY), key=COPY)])
    assert left_out(store)[COPY] == "duplicate"
    Decisions().review(store, KEY, ())
    assert (left_out(store)[KEY], left_out(store)[COPY]) == ("marked as junk", None)
    assert dict(examples_of(store, Analyser(Options())))[KEY].paths == ()
    assert KEY not in build_queue(store).keys
    lines = "\n".join(map(json.dumps, export_records(store, Selection(everything=True))))
    with open_store(str(tmp_path / "other.db"), create=True) as other:
        PageImport(other, Options(workers=1), print).run(read_page_lines(io.BytesIO(lines.encode()), "all"))
        assert left_out(other) == left_out(store)


def test_undo_restores_earlier_reviews_but_spares_one_made_elsewhere(store):
    decisions = Decisions()
    for paths in ([A], [B], []):
        decisions.review(store, KEY, paths)
    for expected in ((B,), (A,)):
        decisions.undo(store)
        assert store.one(Review, KEY).paths == expected
    store.write([Review(KEY, (A, B))])
    with pytest.raises(ShiwakeError, match="elsewhere"):
        decisions.undo(store)
    assert store.one(Review, KEY).paths == (A, B)


def test_a_job_runs_once_at_a_time_and_keeps_its_error(trained):
    runner, go = JobRunner(trained), threading.Event()

    def work(*_):
        go.wait()
        raise ShiwakeError("no pages")

    job = runner.start(work)
    assert runner.start(work) is job and job.state == "running"
    go.set()
    job.done.wait()
    assert (runner.last_started.state, job.error) == ("failed", "no pages")
    assert runner.start(work) is not job


@pytest.mark.parametrize(
    "form",
    [
        {"action": "label"},
        {"action": "label", "new": "/"},
        {"action": "label", "path": ["Food", "jzaz"]},
        {"action": "junk", "seen": "{"},
        {"action": "other"},
    ],
)
def test_a_malformed_decision_is_refused(client, store, form):
    assert client.post("/review", data={"key": KEY, **form}).status_code == 400
    assert not store.has(Review, {})


def test_crawled_content_is_only_text(client, store):
    store.write([replace(store.one(Page, KEY), title="<i>title", text="<i>text", url="javascript:void(0)")])
    html = client.get("/review", query_string={"url": KEY}).text
    assert "&lt;i&gt;title" in html
    assert "<i>" not in html
    assert 'href="javascript' not in html
    assert client.get("/review?url=nowhere").status_code == 404


def test_refiling_a_listed_page_refiles_its_site_but_a_junk_mark_does_not(store):
    inner = store.one(Page, f"{KEY}more.html")
    for paths, inherited in (([A, B], (A, B)), ([], (("Food", "Baking"),))):
        Decisions().review(store, KEY, paths)
        assert labels_of(store, {inner.key: inner.site})[inner.key] == Labels(inherited, "inherited")


def test_undo_takes_back_the_step_on_screen_and_no_other(client, store):
    other = f"{KEY}more.html"
    for key, action in ((KEY, "label"), (other, "junk"), (KEY, "label")):
        client.post("/review", data={"key": key, "action": action, "new": "A"})
    assert client.post("/review/undo", data={"key": other}).status_code == 409
    assert client.post("/review/undo", data={"key": KEY}).status_code == 303
    assert (store.one(Review, KEY).paths, store.one(Review, other).paths) == ((A,), ())


def test_a_review_made_during_training_still_awaits_training(store, monkeypatch):
    monkeypatch.setattr(labelling, "say", lambda _: Decisions().review(store, KEY, [A]))
    labelling.train_and_label(store, options_for(store, {}))
    assert LABELS_STALE.read(store)
    labelling.train_and_label(store, options_for(store, {}))
    assert not LABELS_STALE.read(store)


def test_a_model_that_has_not_labelled_yet_has_nothing_left_to_learn(store):
    Decisions().review(store, KEY, [A])
    labelling.train(store, options_for(store, {}))
    assert (awaits_training(store), awaits_labelling(store)) == (False, True)


def test_a_page_comes_back_when_its_holder_is_silent_or_lets_go(store):
    now = [0.0]
    reviewers, queue = Reviewers(lambda: now[0]), build_queue(store)

    def place(name):
        return queue.keys.index(reviewers.next_page(store, queue, name).key)

    assert [place(name) for name in "aba"] == [0, 1, 0]
    now[0] += HOLD_SECONDS - 1
    assert reviewers.hold("b", queue.keys[1])
    now[0] += 2
    assert [place(name) for name in "cd"] == [0, 2]
    assert not reviewers.hold("a", queue.keys[0])
    reviewers.release("b")
    reviewers.decisions("e").skip(queue.keys[1])
    assert [place(name) for name in "ef"] == [3, 1]
