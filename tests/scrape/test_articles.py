from datetime import date

import pytest

from cca_embed.scrape.articles import extract_article
from cca_embed.scrape.demo.stories import STORIES
from cca_embed.scrape.outcomes import PageError, Skip
from cca_embed.scrape.page import Page

PARAGRAPHS = [paragraph for story in list(STORIES.values())[2:5] for paragraph in story]
BODY = "".join(f"<p>{paragraph}</p>" for paragraph in PARAGRAPHS)
REMARK = "<p>As a reader, I have a great deal to say about this, and I shall say all of it.</p>" * 9
TEASERS = "".join(
    f'<div><h3><a href="/{n}">Story {n}</a></h3><p>{PARAGRAPHS[n]}</p></div>' for n in range(3)
)
LAYOUTS = {
    "blog": f"""<div id="page"><header class="site-header"><h1><a href="/">A blog</a></h1></header>
        <article class="post category-comments"><header><h1>Headline</h1></header>
        <div class="entry-content">{BODY}</div><footer>Posted in Town</footer></article>
        <div id="comments" class="comments-area"><ol><li><article>{REMARK}</article></ol></div>
        </div>""",
    "divs": f"""<div class="nav"><a href="/a">A</a><a href="/b">B</a></div><div class="wrap">
        <h1>Headline</h1><div>{BODY}</div></div><div class="sidebar">{REMARK}</div>""",
    "related": f"<h1>Headline</h1><article>{BODY}</article><section>{TEASERS}</section>",
    "unclosed menu": f'<nav><a href="/a">A</a><main><h1>Headline</h1>{BODY}</main>',
    "linked title": f'<h2><a href="/">A blog</a></h2><article>{BODY}</article><a href="/a">A</a>',
    "wrapper": f'<div class="layout sidebar"><h1>Headline</h1><div id="content">{BODY}</div></div>',
    "form": f'<form id="aspnetForm"><div id="content"><h1>Headline</h1>{BODY}</div></form>',
}


def extract(body, head="", path="/story"):
    page = f"<!DOCTYPE html><html><head><title>T</title>{head}</head><body>{body}</body></html>"
    return extract_article(Page(page, "https://news.test" + path))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_only_the_body_is_kept(layout):
    assert extract(LAYOUTS[layout]).text.splitlines() == PARAGRAPHS


@pytest.mark.parametrize(
    "head",
    [
        """<script type="application/ld+json">{"@context": "https://schema.org",
        "@type": "NewsArticle", "dateModified": "2023-01-05", "datePublished": "2022-03-01",
        "author": {"@type": "Person", "name": "News Desk"}}</script>""",
        """<meta property="article:modified_time" content="2023-01-05T10:00:00Z">
        <meta property="article:published_time" content="2022-03-01T10:00:00Z">
        <meta name="author" content="News Desk">""",
    ],
    ids=["json-ld", "meta"],
)
def test_the_date_is_that_of_publication(head):
    article = extract(f"<article>{BODY}</article>", head)
    assert (article.date, article.author) == (date(2022, 3, 1), "News Desk")


def test_an_archives_date_is_kept():
    head = '<meta property="article:published_time" content="1851-09-18T10:00:00Z">'
    assert extract(f"<article>{BODY}</article>", head).date == date(1851, 9, 18)


@pytest.mark.parametrize(
    "shape", ["<p><font size=2>{}", "<div class=text><p>{}</p>", "<p>{}</p></body></html>"]
)
def test_careless_tags_lose_no_words(shape):
    lines = [f"Paragraph {n} tells of the river, the mill and the old bridge." for n in range(300)]
    assert extract("".join(map(shape.format, lines))).text.split() == " ".join(lines).split()


def test_a_page_that_cannot_be_read_whole_is_not_kept_in_part():
    with pytest.raises(PageError, match="nested too deeply"):
        extract(BODY + "<x-box>" * 3000 + BODY)


def test_a_comment_gives_neither_date_nor_author():
    comment = '<a rel="author" class="author">Loyal Reader</a><time datetime="2021-02-03"></time>'
    article = extract(f'<article>{BODY}</article><div id="comments">{comment}</div>')
    assert (article.date, article.author) == (None, None)


def test_text_holds_no_control_codes():
    text = extract(
        f"<article>{BODY}<p>Caf&eacute;&nbsp;\x1b[31m&#27;&#7; &lt;b&gt;</p></article>"
    ).text
    assert text.splitlines()[-1] == "Café [31m <b>"


@pytest.mark.parametrize(
    "body",
    [
        f"<h1>Town</h1>{TEASERS}",
        "".join(f'<h2><a href="/{n}">Post</a></h2>{BODY}' for n in range(2)),
        "".join(f'<li><a href="/{n}">Story</a> {PARAGRAPHS[n]}</li>' for n in range(4)),
        "".join(f'<a href="/{n}"><h3>Story</h3><p>{PARAGRAPHS[n]}</p></a>' for n in range(4)),
    ],
    ids=["teasers", "whole posts", "list", "cards"],
)
def test_a_list_is_not_an_article(body):
    with pytest.raises(Skip, match="list of links"):
        extract(body, '<meta property="og:type" content="article">')


def test_furniture_does_not_pad_an_empty_page():
    with pytest.raises(Skip, match="no article text"):
        extract(f"<main><p>Subscribe to read on.</p></main><footer>{REMARK}</footer>")


@pytest.mark.parametrize("zero", ["1970-01-01T00:00:00Z", "1969-12-31T19:00:00-05:00"])
def test_the_zero_of_a_clock_is_no_date(zero):
    head = f'<meta property="article:published_time" content="{zero}">'
    assert extract(f"<article>{BODY}</article>", head).date is None
