import pytest

from tests.support.mongod import free_port

CRAWL = ("crawl", "directory", "-a", "url=http://directory.localhost/")


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"STORE": "file.db", "RAY_ADDRESS": "local", "SHARDS": 2}, "cannot share a SQLite file"),
        ({"STORE": "file.db", "SHARD": 1, "SHARDS": 2}, "cannot share a SQLite file"),
        ({"SHARDS": 2}, "needs SHIWAKE_RAY_ADDRESS"),
        ({"SHARD": 2, "SHARDS": 2}, "must be less than SHIWAKE_SHARDS"),
        ({"SHARD": 0, "SHARDS": 2, "RAY_ADDRESS": "local"}, "not both"),
        ({"RAY_ADDRESS": "ray://127.0.0.1:10001"}, "the head's HOST:PORT"),
    ],
)
def test_settings_that_cannot_work_get_one_line(shiwake, settings, said):
    assert said in shiwake.refuses(*CRAWL, **{f"SHIWAKE_{name}": value for name, value in settings.items()})
    assert not list(shiwake.folder.glob("*.db"))


def test_an_unreachable_cluster_gets_one_line(shiwake):
    address = f"127.0.0.1:{free_port()}"
    assert f"cannot reach a Ray cluster at {address}" in shiwake.refuses(*CRAWL, SHIWAKE_RAY_ADDRESS=address)


def test_a_missing_extra_gets_one_line(shiwake):
    (shiwake.folder / "sitecustomize.py").write_text("import sys; sys.modules['ray'] = None")
    assert "needs the cluster extra" in shiwake.refuses(*CRAWL, SHIWAKE_RAY_ADDRESS=f"127.0.0.1:{free_port()}")


def test_a_shared_feed_is_refused(shiwake):
    assert "shiwake export" in shiwake.refuses(*CRAWL, "-o", "pages.jsonl", SHIWAKE_RAY_ADDRESS="local")
