"""A request comes out of the store as it went in."""

from dataclasses import dataclass

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scrapy import Request, Spider
from scrapy.http import JsonRequest

from crawler.components.request_codec import decode_request, encode_request
from crawler.fetching.addresses import Reach
from crawler.politeness.scope import Scope


class Shop(Spider):
    name = "shop"

    def product(self, response):
        pass


@dataclass(frozen=True)
class Price:
    yen: int


SPIDER = Shop()
KEYS = st.none() | st.booleans() | st.integers(-(2**63), 2**63) | st.text() | st.binary()
LEAVES = KEYS | st.floats(allow_nan=False) | st.dates() | st.datetimes() | st.uuids() | st.builds(Price, st.just(5))
VALUES = st.recursive(
    LEAVES | st.decimals(allow_nan=False) | st.sets(KEYS),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(KEYS, inner),
    max_leaves=10,
)


@given(VALUES, st.binary(), st.integers(-5, 5), st.sampled_from([Request, JsonRequest]))
def test_round_trip(value, body, priority, kind):
    request = kind(
        "http://a.test/ä?b", SPIDER.product, "POST", {"X": ["1", "2"]}, body, {"c": "d"}, {"m": value},
        priority=priority, cb_kwargs={"k": value},
    )  # fmt: skip
    back = decode_request(encode_request(request, SPIDER), SPIDER)
    assert back.to_dict(spider=SPIDER) | {"id": 0} == request.to_dict(spider=SPIDER) | {"id": 0}
    assert type(back.meta["m"]) is type(value)


@pytest.mark.parametrize("value", [object(), 2**70, "\ud800", print])
def test_what_would_not_come_back_is_refused(value):
    with pytest.raises(ValueError):
        encode_request(Request("http://a.test/", meta={"m": value}), SPIDER)


@pytest.mark.parametrize("name", ["this.s", "os.system", "subprocess.Popen"])
def test_a_store_cannot_name_code_to_run(name, capsys):
    for pair in (["_class", name], ["meta", [name, ["dict", []]]]):
        with pytest.raises(ValueError):
            decode_request(msgspec.msgpack.encode(["dict", [["url", "http://a.test/"], pair]]), SPIDER)
    assert not capsys.readouterr().out


def test_a_public_start_request_keeps_links_away_from_other_private_hosts():
    scope = Scope(Reach.PUBLIC)
    scope.learn("intranet", Reach.PRIVATE)
    assert scope.reach_for("other") == Reach.PRIVATE
    scope.learn("public", Reach.PUBLIC)
    assert (scope.reach_for("intranet"), scope.reach_for("other")) == (Reach.PRIVATE, Reach.PUBLIC)
