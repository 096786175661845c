import conllu
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cca_embed.runtime.errors import InputError

pytestmark = pytest.mark.filterwarnings("error::cca_embed.runtime.errors.InputWarning")

SEEDED = settings.get_profile("text")


def rows(*tokens):
    return "".join("\t".join([*token.split(), *"_" * 7]) + "\n" for token in tokens) + "\n"


CONLLU = (
    "# newdoc id = a\n# meta::party = Green\n# sent_id = 1\n# mood = calm\n# text = Vamos al mar\n"
    + rows("1 Vamos ir", "2-3 al _", "2 a a", "3 el el", "3.1 elided elide", "4 mar mar")
    + "# sent_id = 2\n# mood = cross\n"
    + rows("1 # #", "2 No no")
    + "# year = 1990\n# newdoc id = b\n"
    + rows("1 Fueron ir")
)
VERTICAL = (
    '<corpus name="c">\n<doc id="1" party="A &amp; B">\n<p>\n<s n="1">\nDogs\tNNS\tdog\n'
    "ran\tVBD\trun\n<g/>\n.\tSENT\t.\n</s>\n<s>\n&lt;\tSYM\t&lt;\n<name>\nAnn\tNP\tAnn\n</name>\n"
    "</s>\n</p>\n</doc>\n<doc id='2'>\ncats\tNNS\tcat\n</doc>\n</corpus>\n"
)


@pytest.mark.parametrize(("end", "codec"), [("\n", "utf-8"), ("\r\n", "utf-8-sig")])
def test_conllu_gives_words_or_lemmas_with_the_documents_attributes(documents, end, codec):
    content = CONLLU.replace("\n", end).encode(codec)
    fields = [{"id": "a", "party": "Green"}, {"year": "1990", "id": "b"}]
    words, lemmas = [["Vamos al mar", "# No"], ["Fueron"]], [["ir a el mar", "# no"], ["ir"]]
    assert documents("corpus", content) == list(zip(words, fields, strict=True))
    assert documents("corpus", text_field="Lemma") == list(zip(lemmas, fields, strict=True))


@SEEDED
@given(
    st.lists(st.lists(st.text("aé#1-.=", min_size=1), min_size=1, max_size=4), min_size=1),
    st.integers(1, 40),
)
def test_conll_x_agrees_with_the_conllu_library(documents, cut_every, sentences, size):
    cut_every(size)
    content = "".join(rows(*(f"{n} {w} x" for n, w in enumerate(s, 1))) for s in sentences)
    expected = [" ".join(token["form"] for token in s) for s in conllu.parse(content)]
    assert documents("a.conllx", content.rstrip()) == [(expected, {})]


def test_faults_in_conllu_are_named(documents):
    with pytest.raises(InputError, match=r"no field 'stem'.*'lemma'"):
        documents("a.conllu", CONLLU, text_field="stem")
    with pytest.raises(InputError, match=r"line 6: .*divided by tabs"):
        documents("a.conllu", CONLLU.replace("1\tVamos", "1 Vamos"))


@pytest.mark.parametrize(("name", "end"), [("a.vert", "\n"), ("corpus", "\r\n")])
def test_vertical_text(documents, name, end):
    first, second = {"id": "1", "party": "A & B"}, {"id": "2"}
    assert documents(name, VERTICAL.replace("\n", end)) == [
        (["Dogs ran .", "< Ann"], {"corpus.name": "c"} | first),
        (["cats"], {"corpus.name": "c"} | second),
    ]
    for field in ("lemma", "3"):
        lemmas = [lines for lines, _ in documents(name, text_field=field)]
        assert lemmas == [["dog run .", "< Ann"], ["cat"]]


def test_vrt_names_its_columns(documents):
    content = (
        "<!-- #vrt positional-attributes: word lemma pos -->\n"
        '<text year="1990">\n<sentence>\nwent\tgo\tV\n</sentence>\n</text>\n'
    )
    assert documents("a.vrt", content, text_field="lemma") == [(["go"], {"year": "1990"})]


def test_xml_that_is_indented_by_tabs_is_not_vertical(documents):
    content = "<?xml version='1.0'?>\n<text>\n\tone\n\ttwo\n</text>"
    assert documents("a", content) == [(["one", "two"], {})]
