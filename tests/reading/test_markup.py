import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cca_embed.runtime.errors import InputError

pytestmark = pytest.mark.filterwarnings("error::cca_embed.runtime.errors.InputWarning")

SEEDED = settings.get_profile("text")
PAGE = """<!DOCTYPE html>
<!-- saved from a browser -->
<HTML><head><meta charset="windows-1252"><title>The title</title><style>p {color: red}</style>
<script>if (a < b) write("<p>code</p>")</script></head>
<body><nav><a href="/">Home</a></nav><h1>Caf&eacute;</h1>
<p>Un<b>broken</b> words, wrapped
in the source&nbsp;&amp; “quoted”<p>First<br>second
<table><tr><td>left<td>right</table><pre>kept
apart</pre></body></HTML>"""
TEI = """<?xml version="1.0" encoding="ISO-8859-1"?>
<!DOCTYPE TEI SYSTEM "tei_all.dtd">
<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc><titleStmt><title>The novel</title>
<author><forename>Jane</forename> <surname>Austen</surname></author></titleStmt>
<sourceDesc><title>A series</title><date when="1813">long ago</date></sourceDesc></fileDesc>
</teiHeader><text><body><head>Chapter</head>
<p><persName>Mr</persName> <persName>Bennet</persName> re<hi>plied</hi>&mdash;in the<lb/>café
<fw>12</fw><choice><sic>teh</sic><corr>the</corr></choice> gen
<lb break="no"/>tleman <term>sat</term></p><lg><l>one verse</l><l>another</l></lg>
</body></text></TEI>"""


@pytest.mark.parametrize("codec", ["utf-8", "cp1252", "utf-16"])
def test_a_web_page(documents, codec):
    prose = "Unbroken words, wrapped in the source & “quoted”"
    lines = ["Café", prose, "First", "second", "left", "right", "kept", "apart"]
    content = PAGE.replace("\n", "\r\n").encode(codec)
    assert documents("page", content) == [(lines, {"title": "The title"})]


def test_fragments_unclosed_tags_and_joined_pages(read):
    assert read("<p>only a part</p>", "a.html") == ["only a part"]
    assert read("<html>" + "<p><font>word" * 400) == ["word"] * 400
    assert read("<html>" + "<div>word" * 3000) == ["word"] * 3000
    assert read("<html><body><p>one</p></body></html>\n" * 2) == ["one"] * 2


def test_tei_without_its_header(documents):
    [(lines, fields)] = documents("novel", TEI.encode("latin-1"))
    prose = "Mr Bennet replied—in the café the gentleman sat"
    assert lines == ["Chapter", prose, "one verse", "another"]
    assert fields.items() >= {"title": "The novel", "author": "Jane Austen", "date": "1813"}.items()


@SEEDED
@given(st.lists(st.text("aé <&\n", max_size=9), max_size=5), st.integers(1, 20))
def test_xml_records_read_back_wherever_they_are_cut(documents, cut_every, texts, size):
    cut_every(size)
    escaped = [text.replace("&", "&amp;").replace("<", "&lt;") for text in ["first", *texts]]
    items = [
        f'<i n="{n}"><Body>{t}</Body><year>{n + 1990}</year></i>' for n, t in enumerate(escaped)
    ]
    content = f'<?xml version="1.0"?><all><i><lost>1</lost></i>{"".join(items)}</all>'
    assert documents("a.xml", content, text_field="body") == [
        ([" ".join(t.split()) for t in text.split("\n") if t.split()], fields)
        for n, text in enumerate(["first", *texts])
        for fields in [{"n": str(n), "year": str(n + 1990)}]
    ]


def test_other_shapes_of_xml(documents):
    assert documents("a.xml", "<a><name>one</name><date>1</date><x>t<y>w</y>o</x></a>") == [
        (["one 1", "two"], {})
    ]
    posts = '<posts><row Id="1" Body="one"/><row Id="2" Body="two"/></posts>'
    assert documents("a.xml", posts, text_field="body") == [
        (["one"], {"Id": "1"}),
        (["two"], {"Id": "2"}),
    ]
    flat = "<a><n>1</n><text>one</text><n>2</n><text><![CDATA[<two>]]></text></a>"
    assert documents("a.xml", flat) == [(["one"], {}), (["<two>"], {})]
    with pytest.raises(InputError, match=r"no field 'story'.*'row', 'Id', 'Body'"):
        documents("a.xml", posts, text_field="story")


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<a>\n<b>cut sho", "not valid XML.*line 2"),
        ("<a>" * 300 + "</a>" * 300, "256"),
        (f'<!DOCTYPE a [<!ENTITY e0 "ha ">{LAUGHS}]><a>&e9;</a>', "not valid XML"),
    ],
    ids=range(3),
)
def test_broken_xml_is_refused(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content, "a.xml")


def test_xml_cannot_pull_in_another_file(read, tmp_path):
    (tmp_path / "other").write_text("private")
    content = f'<!DOCTYPE a [<!ENTITY x SYSTEM "{tmp_path}/other">]><a>words &x;</a>'
    with pytest.raises(InputError, match="not valid XML"):
        read(content, "a.xml")


SUBTITLES = {
    "srt": "1\n00:00:01,000 --> 00:00:03,477\n{\\an8}<i>Tom & Jerry</i>\nran\n\n"
    '2\n00:00:04,000 --> 00:00:05,000\n<font color="red">1984</font> came\n',
    "vtt": "WEBVTT - a title\nKind: captions\n\nNOTE a remark\n\nintro\n"
    "00:01.000 --> 00:03.477 align:start\n<v Anne>Tom &amp; Jerry\nran\n\nNOTE more\n\nsecond\n"
    "00:04.000 --> 00:05.000\n1984 came",
    "rolling": "WEBVTT\n\n00:00:01.000 --> 00:00:03.000\n \n"
    "Tom<00:00:01.500><c> & Jerry ran</c>\n\n"
    "00:00:03.000 --> 00:00:03.010\nTom & Jerry ran\n \n\n"
    "00:00:03.010 --> 00:00:05.000\nTom & Jerry ran\n1984<00:00:04.000><c> came</c>\n",
    "ass": "[Script Info]\nScriptType: v4.00+\n\n[Events]\n"
    "Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text\n"
    "Dialogue: 0,0:00:01.00,0:00:03.00,Default,,0,0,0,,{\\i1}Tom & Jerry\\Nran\n"
    "Comment: 0,0:00:01.00,0:00:03.00,Default,,0,0,0,,a remark\n"
    "Dialogue: 0,0:00:04.00,0:00:05.00,Default,,0,0,0,,1984 came\n",
}


@pytest.mark.parametrize("kind", SUBTITLES)
@pytest.mark.parametrize(
    ("end", "codec"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r", "utf-16")]
)
def test_subtitles_are_what_is_said(documents, kind, end, codec):
    content = SUBTITLES[kind].replace("\n", end).encode(codec)
    assert documents("episode", content) == [(["Tom & Jerry ran 1984 came"], {})]


def test_a_line_of_subtitles_ends_with_its_sentence_or_at_a_pause(read):
    cues = {10: "It runs", 11: 'on."', 12: "No stop", 30: "much later"}
    content = "".join(f"1\n00:00:{t},000 --> 00:00:{t},900\n{text}\n\n" for t, text in cues.items())
    assert read(content) == ["it runs on", "no stop", "much later"]


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_wikiextractor(documents, end):
    content = (
        '<doc id="7" url="https://x.example/?a=7&b=1" title="The "A" & B">\nThe "A" & B\n\n'
        "If a < b &amp; so on.\nMore.\n\n</doc>\n"
        '<doc id="8" url="" title="1984">\n1984\n\nA year.\n</doc>\n'
    )
    first = {"id": "7", "url": "https://x.example/?a=7&b=1", "title": 'The "A" & B'}
    assert documents("wiki_00", content.replace("\n", end)) == [
        (["If a < b & so on.", "More."], first),
        (["A year."], {"id": "8", "url": "", "title": "1984"}),
    ]


def test_forms_and_centred_lines_keep_their_words_apart(read):
    page = "<html><center>Title</center>Words<button>Go</button><button>Stop</button></html>"
    assert read(page) == ["title", "words", "go", "stop"]


def test_a_note_is_not_joined_to_its_word(read):
    assert read("<TEI><text><p>One<note>aside</note>two</p></text></TEI>") == ["one aside two"]


@pytest.mark.parametrize(
    ("page", "lines"),
    [
        ("<!doctype html><head><title>t</title><main><h1>Hi</h1><p>There.", ["Hi", "There."]),
        ("<html><body><p>one</p></body></html>after", ["one", "after"]),
        ("<html><p>shown<span hidden>un<b hidden>seen</b></span><!-- a remark -->", ["shown"]),
        ("<html><head><script src='a'/><title/></head><p>words", ["words"]),
        ("<html><ruby>猫<rp>(</rp><rt>ねこ</rt><rp>)</rp></ruby>だ", ["猫だ"]),
        ("<html><frameset><frame src='a'></frameset>", []),
    ],
    ids=["no body", "after the end", "hidden", "XHTML", "ruby", "frames"],
)
def test_a_page_reads_as_a_browser_shows_it(documents, page, lines):
    assert documents("page", page)[0][0] == lines


def test_entities_inside_cdata(documents):
    content = "<d><text><![CDATA[caf&eacute; au&nbsp;lait &#8212; AT&amp;T &copy=1]]></text></d>"
    assert documents("a.xml", content) == [(["café au lait — AT&T &copy=1"], {})]


ELTEC = (
    "<bibl type='digitalSource'><date>2008</date></bibl><bibl type='printSource'><date>1920</date>"
    "</bibl><bibl type='firstEdition'><date>1875</date></bibl>"
)


@pytest.mark.parametrize(
    ("source", "profile", "date"),
    [
        (ELTEC, "", "1875"),
        ("<bibl><date when='2015-03-02'/></bibl>", "", "2015-03-02"),
        ("<p/>", "<settingDesc><setting><date from='2016'/></setting></settingDesc>", "2016"),
        ("<bibl><date>1950</date></bibl>", "<creation><date when='1790'/></creation>", "1790"),
        ("<bibl type='digitalSource'><date>2008</date></bibl>", "", ""),
    ],
    ids=["novel", "minutes", "sitting", "manuscript", "unknown"],
)
@pytest.mark.parametrize("text_field", [None, "u"])
def test_tei_is_dated_by_the_work(documents, source, profile, date, text_field):
    edition = "<publicationStmt><date when='2024-01-23'/></publicationStmt>"
    content = (
        f"<teiCorpus><teiHeader><fileDesc><sourceDesc><date>1999</date></sourceDesc></fileDesc>"
        f"</teiHeader><TEI><teiHeader><fileDesc>{edition}<sourceDesc>{source}</sourceDesc>"
        f"</fileDesc><profileDesc>{profile}</profileDesc></teiHeader>"
        "<text><body><u>words</u></body></text></TEI></teiCorpus>"
    )
    [(lines, fields)] = documents("a.xml", content, text_field=text_field)
    assert (lines, fields["date"]) == (["words"], date)


def test_a_field_comes_from_one_path(documents):
    record = (
        "<Citation><Revised><Year>2023</Year></Revised><Article><Issue>{}</Issue><Abstract>"
        "<Part Label='AIM'>words</Part></Abstract><Language>eng</Language></Article></Citation>"
    )
    dates = ["<Year>1995</Year>", "<Season>1995 May</Season>"]
    content = f"<Set>{''.join(map(record.format, dates))}</Set>"
    shared = {"Citation.Revised.Year": "2023", "Article.Language": "eng", "Label": "AIM"}
    assert documents("a.xml", content, text_field="abstract.part") == [
        (["words"], shared | {"Article.Issue.Year": "1995"}),
        (["words"], shared | {"Article.Issue.Season": "1995 May"}),
    ]


def test_an_attribute_of_the_text_does_not_hide_its_parents(documents):
    content = "<a><doc id='1'><text id='x'>one</text></doc><doc id='2'><text>two</text></doc></a>"
    assert [fields for _, fields in documents("a.xml", content)] == [
        {"id": "1", "text.id": "x"},
        {"id": "2"},
    ]


def test_records_beyond_the_queue_keep_their_own_fields(documents, cut_every):
    cut_every(5000)
    records = "".join(f"<r><text>a</text><n>{n}</n></r><r><n>none</n></r>" for n in range(1500))
    found = documents("a.xml", f"<all>{records}</all>")
    assert [fields for _, fields in found] == [{"n": str(n)} for n in range(1500)]


def test_several_elements_can_be_the_text(read):
    content = "<a><r><title>one</title><n>no</n><body>two</body></r></a>"
    assert read(content, "a.xml", text_field=["title", "body"]) == ["one", "two"]


def test_an_ambiguous_name_lists_its_paths(read):
    content = (
        "<a><r><revised><year>2023</year></revised><issued><year>1995</year></issued>"
        "<text>old</text></r><r><revised><year>2023</year></revised><text>undated</text></r></a>"
    )
    with pytest.raises(InputError, match=r"(?=.*revised\.year)(?=.*issued\.year)"):
        read(content, "a.xml", where="year>1990")
    assert read(content, "a.xml", where="issued.year>1990") == ["old"]
