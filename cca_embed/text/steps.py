"""The named steps of preprocessing that rewrite text.

A step maps a string to a string, in which white space separates words. It sees one piece of the
text at a time (a run without white space), so a corpus costs one call for each *distinct* piece.
"""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Literal

from cca_embed.runtime.errors import InputError
from cca_embed.text.english import STOP_WORDS

URL_PLACEHOLDER = "urlplaceholder"
NUMBER_PLACEHOLDER = "numberplaceholder"
EMAIL_PLACEHOLDER = "emailplaceholder"
PLACEHOLDERS = (URL_PLACEHOLDER, NUMBER_PLACEHOLDER, EMAIL_PLACEHOLDER)
MIN_WORD_LENGTH = 3
MAX_MARKS = 1000

# Invisible, though Unicode files them as marks or letters: the grapheme joiner, Hangul fillers
# and variation selectors.
_ALSO_INVISIBLE = re.compile(
    "[\u034f\u115f\u1160\u180b-\u180f\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)
_URL = re.compile(r"\b(?:(?:https?|ftp)://|www\.)[^\s<>\"]+", re.IGNORECASE)
_BARE_URL = re.compile(r"(?<![\w.-])(?:[a-z\d-]++\.)++[a-z]{2,}/[^\s<>\"]+")
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]++@[\w-]++(?:\.[\w-]++)+")
UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese and Khmer
    "\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af]+"
)
_NUMBER = re.compile(r"(?<![^\W_])\d+(?:[.,:]\d+)*(?:(?:st|nd|rd|th|['’]?s)\b)?")
# UTF-8 that was read as Latin-1 or Windows-1252 has a lead byte's letter before another's sign.
_SECOND_BYTE = "\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ"
_MAY_BE_MOJIBAKE = re.compile(f"[\xc2-\xf4][{_SECOND_BYTE}]")
_IS_MOJIBAKE = re.compile(f"[ÃÄÅÐÑ](?![\xa0«»®“”‘’…–—šž])[{_SECOND_BYTE}]")
_WORD_RUN = re.compile("[\\w'\x80-\U0010ffff]+")
# The exported tokenizer uses these patterns too.
APOSTROPHES = "[’‘´ʼ＇\x92]"
POSSESSIVE = r"'s\b"
WORDS_BEFORE_IS = ["he", "she", "it", "that", "there", "here", "what", "who", "where", "how", "let"]
INNER_APOSTROPHE = (
    r"(?<=n)'(?=t\b)|(?<=[a-z])'(?=(?:re|ve|ll|d|m)\b)"  # won't and they're
    r"|(?<=\bo)'(?=[a-z]{2})|(?<=[а-я])'(?=[яюєї])"  # o'clock, and the Ukrainian м'яч
)
_APOSTROPHES = re.compile(APOSTROPHES)
_POSSESSIVE = re.compile(POSSESSIVE, re.IGNORECASE)
_INNER_APOSTROPHE = re.compile(INNER_APOSTROPHE, re.IGNORECASE)
_BEFORE_IS = re.compile(rf"\b({'|'.join(WORDS_BEFORE_IS)})'(?=s\b)", re.IGNORECASE)
_LETTERS = re.compile(r"[^\W\d_]+")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_DOTTED_I = re.compile("i\u0307+")
_CANNOT = re.compile(r"\b(can)(not)\b", re.IGNORECASE)
_FUSED = re.compile("cannot|gimme|gonna|gotta|lemme|wanna", re.IGNORECASE)
# These are for the regex package, which knows Unicode's properties.
_EMOJI = (
    r"(\p{Regional_Indicator}{2}|[#*0-9]\ufe0f?\u20e3|(?![©®™](?!\ufe0f))\p{Extended_Pictographic}"
    r"(?:[\ufe0e\ufe0f\p{Emoji_Modifier}\U000e0020-\U000e007f]|\u200d\p{Extended_Pictographic})*+)"
)
_NEEDS_SELECTOR = r"(?=\p{Emoji})\P{Emoji_Presentation}(?!\p{Emoji_Modifier})"
_TERM = r"""(?x)
    (?:\#|(?<![\p{L}\p{N}])@)?                           # hashtags and handles
    [\p{L}\p{N}][\p{L}\p{M}\p{N}]*+
    (?:
        (?: [-'&] | _++                                  # IL-6, don't, R&D
          | (?<=\d) [.,:] (?=\d)                         # 0.05
          | (?<=(?<!\w)\p{L}) \. (?=\p{L}(?!\w))         # U.S
        )
        [\p{L}\p{N}][\p{L}\p{M}\p{N}]*+
    )*+
    (?:(?:\+\+?|\#)(?![\p{L}\p{N}]))?                    # CD4+, C++, C#
"""
_PLAIN_PUNCTUATION = str.maketrans("’‐‑", "'--")
_NO_SELECTORS = str.maketrans("", "", "\ufe0e\ufe0f")


class _Translation(dict[int, str]):
    """A table for ``str.translate`` that looks at each character when it first meets it."""

    def __init__(self, rule: Callable[[str], str]) -> None:
        self._rule = rule

    def __missing__(self, code: int) -> str:
        self[code] = self._rule(chr(code))
        return self[code]


_VISIBLE = _Translation(
    lambda c: "" if unicodedata.category(c) == "Cf" or _ALSO_INVISIBLE.match(c) else c
)
_WORD_CHARACTERS = _Translation(lambda c: c if unicodedata.category(c)[0] in "LMN" else " ")
_WORD_CHARACTERS[ord("_")] = "_"
_IS_MARK = _Translation(
    lambda c: "m" if unicodedata.combining(unicodedata.normalize("NFKD", c)[0]) else " "
)
_PLAIN = _Translation(
    lambda c: unicodedata.normalize("NFKC", c) if "ﬀ" <= c <= "ﬆ" else _VISIBLE[ord(c)]
)


def _normal_form(form: Literal["NFC", "NFD", "NFKC"], text: str) -> str:
    """Python sorts a run of combining marks in quadratic time, hence the limit."""
    if len(text) > MAX_MARKS and "m" * (MAX_MARKS + 1) in text.translate(_IS_MARK):
        raise InputError(
            f"The text that starts {text[:8]!a} has over {MAX_MARKS:,} combining marks in a row, "
            'which is the limit. Remove it, or use `preprocess="none"`.'
        )
    return unicodedata.normalize(form, text)


def fix_mojibake(text: str) -> str:
    """Restore UTF-8 that was once read as Latin-1 or Windows-1252, by ftfy: fÃ¼r becomes für."""
    return _WORD_RUN.sub(_restored, text) if _MAY_BE_MOJIBAKE.search(text) else text


def _restored(run: re.Match[str]) -> str:
    if not _MAY_BE_MOJIBAKE.search(run[0]):
        return run[0]
    from ftfy import fix_encoding

    # ftfy judges by context, and leaves a lone nÃ¥r or siÄ™. Plain mojibake before it settles that.
    context = "Ã© " if _IS_MOJIBAKE.search(run[0]) else " "
    return fix_encoding(context + run[0]).partition(" ")[2]


def normalize(text: str) -> str:
    """Drop invisible formatting characters, write out ligatures and compose accents (NFC)."""
    return text if text.isascii() else _normal_form("NFC", text.translate(_PLAIN))


def normalize_keeping_ligatures(text: str) -> str:
    """Drop invisible formatting characters and compose accents (NFC)."""
    return _normal_form("NFC", text.translate(_VISIBLE))


def nfkc(text: str) -> str:
    """Replace every compatibility character by its plain form: ２ and ² become 2."""
    return _normal_form("NFKC", text)


def lowercase(text: str) -> str:
    """Lower-case. Turkish İ becomes a plain i, not an i with a second dot."""
    if text.isascii():
        return text.lower()
    lowered = _normal_form("NFD", text).lower()
    lowered = _DOTTED_I.sub("i", lowered) if "\u0307" in lowered else lowered
    return unicodedata.normalize("NFC", lowered)


def turkish_lowercase(text: str) -> str:
    """Lower-case as in Turkish and Azerbaijani: I becomes ı, and İ becomes i."""
    return lowercase(_normal_form("NFC", text).replace("I", "ı"))


def segment(text: str, gap: str = " ") -> str:
    """Put spaces between the words of Chinese, Japanese, Thai, Lao, Khmer and Burmese, by ICU."""
    if not UNSPACED.search(text):
        return text
    from icu4py.breakers import WordBreaker

    return UNSPACED.sub(lambda run: gap.join(["", *WordBreaker(run[0], "und"), ""]), text)


def find_words(text: str) -> str:
    """Keep words as :func:`keep_words` does, but with English contractions whole and no 's.

    Any other apostrophe separates words, as French and Italian elisions need.

    Examples
    --------
    >>> find_words("America’s won't, it's l'homme").split()
    ['America', "won't", "it's", 'l', 'homme']
    """
    text = text if text.isascii() else _APOSTROPHES.sub("'", text)
    stem, apostrophe, rest = text.partition("'")
    if not apostrophe or (rest == "s" and stem.isalnum() and stem.lower() not in WORDS_BEFORE_IS):
        return keep_words(stem)
    # An apostrophe that stays is set aside as the letter ʼ, which the first line has just removed.
    text = _INNER_APOSTROPHE.sub("ʼ", _POSSESSIVE.sub(" ", _BEFORE_IS.sub(r"\1ʼ", text)))
    return keep_words(text).replace("ʼ", "'")


def keep_words(text: str) -> str:
    """Keep runs of letters, marks, digits and inner underscores."""
    if text.isalnum():
        return text
    runs = text.translate(_WORD_CHARACTERS).split()
    return " ".join([run if run.isalnum() else _trim(run) for run in runs])


def _trim(run: str) -> str:
    """Cut a run to start at a letter or digit. A mark before that belonged to something dropped."""
    first = _LETTER_OR_DIGIT.search(run)
    return run[first.start() :].rstrip("_") if first else ""


def keep_alphanumeric(text: str) -> str:
    """Turn everything but letters, their marks and digits into spaces."""
    return keep_words(text.replace("_", " "))


def keep_terms(text: str) -> str:
    """Keep words with their inner punctuation, hashtags and emoji. It normalises the words too."""
    if text.isascii() and text.isalnum():
        return text
    emoji, needs_selector, term = _term_patterns()
    parts = emoji.split(text)
    parts[::2] = [
        " ".join(term.findall(normalize(part).translate(_PLAIN_PUNCTUATION))) for part in parts[::2]
    ]
    # Each emoji gets its standard form, so that ❤ and ❤️ are one word.
    parts[1::2] = [
        needs_selector.sub("\\g<0>\ufe0f", part.translate(_NO_SELECTORS)) for part in parts[1::2]
    ]
    return " ".join(parts)


@cache
def _term_patterns() -> list[re.Pattern[str]]:
    import regex

    return [regex.compile(pattern) for pattern in (_EMOJI, _NEEDS_SELECTOR, _TERM)]


def replace_addresses(text: str) -> str:
    """Replace web addresses, also bare ones such as t.co/x, and e-mail addresses."""
    if "." not in text:
        return text
    text = _EMAIL.sub(f" {EMAIL_PLACEHOLDER} ", text) if "/" not in text else text
    return _BARE_URL.sub(f" {URL_PLACEHOLDER} ", replace_urls(text))


def replace_urls(text: str) -> str:
    """Replace each web address by ``urlplaceholder``."""
    return _URL.sub(f" {URL_PLACEHOLDER} ", text)


def replace_numbers(text: str) -> str:
    """Replace 7, 1,000.5, 9:30, 21st or 1990s by ``numberplaceholder``. Names like mp3 stay."""
    return _NUMBER.sub(f" {NUMBER_PLACEHOLDER} ", text)


def expand_contractions(text: str) -> str:
    """Write out English contractions: aren't becomes are not."""
    import contractions

    # The library matches on a lower-cased copy, whose offsets an İ would shift.
    fixed = contractions.fix(text.replace("İ", "I").replace("’", "'"), slang=False)
    return _CANNOT.sub(r"\1 \2", fixed)


def lemmatize(text: str) -> str:
    """Replace each English word by its lemma, in lower case: talked becomes talk."""
    return _LETTERS.sub(lambda match: _lemma(match[0]), text)


@lru_cache(maxsize=2**18)
def _lemma(word: str) -> str:
    if word in PLACEHOLDERS:
        return word
    import simplemma

    lemma = simplemma.lemmatize(word, lang="en").lower()
    return lemma if lemma.isalpha() else word


def treebank(text: str) -> str:
    """Apply NLTK's word tokenizer, which splits off punctuation and clitics."""
    # Among bare words it splits only six, so most pieces are spared its thirty patterns.
    if text.replace(" ", "").isalnum() and not _FUSED.search(text):
        return text
    return " ".join(_treebank_tokenizer()(text))


@cache
def _treebank_tokenizer() -> Callable[[str], list[str]]:
    from nltk.tokenize import NLTKWordTokenizer

    return NLTKWordTokenizer().tokenize


def drop_stop_words(text: str) -> str:
    """Drop English function words."""
    return " ".join(word for word in text.split() if word.lower() not in STOP_WORDS)


def drop_short_words(text: str) -> str:
    """Drop words of fewer than three characters."""
    return " ".join(word for word in text.split() if len(word) >= MIN_WORD_LENGTH)


TEXT_STEPS: dict[str, Callable[[str], str]] = {
    step.__name__.replace("_", "-"): step
    for step in (
        fix_mojibake,
        nfkc,
        segment,
        normalize,
        replace_urls,
        replace_addresses,
        turkish_lowercase,
        lowercase,
        expand_contractions,
        replace_numbers,
        lemmatize,
        find_words,
        keep_words,
        keep_alphanumeric,
        keep_terms,
        treebank,
        drop_stop_words,
        drop_short_words,
    )
}
