import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.taxonomy.listings import pointed_at
from pipelines.category_paths import parse_path, show_path
from pipelines.db.connecting import IN_MEMORY
from pipelines.db.tables import Listing
from pipelines.labels.page_labels import labels_of
from pipelines.net.sites import site_of
from pipelines.stores.opening import open_store

LISTED = [
    ("http://www.uni.ac.jp/", "University"),
    ("http://www.uni.ac.jp/physics/index.html", "Physics"),
    ("http://both.jp/", "A"),
    ("http://both.jp/", "B"),
    ("http://wiki.org/wiki/Tea", "Tea"),
    ("http://video.com/watch?v=1", "Film"),
    ("http://paper.com/2020/a.html", "A"),
    ("http://paper.com/2020/b.html", "B"),
    ("http://shop.com/en/about.html", "Shop"),
    ("http://lab.big.jp/", "Lab"),
]


@pytest.mark.parametrize(
    ("url", "source", "names"),
    [
        ("http://both.jp/", "listed", ["A", "B"]),
        ("https://www.both.jp/deep/er.html", "inherited", ["A", "B"]),
        ("http://www.uni.ac.jp/physics/staff.html", "inherited", ["Physics"]),
        ("http://www.uni.ac.jp/physics-old/", "inherited", ["University"]),
        ("http://library.uni.ac.jp/hours", "inherited", ["University"]),
        ("http://www.uni.ac.jp/~student/", None, []),
        ("http://wiki.org/wiki/Tea/History", "inherited", ["Tea"]),
        ("http://wiki.org/wiki/Teapot", None, []),
        ("http://video.com/watch?v=2", None, []),
        ("http://paper.com/2020/c.html", None, []),
        ("http://shop.com/en/prices.html", "inherited", ["Shop"]),
        ("http://shop.com/", None, []),
        ("http://www.big.jp/", None, []),
    ],
)
def test_which_pages_take_a_listings_category(url, source, names):
    with open_store(IN_MEMORY, create=True) as store:
        store.write(
            pointed_at(Listing(page + name, page, (name,), "", "", "", "", "", ""), page, page, ())
            for page, name in LISTED
        )
        labels = labels_of(store, {url: site_of(url)})[url]
    assert (labels.source, labels.paths) == (source, tuple((name,) for name in names))


@given(st.lists(st.text(st.sampled_from('a /["芸'), min_size=1), max_size=4).map(tuple))
def test_a_shown_path_reads_back(path):
    assert parse_path(show_path(path)) == path
