"""A model's preprocessing and phrases, as a Hugging Face tokenizer."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import groupby
from typing import TYPE_CHECKING

from cca_embed.embeddings.contents import Contents
from cca_embed.embeddings.lookup import Lookup
from cca_embed.runtime.errors import InputError, log
from cca_embed.text import preprocess
from cca_embed.text.markup import ADDRESS
from cca_embed.text.phrases import phrase_token
from cca_embed.text.steps import (
    APOSTROPHES,
    INNER_APOSTROPHE,
    POSSESSIVE,
    UNSPACED,
    WORDS_BEFORE_IS,
)

if TYPE_CHECKING:
    from tokenizers import Tokenizer

UNKNOWN = "[ UNK ]"  # no word has spaces, and no phrase these brackets

# A rule is the name of one of the library's normalizers, or a pattern and its replacement.
Rule = str | tuple[str, str]
_LOWERCASE: list[Rule] = [
    "NFD",
    (r"(?<=[\p{L}\p{M}])Σ(?!\p{L})", "ς"),
    "Lowercase",
    (r"i\x{307}+", "i"),
    "NFC",
]
_KEEP_WORDS: list[Rule] = [
    (r"[^\p{L}\p{M}\p{N}_]+", " "),
    (r"(?<!\S)[\p{M}_]+|(?<!_)_+(?!\S)", ""),
]
_INVISIBLE = (
    r"[\p{Cf}\x{34f}\x{115f}\x{1160}\x{180b}-\x{180f}\x{3164}\x{fe00}-\x{fe0f}\x{ffa0}"
    r"\x{e0100}-\x{e01ef}]"
)
# The letter ʼ stands for an apostrophe that stays, as in ``find_words``.
_FIND_WORDS: list[Rule] = [
    (APOSTROPHES, "'"),
    *((rf"(?i)(?<=\b{word})'(?=s\b)", "ʼ") for word in WORDS_BEFORE_IS),
    (rf"(?i){POSSESSIVE}", " "),
    (rf"(?i){INNER_APOSTROPHE}", "ʼ"),
    *_KEEP_WORDS,
    ("ʼ", "'"),
]
RULES: dict[str, list[Rule]] = {
    "normalize": [
        *((ligature, unicodedata.normalize("NFKC", ligature)) for ligature in "ﬀﬁﬂﬃﬄﬅﬆ"),
        (_INVISIBLE, ""),
        "NFC",
    ],
    "nfkc": ["NFKC"],
    "lowercase": _LOWERCASE,
    "turkish-lowercase": ["NFC", ("I", "ı"), *_LOWERCASE],
    "find-words": _FIND_WORDS,
    "keep-words": _KEEP_WORDS,
    "keep-alphanumeric": [("_", " "), *_KEEP_WORDS],
    # These concern a corpus, and never apply to a document.
    preprocess.JOIN_WRAPPED_LINES: [],
    preprocess.LIMIT_REPEATS: [],
    preprocess.SPLIT_SENTENCES: [],
    preprocess.DROP_RARE_WORDS: [],
    preprocess.DROP_SHORT_SENTENCES: [],
    # A tokenizer cannot do these, but they leave clean text of a spaced script as it is.
    "strip-html": [],
    "fix-mojibake": [],
    "segment": [],
    "drop-addresses": [(ADDRESS, " ")],
}


def build_tokenizer(model: Contents) -> tuple["Tokenizer", list[int]]:
    """The tokenizer, and the model's row for each of its tokens but the last, which is unknown."""
    from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers

    rules = [rule for step in _steps(model) for rule in RULES[step]] + [(r"[\s\x1c-\x1f]+", " ")]
    rows = Lookup(model.words, None).rows
    # A tokenizer cannot join words, so a phrase is also listed as the text spells it.
    rows |= {
        phrase: rows[token] for phrase in model.phrases if (token := phrase_token(phrase)) in rows
    }
    numbers = {token: number for number, token in enumerate([*rows, UNKNOWN])}

    tokenizer = Tokenizer(models.WordLevel(numbers, UNKNOWN))
    tokenizer.normalizer = normalizers.Sequence(
        [
            getattr(normalizers, rule)()
            if isinstance(rule, str)
            else normalizers.Replace(Regex(rule[0]), rule[1])
            for rule in rules
        ]
    )
    pattern = rf"{_longest_of(model.phrases)}(?!\S)|\S+" if model.phrases else r"\S+"
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(pattern), "removed", invert=True)
    return tokenizer, list(rows.values())


def _steps(model: Contents) -> tuple[str, ...]:
    steps = preprocess.get_preprocessor(model.preprocess or "none").steps
    if model.preprocess is None:
        # A few entries such as </s> or UNK say nothing about the rest.
        cased = sum(word != word.lower() for word in model.words) > len(model.words) / 100
        steps = tuple(s for s in preprocess.SCHEMES["default"] if s != "lowercase" or not cased)
        log.info("The vectors' preprocessing is unknown. The tokenizer has %s.", ", ".join(steps))
    if missing := [step for step in steps if step not in RULES]:
        raise InputError(
            f"A model2vec tokenizer cannot follow this model's preprocessing ({', '.join(missing)}"
            '), so it would miss words. Train with `preprocess="default"` or `preprocess="none"`, '
            "or export to another format."
        )
    n_unspaced = sum(map(bool, map(UNSPACED.match, model.words)))
    if "segment" in steps and n_unspaced > len(model.words) / 2:
        raise InputError(
            "A model2vec tokenizer cannot split Chinese, Japanese or Thai into this model's words. "
            'Export to another format, or segment all text yourself and use `preprocess="none"`.'
        )
    return steps


def _longest_of(texts: Iterable[str]) -> str:
    """A pattern that tries longer texts first. It is nested, so that their number hardly counts."""
    branches = []
    for first, group in groupby(sorted(texts, reverse=True), key=lambda text: text[:1]):
        members = list(group)
        if len(members) == 1 or not first:
            branches.append(re.escape(members[0]))
        else:
            branches.append(re.escape(first) + _longest_of(text[1:] for text in members))
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"
