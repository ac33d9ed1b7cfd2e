import re

import pytest

from pipelines.text.extract import extract_html
from tests.support.shiwake import ROOT

ENGLISH = [
    "Green tea is steamed soon after picking, which keeps the leaves from turning brown in the sun.",
    "Growers in the hills shade some bushes for three weeks, and those leaves make a sweeter cup.",
    "Water that has just boiled draws out bitterness, so let the kettle stand for a few minutes first.",
]
JAPANESE = [
    "緑茶は摘んだあとすぐに蒸すので、葉の色が変わらずに残ります。",
    "山あいの農家では三週間ほど茶畑に覆いをかけ、甘みのある葉を育てています。",
    "沸かしたばかりの湯では苦みが出るため、少し冷ましてから注いでください。",
]
COOKIES = "We use cookies to improve your experience. By staying here you agree to our policy."
STRUCTURES = """<h2>What you need</h2><ul><li>A pot<li>Two cups<li>Leaves</ul><p>{0}
    <table><tr><th>Tea<th>Heat<tr><td>Sencha<td>70<tr><td>Hojicha<td>95</table><p>{1}
    <pre><code>for cup in cups:\n    pour(cup)</code></pre><p>{2}"""


def main_text(html):
    return extract_html(html, "http://tea.test/", {}).main_text


def links(word, count):
    return "".join(f'<li class="item"><a href="/{word}{n}">{word} {n}</a></li>' for n in range(count))


def site(content, size):
    """Rules read a short page, and the network a long one."""
    return f"""<title>Brewing tea | The Teahouse</title><body class="has-sidebar">
        <div id="cookie-banner"><p>{COOKIES}</p><button>Accept</button></div>
        <header class="site-header"><a class="logo" href="/">The Teahouse</a>
        <nav><ul>{links("Menu", 8)}</ul></nav></header>
        <div class="wrap"><div class="content"><h1 class="entry-title">Brewing tea</h1>
        <div class="entry-content">{content}</div></div>
        <div class="sidebar"><h3 class="widget-title">Archives</h3>
        <ul class="widget">{links("Month", size)}</ul></div></div>
        <footer><ul class="menu">{links("About", 4)}</ul><p class="copyright">© 2025 The Teahouse</p></footer>"""


@pytest.mark.parametrize("size", [5, 60])
@pytest.mark.parametrize("prose", [ENGLISH, JAPANESE])
def test_the_article_stays_whole_and_the_rest_goes(prose, size):
    advert = (
        '<div class="ad-slot"><p>Buy two kettles today and get a third kettle for nothing, while stocks last.</div>'
    )
    first, second, third = (f"{each} {each}" for each in prose)
    html = site(f"<p>{prose[0]}{advert}{STRUCTURES.format(first, second, third)}", size)
    assert main_text(html).split("\n") == [
        *("Brewing tea", prose[0], "What you need", "A pot", "Two cups", "Leaves", first),
        *("Tea\tHeat", "Sencha\t70", "Hojicha\t95", second, "for cup in cups:", "    pour(cup)", third),
    ]


@pytest.mark.parametrize("size", [5, 60])
@pytest.mark.parametrize("kind", ["post", "comment"])
def test_every_post_of_a_forum_stays(kind, size):
    said = [*ENGLISH, "Thanks, that worked!", *JAPANESE]
    posts = "".join(
        f'<div class="{kind}"><div class="author"><a href="/u{n}">user{n}</a></div><p>{text}</div>'
        for n, text in enumerate(said)
    )
    lines = main_text(site(posts, size)).split("\n")
    assert [line for line in lines if line in said] == said and "Month 1" not in lines


def test_a_long_thread_keeps_its_end_and_its_short_replies():
    said = [f"{n}: {[*ENGLISH, 'Thanks!'][n % 4]}" for n in range(200)]
    posts = "".join(
        f'<div class="post"><div class="author"><a href="/u">user</a></div><p>{text}</div>' for text in said
    )
    assert set(said) <= set(main_text(site(posts, 60)).split("\n"))


def stories(count):
    return "".join(
        f'<li><a href="/{n}">{n}. 新茶の季節に訪ねたい、山あいの小さな茶畑と農家の物語</a>' for n in range(count)
    )


@pytest.mark.parametrize("name", ["box", "related"])
def test_share_buttons_and_the_links_after_a_short_article_go(name):
    article = [f"{n}. {''.join(JAPANESE)}" for n in range(3)]
    buttons = '<ul class="snsList"><li>ツイート<li>シェア<li>印刷</ul>'
    body = f'<div class="body"><p>{article[0]}{buttons}<p>{article[1]}<p>{article[2]}</div>'
    html = site(f'{body}<div class="{name}"><h2>あわせて読みたい</h2><ul>{stories(25)}</ul></div>', 30)
    assert main_text(html).split("\n") == ["Brewing tea", *article]


def test_a_menu_after_every_paragraph_costs_none_of_them():
    assert main_text("".join(f"<p>{n}. {ENGLISH[0]}<nav>Reply</nav>" for n in range(60))).count(ENGLISH[0]) == 60


def test_a_list_of_links_stays_below_its_introduction():
    assert main_text(site(f"<p>{''.join(JAPANESE * 2)}<ul>{stories(25)}</ul>", 30)).count("新茶") == 25


def test_an_element_repeated_for_small_screens_counts_once_but_a_refrain_stays():
    verse = f"<p>{ENGLISH[1]}<br>{ENGLISH[2]}<br>{ENGLISH[1]}"
    text = main_text(site(f'<p class="pc">{ENGLISH[0]}<p class="sp">{ENGLISH[0]}{verse}', 60))
    assert [text.count(each) for each in ENGLISH] == [1, 2, 1]


@pytest.mark.parametrize("opening", ['hidden id="S:1a"', 'class="faq__answer" style="display: none"'])
def test_a_streamed_part_and_a_folded_answer_are_not_hidden(opening):
    html = site(f"<p>{ENGLISH[0]}<div {opening}><p>{ENGLISH[1]}</div><div hidden><p>{ENGLISH[2]}</div>", 5)
    assert [each in main_text(html) for each in ENGLISH] == [True, True, False]


def test_a_section_is_not_judged_by_an_id_made_from_its_heading():
    section = f'<div id="sharing-a-pot-with-guests"><p>{ENGLISH[0]}</div>'
    assert ENGLISH[0] in main_text(site(f"<p>{ENGLISH[1]}{section}<p>{ENGLISH[2]}", 5))


def test_a_page_that_names_none_of_its_parts():
    menu = "<br>".join(f'<a href="/{n}.html">{word}</a>' for n, word in enumerate(["トップ", "日記", "掲示板"]))
    html = f"""<table><tr><td>{menu}<td><b>お茶の話</b><br>{"<br>".join(JAPANESE)}</table><p>{COOKIES}
        <hr><a href="/">戻る</a><br>Copyright (C) 1997 Taro"""
    assert main_text(html).split("\n") == ["お茶の話", *JAPANESE]


@pytest.mark.parametrize("count", [3, 80])
@pytest.mark.parametrize("html", ["<ul>{}</ul>", "<h1>Links</h1><ul>{}</ul>", "<nav><ul>{}</ul></nav>"])
def test_a_page_of_links_keeps_them(html, count):
    assert main_text(html.format(links("Place", count))).count("Place") == count


def test_a_site_map_keeps_its_links_above_a_line_of_small_print():
    assert main_text(f"<ul>{links('Place', 40)}</ul><p>{ENGLISH[0]}").count("Place") == 40


def test_text_that_an_old_page_indents_with_the_menu_tag_stays():
    assert main_text("<p>Notes" + "".join(f"<menu><li>{each}</menu>" for each in ENGLISH * 2)).count("\n") == 6


def test_a_portal_keeps_its_lists():
    sections = "".join(
        f'<section class="box"><h2>News {n}</h2><ul>{links(f"Story{n}", 9)}</ul></section>' for n in range(9)
    )
    text = main_text(site(sections, 5))
    assert text.count("Story") > 70 and "Menu 1" not in text


@pytest.mark.parametrize("wrapper", ["<nav>", '<div class="ad-layout">', '<div class="cookies">', "<header>"])
def test_a_wrapper_or_an_unclosed_menu_hides_no_article(wrapper):
    assert ENGLISH[1] in main_text(f"<p>Welcome{wrapper}<h1>Tea</h1><p>" + "<p>".join(ENGLISH))


def test_deep_and_wide_pages_lose_nothing():
    nested = (f'<div class="post"><table><tr><td>a<td></span></li><p>{n}. {ENGLISH[0]}' for n in range(3000))
    assert main_text("".join(nested)).count(ENGLISH[0]) == 3000


def test_the_manuals_example_runs():
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/reference/text.md").read_text(), re.S)[1], {})
