import codecs
import logging
import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cca_embed.runtime.errors import InputError, InputWarning

pytestmark = pytest.mark.filterwarnings("error::cca_embed.runtime.errors.InputWarning")

SEEDED = settings.get_profile("text")
CLEAN = "le café était fermé\nœuvre naïve à côté\n" * 3
NUMBERS = "".join(f" {n * 7919 % 10007 / 5003 - 1:.5f}" for n in range(30))
LINES = CLEAN.splitlines()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n \n"),
        CLEAN.replace(" ", "\xa0"),
        CLEAN.rstrip(),
        f"\ufeff{CLEAN}",
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-le"),
        CLEAN.encode("utf-16-be"),
        codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
        CLEAN.encode("utf-32"),
    ],
    ids=range(11),
)
@pytest.mark.parametrize("scheme", ["default", "none"])
def test_the_same_text_saved_another_way(read, content, scheme):
    assert read(content, preprocess=scheme) == LINES


@pytest.mark.parametrize("scheme", ["default", "light"])
def test_decomposed_accents(read, scheme):
    assert read(unicodedata.normalize("NFD", CLEAN), preprocess=scheme) == LINES


@SEEDED
@given(
    text=st.text(
        st.characters(codec="utf-8", min_codepoint=32, exclude_characters="\uffff")
        | st.sampled_from(" \n")
    ),
    codec=st.sampled_from(["utf-8-sig", "utf-16", "gb18030"]),
    size=st.integers(1, 9),
)
def test_a_cut_inside_a_character_changes_nothing(read, cut_every, text, codec, size):
    cut_every(size, head=96)
    text = f"a plain first line that fills the head\n{text}"
    expected = [" ".join(line.split()) for line in text.split("\n") if line.split()]
    encoding = codec if codec == "gb18030" else None
    assert read(text.encode(codec), preprocess="none", encoding=encoding) == expected


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "„Das ist groß“, sagte er über die Bäume und Höfe.\n" * 4,
        "¿Qué año? El niño comió más.\n" * 4,
        "It’s “only” English – with curly quotes… and £5.\n" * 4,
        "café naïve über señor river bank\n" * 40,
        "".join(
            f"{word}{NUMBERS} end\n" for word in ["the", "river", "bank", "café", "city", "water"]
        ),
        "plain words\n" * 20_000 + CLEAN,
    ],
    ids=["French", "German", "Spanish", "English", "mixed", "numbers", "late"],
)
def test_windows_1252_is_read_with_a_note(read, caplog, text):
    with caplog.at_level(logging.INFO, "cca_embed"):
        assert read(text.encode("cp1252"), preprocess="none") == text.splitlines()
    assert "as cp1252" in caplog.text


RUSSIAN = "съешь ещё этих мягких французских булок"
GERMAN = (
    "Über den Dächern der kleinen Stadt standen die Wolken, und die Bäume vor den Häusern waren "
    "schon grün. Die Kinder, die früher über die Brücke zur Schule gingen, blieben in den Höfen"
)
JAPANESE = "今日 は 天気 が 良い ので 友達 と 一緒に 近く の 公園 へ 行って 長い 時間 を 過ごした"


@pytest.mark.parametrize(
    ("text", "codec"),
    [
        (RUSSIAN, "cp1251"),
        ("и он сказал что это не так и что она может быть только в доме у него", "koi8-r"),
        ("zażółć gęślą jaźń", "cp1250"),
        ("příliš žluťoučký kůň úpěl ďábelské ódy", "cp1250"),
        ("pijamalı hasta yağız şoföre çabucak güvendi", "cp1254"),
        ("καλημέρα κόσμε", "cp1253"),
        (JAPANESE, "shift_jis"),
        (JAPANESE, "iso2022_jp"),
        ("我们 今天 去 北京 他们 说 这个 城市 有 很多 人 也有 很多 好看的 地方", "gbk"),
    ],
    ids=lambda value: value if value.isascii() else "",
)
def test_other_legacy_encodings_are_read_with_a_note(read, caplog, text, codec):
    content = f"{text}\n".encode(codec) * 8
    with caplog.at_level(logging.INFO, "cca_embed"):
        assert read(content, encoding=codec, preprocess="none") == [text] * 8
        assert not caplog.text
        assert read(content, preprocess="none") == [text] * 8
    assert re.search(r"Read .*corpus\.txt as .*`encoding`", caplog.text)


@pytest.mark.parametrize("codec", ["utf-8", "cp1251"])
@pytest.mark.parametrize("before", [2**16 - 1, 2**16, 2**16 + 2**21 - 1])
def test_the_first_byte_that_is_not_ascii_may_come_late(read, codec, before):
    line = "съешь ещё этих мягких французских булок"
    content = b"a" + b" " * (before - 2) + b"\n" + f"{line}\n".encode(codec) * 8
    assert read(content) == ["a", *[line] * 8]


@pytest.mark.parametrize("padding", [500, 100_000])
def test_a_page_that_declares_its_encoding(read, padding):
    page = f"<html><meta charset='windows-1257'><style>{'x ' * padding}</style><p>ačiū už rūpestį"
    assert read(page.encode("cp1257")) == ["ačiū už rūpestį"]


def test_a_late_bad_byte_costs_only_its_word(read):
    content = "слово мир\n".encode() * 20_000 + b"bad \xff byte\n" + "слово мир".encode()
    with pytest.warns(
        InputWarning, match=r"corpus\.txt is not valid utf-8 at 1 of.*bad \ufffd byte"
    ):
        assert read(content, preprocess="none")[-2:] == ["bad \ufffd byte", "слово мир"]


@pytest.mark.parametrize("text", [GERMAN, RUSSIAN, JAPANESE], ids=["de", "ru", "ja"])
def test_an_early_stray_byte_is_an_error_whose_fix_works(read, text):
    content = b"\x9d\n" + f"{text}\n".encode() * 8
    with pytest.raises(InputError, match=r"not valid UTF-8.*stray bytes, set `encoding` to utf-8"):
        read(content)
    with pytest.warns(InputWarning, match="at 1 of its bytes"):
        assert read(content, encoding="utf-8", preprocess="none") == ["\ufffd", *[text] * 8]


@pytest.mark.parametrize("codec", ["mac-roman", "cp850"])
def test_an_unclear_encoding_is_not_guessed(read, codec):
    with pytest.raises(InputError, match="encoding is unclear"):
        read(GERMAN.encode(codec))
    assert read(GERMAN.encode(codec), encoding=codec, preprocess="none") == [GERMAN]


def test_english_with_an_early_stray_byte_keeps_its_words(read):
    text = "It’s a fine day at the café, and we don’t mind that the others are late.\n" * 20
    assert read(b"\x92\n" + text.encode()) == read(text)


def test_truncated_utf16_is_reported(read):
    with pytest.warns(InputWarning, match="not valid utf-16 at 1 of its bytes"):
        assert read(CLEAN.encode("utf-16")[:-1], preprocess="none")[:-1] == LINES[:-1]


def test_a_wrong_encoding_option(read):
    with pytest.raises(InputError, match="no encoding called 'latin-99'"):
        read(CLEAN, encoding="latin-99")
    with pytest.raises(InputError, match="no encoding called 'hex'"):
        read(CLEAN, encoding="hex")
    for encoding in ("utf-8", "ascii"):
        with pytest.raises(InputError, match="`encoding"):
            read(CLEAN.encode("cp1252"), encoding=encoding)
    with pytest.warns(InputWarning, match="looks like UTF-8"):
        read(CLEAN, encoding="latin-1")
    assert read(CLEAN.encode("utf-16"), encoding="cp1251") == LINES


def test_a_short_english_text_from_windows(read):
    text = "It’s a fine day and we don’t mind the café.\n"
    assert read(text.encode("cp1252"), preprocess="none") == [text.strip()]
