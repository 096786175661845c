import textwrap

import numpy as np
import pytest

from cca_embed.datasets import sample_corpus
from cca_embed.text import passages, tokenize


def places(tokens, word):
    return np.flatnonzero(np.concatenate(list(tokens.blocks())) == tokens.words.index(word))


def quoted(texts, word, width=2, **options):
    tokens = tokenize(texts, **options)
    return tokens.passages(places(tokens, word), width)


@pytest.mark.parametrize("scheme", ["default", "light"])
@pytest.mark.parametrize("n_documents", [1, 20])
def test_every_use_of_a_common_word_is_quoted_from_its_own_place(monkeypatch, scheme, n_documents):
    monkeypatch.setattr(passages, "_PIECES_AT_ONCE", 500)
    paragraphs = [textwrap.fill(text, break_on_hyphens=False) for text in sample_corpus()[:200]]
    texts = ["\n\n".join(part) for part in np.array_split(paragraphs, n_documents)]
    expected = [
        (" ".join(pieces[max(0, at - 5) : at]), piece, " ".join(pieces[at + 1 : at + 6]))
        for pieces in map(str.split, texts)
        for at, piece in enumerate(pieces)
        for _ in range(
            "".join(c if c.isalnum() else " " for c in piece.lower()).split().count("the")
        )
    ]
    assert len(expected) > 500
    assert quoted(texts, "the", 5, preprocess=scheme) == expected


def test_a_short_line_is_not_mistaken_for_words_of_another():
    text = "For freedom now.\nFREEDOM!\nSo.\nFreedom?\nEnd"
    assert quoted([text], "freedom", 1) == [
        ("For", "freedom", "now."),
        ("now.", "FREEDOM!", "So."),
        ("So.", "Freedom?", "End"),
    ]


@pytest.mark.parametrize(
    ("text", "word", "passage"),
    [
        ('<a href="x">Go</a> &amp; Fish t.co/x<br />Now', "fish", ("Go &", "Fish", "t.co/x Now")),
        ("They won’t, America’s Best", "america", ("They won’t,", "America’s", "Best")),
        ("Et VoilÃ\xa0 FÃ¼r Sie", "für", ("Et Voilà", "Für", "Sie")),
        ("Hi 我们喜欢北京的天气。", "北京", ("我们喜欢", "北京", "的天气")),
    ],
)
def test_passages_survive_the_steps_of_the_default(text, word, passage):
    assert quoted([text], word) == [passage]


def test_positions_may_repeat_and_come_in_any_order():
    tokens = tokenize(["One, Two!", "Three."]).take([0, 0, 1])
    words = [passage.word for passage in tokens.passages([6, 1, 4, 1])]
    assert words == ["Three.", "Two!", "Two!", "Two!"]
