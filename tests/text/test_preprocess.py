import json
import unicodedata

import contractions
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cca_embed.runtime.errors import InputError
from cca_embed.text import get_preprocessor, split_sentences, steps, tokenize
from cca_embed.text.preprocess import migrate_scheme

SEEDED = settings.get_profile("text")
NEWS = (
    "Dr. Who's team didn't pay $1,200.50 for 3 mp3 players (see https://a.org/x?y=1). They're sold!"
)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don't re-read it.", "don't re read it"),
        ("I won’t. They're America’s, it's the U.S.'s", "i won't they're america it's the u s"),
        ("'Tis the dogs' O'Brien's shouldn't've", "tis the dogs o'brien shouldn't've"),
        ("L'homme qu’il t'aime, dell'arte c'è un po'", "l homme qu il t aime dell arte c è un po"),
        ("«\xa0café\xa0» daß« weiß“ JOSÉ’S PÅ”", "café daß weiß josé på"),
        ("_snake_case_ __ x2", "snake_case x2"),
        ("हिन्दी भाषा। क्‍या", "हिन्दी भाषा क्या"),
        ("Ещё ЙОД, «мир»", "ещё йод мир"),
        ("اللُّغَة، العربية؟", "اللُّغَة العربية"),
        ("İSTANBUL'da ılık I\u0307zmir", "istanbul da ılık izmir"),
        ("ΟΔΟΣ.ΟΔΟΣ", "οδος οδος"),
        ("co\xadop\u200berate\ufeff ❤\ufe0f", "cooperate"),
        ("Cafe\u0301\xa0noir—oui", "café noir oui"),
    ],
)
def test_default_keeps_words_of_any_script_whole(text, words):
    expected = unicodedata.normalize("NFC", words).split()
    assert get_preprocessor("default").words(text) == expected
    assert list(tokenize([text]).lines()) == [expected]


@SEEDED
@given(st.text())
def test_default_ignores_normal_form_and_leaves_its_own_words_alone(text):
    words = get_preprocessor("segment,normalize,find-words,lowercase").words
    assert words(unicodedata.normalize("NFD", text)) == words(text)
    assert words(" ".join(words(text))) == words(text)


def test_light_by_hand():
    number, url = steps.NUMBER_PLACEHOLDER, steps.URL_PLACEHOLDER
    assert [" ".join(line) for line in tokenize([NEWS], preprocess="light").lines()] == [
        f"dr who is team did not pay {number} for {number} mp3 players see {url}",
        "they are sold",
    ]


def test_heavy_by_hand():
    """Rare words go before short sentences do, and the words on either side close up."""
    corpus = ["The men weren't talking to an ox."] * 9 + ["Men seldom talked. Men sing."]
    tokens = tokenize(corpus, preprocess="heavy")
    assert list(tokens.lines()) == [["man", "talk"]] * 10
    assert tokens.frequencies.tolist() == [10, 10]


def test_a_query_skips_the_steps_that_need_a_corpus():
    heavy = get_preprocessor("heavy")
    assert heavy.words("Rivers") == ["river"]
    assert heavy.words("the fire system") == ["fire", "system"]
    assert heavy.depends_on_corpus
    assert not get_preprocessor("light").depends_on_corpus


@pytest.mark.parametrize("number", ["7", "1,000.5", "9:30", "21st", "1990s", "1990's", "٣٤"])
def test_numbers(number):
    assert get_preprocessor("light").words(number) == [steps.NUMBER_PLACEHOLDER]


def test_pieces_give_what_the_libraries_give_on_whole_sentences():
    from nltk.tokenize import NLTKWordTokenizer

    text = "she's gonna say we'd better not, y'all: lemme see o'brien's café, it isn't shut"
    expanded = contractions.fix(text, slang=False)
    assert get_preprocessor("expand-contractions").words(text) == expanded.split()
    bare = steps.keep_alphanumeric(f"{text} gimme gotta wanna cannot gonnabe")
    assert get_preprocessor("treebank").words(bare) == NLTKWordTokenizer().tokenize(bare)


@pytest.mark.parametrize(
    "marked",
    [
        "It rained.|We left.|Why?|“Floods!”|(Really.)|2020 was wet.",
        "Mr. J. Smith of the U.S. Army paid 3.5 dollars, e.g. No. 7.",
        "Yahoo! is a firm... or was.",
        "already tokenised .|text goes on",
        "यह घर है।|वह नहीं।",
    ],
)
def test_sentences(marked):
    assert split_sentences(marked.replace("|", " ")) == marked.split("|")


@pytest.mark.parametrize("spec", ["none", "default", "light", "heavy", ["lowercase", "lemmatize"]])
def test_spec_survives_json(spec):
    preprocessor = get_preprocessor(spec)
    assert preprocessor.spec == spec
    assert get_preprocessor(json.loads(json.dumps(preprocessor.spec))) == preprocessor


def test_steps_recombine():
    tokens = tokenize(["The Thames is 346 km. Long"], preprocess="keep-words, drop-stop-words")
    assert list(tokens.lines()) == [["Thames", "346", "km", "Long"]]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("hevy", "hevy.*heavy"),
        (["lowercase", "stem"], "stem.*lemmatize"),
        (str.split, "no preprocessing called"),
        (["lowercase", "split-sentences"], "order"),
    ],
)
def test_bad_specs(spec, message):
    with pytest.raises(InputError, match=message):
        get_preprocessor(spec)


@pytest.mark.parametrize("scheme", ["default", "terms", "light", "heavy"])
def test_ligatures_are_their_letters(scheme):
    printed, typed = (
        "ﬁrst Eﬀort ﬂows oﬃce baﬄe laﬅ fruﬆum",
        "first Effort flows office baffle last frustum",
    )
    read = [list(tokenize([text] * 10, preprocess=scheme).lines()) for text in (printed, typed)]
    assert read[0] == read[1]


def test_only_nfkc_touches_other_compatibility_forms():
    text = "ﬁx ｆｕｌｌ x² ĳs"
    assert get_preprocessor("none").words(text) == text.split()
    assert get_preprocessor("default").words(text) == ["fix", "ｆｕｌｌ", "x²", "ĳs"]
    assert get_preprocessor("nfkc,default").words(text) == ["fix", "full", "x2", "ijs"]
    assert get_preprocessor("default").words("Eﬀort,", ligatures=True) == ["eﬀort"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("IL-6, COVID‑19 and TNF-α (p<0.05) don’t", "il-6 covid-19 and tnf-α p 0.05 don't"),
        ("CD4+ cells, C++, C#; R&amp;D in the U.S. a+b", "cd4+ cells c++ c# r&d in the u.s a b"),
        ("well--no. 'Quoted' end.Next Taxol®", "well no quoted end next taxol"),
        ("RT @User_0: #MeToo#Now", "rt @user_0 #metoo #now"),
        ("so😂😂good 👍🏽 👨‍👩‍👧 🇹🇷🇫🇷 1️⃣", "so 😂 😂 good 👍🏽 👨‍👩‍👧 🇹🇷 🇫🇷 1️⃣"),
        ("❤ ❤\ufe0f ☝🏽 ⚽\ufe0f", "❤\ufe0f ❤\ufe0f ☝🏽 ⚽"),
        ("(https://t.co/a@b.c) pic.x.com/Y1 mg/kg", "urlplaceholder urlplaceholder mg kg"),
        ("Ask a.b+c@mail.example.org.", "ask emailplaceholder"),
        ("Cafe\u0301-Bar co\xadop हिन्दी", "café-bar coop हिन्दी"),
    ],
)
def test_terms(text, words):
    assert get_preprocessor("terms").words(text) == words.split()
    assert get_preprocessor("terms").words(words) == words.split()


@pytest.mark.parametrize("spec", ["turkish-lowercase,default", "default, turkish_lowercase"])
def test_turkish(spec):
    words = get_preprocessor(spec).words("Ilık IŞIK, İzmir I\u0307ZMİR I\u0302MA")
    assert words == ["ılık", "ışık", "izmir", "izmir", "îma"]


@pytest.mark.parametrize(
    "marked", ["我们|喜欢|北京|的|天气", "東京|の|天気|は|iphone15|で", "ฉัน|กิน|ข้าว|ทุก|วัน"]
)
def test_unspaced_scripts_are_segmented(marked):
    assert list(tokenize([marked.replace("|", "") * 2]).lines()) == [marked.split("|") * 2]


@pytest.mark.parametrize("misread_as", ["latin-1", "sloppy-windows-1252"])
def test_mojibake_gives_the_words_of_the_clean_text(misread_as):
    import ftfy.bad_codecs  # noqa: F401  It registers the second codec.

    clean = "Daß wir »über« Öl – voilà, déjà là; når się Россия хорошо 我们喜欢 “don’t” 😂"
    garbled = clean.encode().decode(misread_as)
    expected = list(tokenize([clean]).lines())
    assert list(tokenize([garbled]).lines()) == expected
    assert [get_preprocessor("default").words(garbled)] == expected


def test_the_schemes_of_older_files_keep_their_steps():
    text = "Don't see <b>America's</b> t.co/x\n" * 9
    old = migrate_scheme("default")
    assert str(get_preprocessor(old)) == "normalize,keep-words,lowercase"
    words = ["don", "t", "see", "b", "america", "s", "b", "t", "co", "x"]
    assert list(tokenize([text], preprocess=old).lines()) == [words] * 9
    assert get_preprocessor(migrate_scheme("terms")).words("a <laughter> b") == ["a", "b"]
    for unchanged in (None, "none", "light", "heavy", ["lowercase"]):
        assert migrate_scheme(unchanged) == unchanged


def test_steps_beside_a_scheme_take_their_places():
    light = get_preprocessor("light").steps
    composed = get_preprocessor("light,drop-stop-words,nfkc,strip-markup")
    assert composed.steps == ("strip-markup", light[0], "nfkc", *light[1:], "drop-stop-words")
    assert get_preprocessor(composed.spec) == composed
    assert get_preprocessor(["segment", "default"]).spec == "default"


@pytest.mark.parametrize("spec", ["default", "terms", "light", "nfkc", "turkish-lowercase"])
def test_a_run_of_combining_marks_has_a_limit(spec):
    marks = "\u0301\u0316" * (steps.MAX_MARKS // 2)
    assert len(get_preprocessor(spec).words(f"x{marks}" * 3)) == 1
    with pytest.raises(InputError, match="over 1,000 combining marks"):
        tokenize([f"x{marks * 80}"], preprocess=spec)
