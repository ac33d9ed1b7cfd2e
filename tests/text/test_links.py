import pytest

from pipelines.text.extract import extract, extract_html
from pipelines.text.weights import DEFAULT_TAG_WEIGHTS

SITE = "http://example.test"


def read(html, **options):
    return extract_html(html, f"{SITE}/dir/page", DEFAULT_TAG_WEIGHTS, **options)


def targets(html, **options):
    return [(link.url.removeprefix(SITE), link.kind) for link in read(html, **options).links]


def test_every_kind_of_link_in_document_order():
    html = """<body>text<frameset><frame src=/f><noframes><a href=/n>n</a><iframe src=/i></iframe></noframes>
        </frameset><map><area href=/m></map></html><a href=late>late</a>"""
    assert targets(html) == [
        ("/f", "frame"),
        ("/n", "anchor"),
        ("/i", "frame"),
        ("/m", "anchor"),
        ("/dir/late", "anchor"),
    ]


@pytest.mark.parametrize("content", ["0;url=/next", "5; URL = '/next'", "0.5,/next", "url=/next", "1 url=/next "])
def test_refresh(content):
    assert targets(f'<meta http-equiv=Refresh content="{content}">') == [("/next", "refresh")]


def test_the_first_base_counts_wherever_it_is():
    html = f"<a href=a>a</a><a href=#top>top</a>{' ' * 5000}<base target=x><base href=/one/><base href=/two/>"
    assert targets(html) == [("/one/a", "anchor")]


@pytest.mark.parametrize(
    "href",
    ["http://[bad/", "http://a.test:99999/", "mailto:a@b.test", "javascript:x()", "", "page#x", "\ud800"],
)
def test_bad_and_self_links_are_skipped(href):
    assert targets(f'<meta http-equiv=refresh content=30><a href="{href}">x</a><a href=/ok>') == [("/ok", "anchor")]


def test_links_in_scripts_comments_and_templates_are_not_links():
    assert targets("<script>'<a href=/a>'</script><!-- <a href=/b> --><template><a href=/c></template>") == []


def test_repeats_keep_the_strongest_of_each_quality():
    first, second = read(
        """<a href=/a rel=nofollow><img src=i></a><a href=/b rel="external NoFollow"> <img src=i alt=b> </a>
        <a href=/a?utm_source=x>text</a><iframe src=/a></iframe>"""
    ).links
    assert (first.url, first.kind, first.image_only, first.nofollow) == (f"{SITE}/a", "frame", False, False)
    assert (second.image_only, second.nofollow) == (True, True)


def test_the_limit_counts_distinct_links():
    assert targets("<a href=/a><a href=/a><a href=/b><a href=/c>", max_links=2) == [
        ("/a", "anchor"),
        ("/b", "anchor"),
    ]


def test_a_query_is_sent_in_the_encoding_of_the_page():
    page = extract("<a href='/?q=京①'>".encode("cp932"), SITE, "text/html; charset=sjis", DEFAULT_TAG_WEIGHTS)
    assert page.links[0].url == f"{SITE}/?q=%8B%9E%87@"


def test_images():
    html = "<img src=/a><img src=/a alt=' A  cat '><img alt=none><img src='data:image/gif;base64,AA'>"
    assert [(image.url, image.alt) for image in read(html).images] == [(f"{SITE}/a", "A cat")]
