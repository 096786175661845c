import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cca_embed.text import get_preprocessor, tokenize
from cca_embed.text.markup import filter_markup, strip_markup

REVIEW = 'A &quot;fine&quot; film.<br /><br />See <a href="/x" class="y z">the un<b>cut</b> one</a>'


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        (REVIEW, 'A "fine" film. See the uncut one'),
        ("&lt;P ALIGN=left&gt;AT&amp;amp;T&#39;s caf&#xE9;&nbsp;x", "AT&T's café x"),
        ("one<!-- a note -->two<tei:p>three</tei:p>", "one two three"),
        ("p < 0.05, x<y and y>z, <3, R&D; <a@b.org>", None),
    ],
)
def test_by_hand(text, plain):
    assert strip_markup(text.encode()).decode().split() == (plain or text).split()


def test_lines_stay_as_they_were():
    assert strip_markup(b"a <p x=1\ny> b&#10;c") == b"a <p x=1\ny> b c"


@settings(settings.get_profile("text"), max_examples=300)
@given(
    st.lists(st.sampled_from(["<", ">", "a", "p", " ", " ", "x=1", "/", "\n", "&lt;", "<b ", "é"])),
    st.randoms(),
)
def test_it_does_not_matter_where_chunks_end(parts, random):
    chunks = [b""]
    for part in parts:
        chunks[-1] += part.encode()
        if part[-1].isspace() and random.random() < 0.6:
            chunks.append(b"")
    stripped = list(filter_markup(chunks, ["strip-markup"]))
    assert [word for chunk in stripped for word in chunk.decode().split()] == (
        strip_markup("".join(parts).encode()).decode().split()
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (REVIEW, "a fine film see the uncut one"),
        ("<!DOCTYPE html><P CLASS=x>Up</P><!-- a note --><o:p>down", "up down"),
        ("List<String> or List<Object> <laughter> x<y", "list string or list object laughter x y"),
        ("so happy https://t.co/Y3x?a=1&amp;b=2 today", "so happy today"),
        ("(WWW.Example.org/Käse), pic.twitter.com/x1 [a](http://b.c/d) end", "a end"),
        ("见http://a.cn/x北京", "见 北京"),
        ("Ask a.b+c@mail.example.org, @bob", "ask bob"),
        ("and/or 5.5km/h node.js/react awww.so", "and or 5 5km h node js react awww so"),
    ],
)
def test_the_default_makes_no_words_of_markup_in_a_corpus_or_a_query(text, words):
    assert list(tokenize([text]).lines()) == [words.split()]
    assert get_preprocessor("default").words(text) == words.split()
