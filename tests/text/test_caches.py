from dataclasses import replace

import msgspec

from pipelines.text.extract import extract_html
from pipelines.text.memo import Memo


def test_a_memo_stays_within_its_limits():
    memo = Memo(str.upper, most=2, longest_key=3)
    assert [memo[key] for key in ("a", "b", "c", "long")] == ["A", "B", "C", "LONG"]
    assert list(memo) == ["c"]


def test_what_content_has_worked_out_is_neither_sent_nor_copied():
    content = extract_html("<nav>Menu</nav><h1>Tea</h1><p>Green tea", "http://site.test/", {})
    sent = msgspec.msgpack.encode(content)
    assert (content.main_text, content.fields) == ("Tea\nGreen tea", {"headline": "Tea"})
    assert msgspec.msgpack.encode(content) == sent
    edited = replace(content, spans=tuple(span for span in content.spans if not span.in_text))
    assert (edited.text, edited.main_text, edited.boilerplate, edited.fields) == ("", "", (), {})
