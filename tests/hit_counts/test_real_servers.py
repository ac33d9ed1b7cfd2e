import pytest

from classifiers.errors import ShiwakeError
from pipelines.db.tables import RemoteCount
from pipelines.hit_counts import mediawiki
from tests.hit_counts import servers

pytestmark = pytest.mark.servers

PAGES = [
    "apple banana",
    "apple cherry",
    "banana cherry apple",
    "applesauce with node.js",
    "自動意思伝達装置を使う。",
    "装置と伝達と意思と自動の話。",
    "コンピュータウイルスの対策。",
    "ウイルスとコンピュータ。",
]


@pytest.fixture(scope="module")
def wiki(tmp_path_factory):
    with servers.mediawiki(tmp_path_factory.mktemp("wiki"), PAGES) as url:
        yield url


@pytest.fixture(scope="module")
def cluster():
    pages = [{"title": "fruit", "text": text, "number": number} for number, text in enumerate(PAGES)]
    with servers.opensearch({"pages": pages, "many": [{"text": "common"}] * 10_050}) as url:
        yield url


@pytest.fixture(params=["mediawiki", "opensearch"])
def source(request, counts):
    if request.param == "mediawiki":
        return counts(f"mediawiki:{request.getfixturevalue('wiki')}")
    return counts(f"opensearch:{request.getfixturevalue('cluster')}/pages")


def test_size(source):
    assert source.size() == len(PAGES)


@pytest.mark.parametrize(
    ("words", "hits"),
    [
        (["apple"], 3),
        (["Apple", "banana"], 2),
        (["durian"], 0),
        (["node.js"], 1),
        (["対策"], 1),
        (["対策", "話"], 0),
        (["自動", "話"], 1),
        (["自動意思伝達装置"], 1),
        (["装置伝達"], 0),
        (["コンピュータウイルス"], 1),
        (["appl*"], 0),
        (["apple", "-banana"], 2),
        (["banana", "OR", "cherry"], 0),
        (['banana" OR "cherry'], 0),
        (['"apple\\'], 3),
        (["intitle:Page1"], 0),
        (["all:apple"], 0),
        (["text:apple"], 0),
    ],
    ids=str,
)
def test_words_are_text_and_all_must_match(source, words, hits):
    assert source.count(words) == hits


def test_only_opensearch_finds_a_word_inside_a_run_of_kanji(counts, wiki, cluster):
    assert counts(f"opensearch:{cluster}/pages").count(["伝達装置"]) == 1
    assert counts(f"mediawiki:{wiki}").count(["伝達装置"]) == 0


def test_a_wiki_can_be_sized_by_its_pages(counts, wiki):
    assert counts(f"mediawiki:{wiki}?size=pages").size() == len(PAGES) + 1


def test_a_url_that_is_not_the_api_is_an_error(counts, wiki):
    with pytest.raises(ShiwakeError, match="no hit count"):
        counts(f"mediawiki:{wiki.replace('api.php', 'index.php')}").count(["apple"])


def test_replication_lag_is_waited_for(counts, wiki, monkeypatch):
    waits = []
    monkeypatch.setattr("pipelines.hit_counts.client.sleep", waits.append)
    # A wiki without replicas reports a lag of -1.
    monkeypatch.setitem(mediawiki._COMMON, "maxlag", "-2")
    with pytest.raises(ShiwakeError, match="still busy"):
        counts(f"mediawiki:{wiki}").count(["apple"])
    assert len(waits) == 3


def test_counts_go_past_ten_thousand(counts, cluster):
    source = counts(f"opensearch:{cluster}/many")
    assert (source.size(), source.count(["common"])) == (10_050, 10_050)


def test_words_may_be_in_different_fields_unless_fields_are_named(counts, cluster):
    assert counts(f"opensearch:{cluster}/pages").count(["fruit", "apple"]) == 3
    assert counts(f"opensearch:{cluster}/pages?fields=text").count(["fruit", "apple"]) == 0


@pytest.mark.parametrize(
    ("path", "reason"),
    [("absent", "no such index"), ("absent*", "no such index"), ("pages?fields=txet", "no document has the field")],
)
def test_a_mistyped_name_is_not_a_count_of_zero(counts, store, cluster, path, reason):
    with pytest.raises(ShiwakeError, match=reason):
        counts(f"opensearch:{cluster}/{path}").count(["apple"])
    assert store.count(RemoteCount, {}) == 0
