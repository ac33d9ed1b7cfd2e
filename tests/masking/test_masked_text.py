from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipelines.masking.text import mask_text, mask_url

EMAILS = """
aiko@example.org|Aiko.Sato+tea@mail.example.co.jp|o'brien@example.ie|josé@example.es|ｉｎｆｏ＠ｅｘａｍｐｌｅ．ｊｐ
aiko\\_sato@example.org|aiko [at] example [dot] com|aiko \\[at\\] example.com|aiko(at)example.jp|info★example.jp
aiko.sato at example dot co dot jp|aiko [dot] sato {AT} example.com|info（アットマーク）example.jp|aiko at gmail.com
aiko%40example.org|09012345678@docomo.ne.jp|AIKO@EXAMPLE.COM|aiko_at_example.org|taro @ example.jp
{aiko,ben}@cs.example.edu
"""
PHONES = """
03-1234-5678|(03)1234-5678|03(1234)5678|（０３）１２３４－５６７８|０９０ー１２３４ー５６７８|075‐432‐1181|053−450−1511
0120-123-456|0120-12-3456|0120-12-34-56|0570-000-123|0800-123-4567|09012345678|090 1234 5678|01267-2-3456
+81-3-1234-5678|+81 (0)3 1234 5678|＋８１ ９０ １２３４ ５６７８|+819012345678|81-3-3436-8781|011-81-3-3436-8781
(415) 555-2671|415-555-2671|415.555.2671|1-800-555-0199|+1 (415) 555-2671|(555) 123-4567|415 555 2671|1-800-FLOWERS
020 7946 0958|(020) 7946 0958|07700 900123|+44 20 7946 0958|+44 171 600 2300|01 23 45 67 89|+33 1 23 45 67 89
030 12345678|+49 (0)30 288 777 07|(02) 9876 5432|0412 345 678|(852) 2841-1311|+91 98765 43210
"""
IPS = """
93.184.216.34|133.11.238.2|8.8.8.8|２０２．２３２．２．１８０|2606:4700:4700::1111|2400:cb00:2048:1:0:0:c629:d7a2
"""
OTHERS = """
logo@2x.png|icon@3x.webp|pkg@1.2.3|react@latest|@aiko|@aiko@mastodon.social|git@github.com:tea/pot.git|a @ b.T
Shop at example.com|Look at the dot com boom|Follow us @ example.com|135mW @ 4.5V|SALE★www.example.jp
version 1.2.3.4|v93.184.216.34|Version: 52.93.100.4|Chrome/120.0.0.0|Chrome 120.0.0.0|Reader 11.0.0.152|1.2.3.4 Scope
Section 3.2.1.4|バージョン2.10.4.1|numpy==1.26.4.1|1.3.6.1.4.1.311|10.0.19041.1|999.1.1.1|12:30:45|a[2000::2]
250-500-1000 mg|+1 234 567 890 €|A@B.to(device)|pH 13) 32340 (259 nm|xlib 1.2.99.3|3.43.1.1 Why
192.168.0.1|10.0.0.1|127.0.0.1|203.0.113.5|255.255.255.0|224.0.0.251|::1|fe80::1|2001:db8::1|20:00:5e:00:53:af
$1,234,567.89|¥1,234,567|1234567890円|+1 234 567|+12.345678|+1 000 000 000|€ 0120 123 456|1.234.567.890
2024-05-06|05-06-2024|05.06.2024 10:30|2024/05/06 09:00|03/04/2024|20240506|1990-2000|０９：００－１７：００|1715000000
〒100-0001|〒060-0001|02134-1234|東京都千代田区1-2-3|ISBN 978-4-06-519981-7|ISBN 0-306-40615-2|ISBN 4-06-519981-6
35.6895, 139.6917|+35.6895 +139.6917|120 415 555 2671 300|Order number 415-555-2671|型番 03-1234-5678|AB-415-555-2671
Tel 2024-05-06|Phone hours 0900-1700|Call 1990-2000|https://example.com/item/4155552671|10.1016/s0920-9964(99)00043-2
"""


def each(table):
    return table.strip().replace("\n", "|").split("|")


SECRETS = [
    (written, placeholder)
    for table, placeholder in [(EMAILS, "{EMAIL}"), (PHONES, "{PHONE}"), (IPS, "{IP}")]
    for written in each(table)
]
FRAMES = ["Use %s.", "詳しくは%sまで。", "| Office | %s |", "See `%s`", "Aiko (%s), Ben"]


@pytest.mark.parametrize(("written", "placeholder"), SECRETS)
def test_personal_data_goes_whole_and_nothing_else(written, placeholder):
    assert [mask_text(frame % written) for frame in FRAMES] == [frame % placeholder for frame in FRAMES]


@pytest.mark.parametrize("written", each(OTHERS))
def test_what_only_looks_like_it_stays(written):
    texts = [frame % written for frame in ["%s", *FRAMES]]
    assert list(map(mask_text, texts)) == texts


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("TEL0312345678 FAX：０３１２３４５６７９", "TEL{PHONE} FAX：{PHONE}"),
        ("| 電話番号 | 0312345678 |", "| 電話番号 | {PHONE} |"),
        ("Phone:\n555-2671 or 555-2672", "Phone:\n{PHONE} or {PHONE}"),
        ("3436-8781（代表）", "{PHONE}（代表）"),
        ("〒060-0001 011-211-2111 9:00-17:00", "〒060-0001 {PHONE} 9:00-17:00"),
        ("1,03-1234-5678,03-1234-5679,35.6", "1,{PHONE},{PHONE},35.6"),
        ("Open 24/7 (877) 667-4265", "Open 24/7 {PHONE}"),
        ("+1 415 555 2671 24 hours, 415-555-2671x12", "{PHONE} 24 hours, {PHONE}x12"),
        ("aiko@example.com.Call us, ben@example.orgPhone", "{EMAIL}.Call us, {EMAIL}Phone"),
        ("Mail\taiko at example.jp", "Mail\t{EMAIL}"),
        ("https://wa.me/819012345678", "https://wa.me/{PHONE}"),
        ("Email: aiko at example.edu", "Email: {EMAIL}"),
        ("aiko*example.jp（*を＠に変えてください）", "{EMAIL}（*を＠に変えてください）"),
        ("DNS server 4.2.2.2, 1.0.0.1 and 10.0.0.1", "DNS server {IP}, {IP} and 10.0.0.1"),
        ("http://12.2.1.4/a [2606:4700::1111]:443", "http://{IP}/a [{IP}]:443"),
        ("a\\_b \\| aiko\\_s@example.org \\*", "a\\_b \\| {EMAIL} \\*"),
    ],
)
def test_context(text, masked):
    assert mask_text(text) == masked


def test_a_long_list_is_masked_to_its_end():
    text = "Tel " + "555-2671, " * 30 + "DNS " + "4.2.2.2, " * 30
    assert mask_text(text) == "Tel " + "{PHONE}, " * 30 + "DNS " + "{IP}, " * 30


def test_counts_by_kind():
    counts = Counter()
    mask_text("a@example.org b@example.org 03-1234-5678 93.184.216.34 {EMAIL}", counts)
    assert counts == {"email": 2, "phone": 1, "ip": 1}


@pytest.mark.parametrize(
    ("url", "masked"),
    [
        ("/u/aiko@example.org/posts", "/u/%7BEMAIL%7D/posts"),
        ("/?to=aiko%40example.org&n=1#ben@example.org", "/?to=%7BEMAIL%7D&n=1#%7BEMAIL%7D"),
        ("/?next=%2F%3Fto%3Daiko%2540example.org", "/?next=%2F%3Fto%3D%7BEMAIL%7D"),
        ("/%E8%8C%B6/aiko%EF%BC%A0example.jp", "/%E8%8C%B6/%7BEMAIL%7D"),
        ("/?tel=0312345678&id=0312345678", "/?tel=%7BPHONE%7D&id=0312345678"),
        ("/n/03-3436-8781/?to=%2B819012345678", "/n/%7BPHONE%7D/?to=%7BPHONE%7D"),
        ("/whois/93.184.216.34?ip=133.11.238.2", "/whois/%7BIP%7D?ip=%7BIP%7D"),
    ],
)
def test_urls(url, masked):
    assert mask_url("https://93.184.216.34:8080" + url) == "https://93.184.216.34:8080" + masked


@pytest.mark.parametrize(
    "path",
    ["/09012345678", "/phone/4155552671", "/?p=4155552671", "/2024/05/06/1", "/@aiko.me", "/a/1.2.3.4/", "/%ff%"],
)
def test_ids_in_urls_stay(path):
    assert mask_url("https://example.jp" + path) == "https://example.jp" + path


def test_a_login_goes():
    assert mask_url("https://aiko%40example.org:secret@example.jp/a") == "https://example.jp/a"


PIECES = [written for written, _ in SECRETS] + each(OTHERS) + ["Tel", "{PHONE}", "を@", *" \n,/-.(){}\\@%+1a\0"] * 8


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_masking_twice_is_masking_once(text):
    masked, url = mask_text(text), mask_url(f"https://example.jp/{text}")
    assert (mask_text(masked), mask_url(url)) == (masked, url)
