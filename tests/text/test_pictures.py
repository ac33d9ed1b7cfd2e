import pytest

from pipelines.text.extract import extract_html


def read(html):
    return extract_html(html, "http://site.test/", {})


@pytest.mark.parametrize(
    "html",
    [
        '<img src="small.jpg" srcset="w,1.jpg 400w, big.jpg 800w">',
        '<img srcset="small.jpg, big.jpg 1.5x">',
        '<img src="blank.gif" data-src="big.jpg" width=1 height=1>',
        '<img src="data:image/gif;base64,R0" data-srcset="small.jpg 1x,big.jpg 2x">',
        '<picture><source srcset="big.jpg"><img></picture><img>',
        '<picture><source srcset="big.avif"><img src="big.jpg"></picture>',
    ],
)
def test_the_real_address_is_found(html):
    assert [(image.url, image.width) for image in read(html).images] == [("http://site.test/big.jpg", 0)]


def test_size_section_and_caption():
    content = read(
        "<h2>One</h2>a<h2>Two</h2><figure><img src=a width=80px height=50%><figcaption>A cat</figcaption></figure>"
        "b<img src=b><h2>Three</h2>"
    )
    first, second = content.images
    assert (first.width, first.height, content.text[: first.at]) == (80, 0, "One\na\nTwo")
    assert content.text[slice(*first.section)].strip() == "Two\nA cat\nb"
    assert (content.text[slice(*first.caption)].strip(), second.caption) == ("A cat", None)
