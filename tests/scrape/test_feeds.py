from datetime import date
from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cca_embed.scrape.listings import Link, is_feed, read_feed, read_sitemap

ROOT = "https://news.test"
DAY = date(2022, 3, 1)


def links(text):
    read = read_feed if is_feed(text) else read_sitemap
    listing = read(text.replace("ROOT", ROOT), ROOT + "/feed")
    return [link._replace(url=link.url.removeprefix(ROOT)) for link in listing.articles]


def test_a_news_sitemap_with_images():
    assert links("""
        <?xml version="1.0" encoding="ISO-8859-1"?><?xml-stylesheet href="s.xsl"?><!-- <html> -->
        <urlset xmlns="s" xmlns:image="i" xmlns:news="n">
        <url><image:image><image:loc>ROOT/photo</image:loc></image:image>
          <loc> <![CDATA[ROOT/a?x=1&y=2]]> </loc><lastmod>2022-03-01T23:00:00+01:00</lastmod></url>
        <url><loc>ROOT/b?x=1&amp;y=2&copy=3</loc><lastmod>yesterday</lastmod>
          <news:news><news:publication_date>2022-03-01</news:publication_date></news:news></url>
        <url><loc></loc></url></urlset>""") == [
        Link("/a?x=1&y=2", None, DAY),
        Link("/b?x=1&y=2&copy=3", DAY),
    ]


def test_rss():
    assert links("""<rss xmlns:feedburner="http://rssnamespace.org/feedburner/ext/1.0">
        <channel><link>ROOT/</link>
        <item><title>Fish &nbsp;& chips</title><guid>ROOT/?p=1</guid><link>ROOT/a</link>
          <pubDate>Tue, 1 Mar 2022 23:00:00 EST</pubDate></item>
        <item><guid>ROOT/b</guid></item><item><guid isPermaLink="false">17</guid></item>
        <item><link>https://feeds.test/c</link><feedburner:origLink>ROOT/c</feedburner:origLink></item>
        <item><link>ROOT/d</link><title>The file ends he""") == [
        Link("/a", DAY),
        *map(Link, ["/b", "/c", "/d"]),
    ]


def test_rss_1():
    assert links("""<rdf:RDF xmlns:rdf="r" xmlns="rss" xmlns:dc="d">
        <item><link>ROOT/a</link><dc:date>2022-03-01</dc:date></item></rdf:RDF>""") == [
        Link("/a", DAY, DAY)
    ]


def test_atom():
    text = """<feed xmlns="a" xml:base="/blog/"><link rel="next" href="/feed?page=2"/><entry>
        <link rel="replies" href="talk"/><link type="application/pdf" href="a.pdf"/><link href="a"/>
        <updated>2022-03-01T00:00:00Z</updated></entry></feed>"""
    assert links(text) == [Link("/blog/a", None, DAY)]
    assert read_feed(text, ROOT).more == [Link(ROOT + "/feed?page=2")]


def test_a_plain_text_sitemap():
    assert links("ROOT/a\r\nROOT/b\n") == [Link("/a"), Link("/b")]


@pytest.mark.parametrize("text", ["", "Not found", "<!DOCTYPE html><html><rss>"])
def test_other_text_is_no_feed(text):
    assert not is_feed(text) and read_sitemap(text, ROOT) is None


SHAPES = ["<urlset><url><loc>{}</loc></url></urlset>", "<rss><item><link>{}</link></item></rss>"]


@pytest.mark.parametrize("shape", SHAPES)
def test_entities_are_neither_expanded_nor_fetched(tmp_path, other, shape):
    (tmp_path / "private").write_text("private")
    (link,) = links(f"""<!DOCTYPE urlset SYSTEM "{other.url}/dtd" [
        <!ENTITY a "ha"><!ENTITY b "&a;&a;&a;"><!ENTITY web SYSTEM "{other.url}/entity">
        <!ENTITY file SYSTEM "{(tmp_path / "private").as_uri()}">]>
        {shape.format("ROOT/&a;&b;&web;&file;")}""")
    assert link.url.replace(";", "") == "/&a&b&web&file"
    assert other.paths == []


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(
    st.lists(st.sampled_from(["a=1", "copy=2", "amp=3", "lt"]), min_size=1),
    st.sampled_from([str, escape, "<![CDATA[{}]]>".format]),
    st.sampled_from(SHAPES),
)
def test_escaping_changes_nothing(query, spelling, shape):
    path = f"/story?{'&'.join(query)}"
    assert links(shape.format(spelling(ROOT + path))) == [Link(path)]
