from contextlib import nullcontext

import pytest

from classifiers.errors import ShiwakeError


class Own:
    def __init__(self, store, options):
        pass

    def size(self):
        return 10

    def count(self, words):
        return {"a": 3, "none": None, "negative": -1}[words[0]]


def managed(store, options):
    return nullcontext(Own(store, options))


@pytest.mark.parametrize("name", [".Own", ":managed"])
def test_a_factory_is_named_by_its_path(counts, name):
    source = counts(__name__ + name)
    assert (source.size(), source.count(["a"])) == (10, 3)


@pytest.mark.parametrize(("word", "reason"), [("none", "not a count"), ("negative", "not a count"), ("b", "KeyError")])
def test_what_a_factory_gives_is_checked(counts, word, reason):
    with pytest.raises(ShiwakeError, match=reason):
        counts(f"{__name__}.Own").count([word])


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        ("", "is mediawiki:API_URL"),
        ("http://me:secret@localhost/index", "is mediawiki:API_URL"),
        ("mediawiki:", "needs a URL"),
        ("mediawiki:file:///api.php", "needs a URL"),
        ("opensearch:http://me:secret@localhost", "needs a URL"),
        ("opensearch:http://me:1/secret@localhost/index", "needs a URL"),
        ("opensearch:http://localhost/index?key=secret", "no parameter but fields"),
        ("no_such_module.make", "No module named"),
    ],
)
def test_a_wrong_spec_is_explained_without_its_password(counts, spec, reason):
    with pytest.raises(ShiwakeError, match=reason) as raised:
        counts(spec)
    assert "secret" not in str(raised.value)
