"""Preprocessing schemes: sequences of named steps."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain

from cca_embed.runtime.errors import InputError
from cca_embed.text.markup import MARKUP_STEPS, SIGNS_OF_MARKUP
from cca_embed.text.sentence_ends import boundary_flags
from cca_embed.text.steps import TEXT_STEPS, normalize_keeping_ligatures

Scheme = str | list[str]
"""Preprocessing as a file keeps it: a scheme's name, or else the names of the steps."""

JOIN_WRAPPED_LINES = "join-wrapped-lines"
SPLIT_SENTENCES = "split-sentences"
LIMIT_REPEATS = "limit-repeats"
DROP_RARE_WORDS = "drop-rare-words"
DROP_SHORT_SENTENCES = "drop-short-sentences"
MIN_WORD_COUNT = 10
MIN_SENTENCE_LENGTH = 2

# Steps act on the lines, then on the running text, then on its pieces, and last on the tokens.
_ORDER = (
    [JOIN_WRAPPED_LINES],
    ["strip-markup", "strip-html"],
    ["drop-addresses"],
    [SPLIT_SENTENCES],
    ["fix-mojibake"],
    [step for step in TEXT_STEPS if step != "fix-mojibake"],
    [LIMIT_REPEATS],
    [DROP_RARE_WORDS],
    [DROP_SHORT_SENTENCES],
)
_STAGES = {step: stage for stage, steps in enumerate(_ORDER) for step in steps}
_ASCII_SPACED = re.compile("[^ \t-\r\x1c-\x1f]+")
# After a scheme's own steps these would come too late, so beside a scheme they go first.
_EARLY = {
    "nfkc",
    "segment",
    "turkish-lowercase",
    "replace-urls",
    "replace-addresses",
    "replace-numbers",
    "expand-contractions",
}
_WITH_LIGATURES = TEXT_STEPS | {"normalize": normalize_keeping_ligatures}
_SHARED = (
    SPLIT_SENTENCES,
    "normalize",
    "replace-urls",
    "lowercase",
    "expand-contractions",
    "replace-numbers",
)
SCHEMES: dict[str, tuple[str, ...]] = {
    "none": (),
    "default": (
        JOIN_WRAPPED_LINES,
        "strip-html",
        "drop-addresses",
        "fix-mojibake",
        "segment",
        "normalize",
        "find-words",
        "lowercase",
        LIMIT_REPEATS,
    ),
    "terms": (
        JOIN_WRAPPED_LINES,
        "strip-html",
        "fix-mojibake",
        "replace-addresses",
        "segment",
        "keep-terms",
        "lowercase",
        LIMIT_REPEATS,
    ),
    # Ruan (2022), Table 6.1.
    "light": (*_SHARED, "keep-alphanumeric", "treebank"),
    "heavy": (
        *_SHARED,
        "lemmatize",
        "keep-alphanumeric",
        "treebank",
        "drop-stop-words",
        "drop-short-words",
        DROP_RARE_WORDS,
        DROP_SHORT_SENTENCES,
    ),
}
_STORED_SCHEMES = {
    "default": ("normalize", "keep-words", "lowercase"),
    "terms": ("strip-markup", "replace-addresses", "keep-terms", "lowercase"),
}


@dataclass(frozen=True)
class Preprocessor:
    """Named steps that turn text into words. Get one from :func:`get_preprocessor`.

    Attributes
    ----------
    steps : tuple of str
        The steps' names, in order.
    """

    steps: tuple[str, ...]

    def __post_init__(self) -> None:
        for step in self.steps:
            if not isinstance(step, str) or step not in _STAGES:
                raise InputError(
                    f"There is no preprocessing called {step!r}. Choose a scheme "
                    f"({', '.join(SCHEMES)}), steps, or both with commas between. The steps are: "
                    f"{', '.join(_STAGES)}."
                )
        stages = [_STAGES[step] for step in self.steps]
        if stages != sorted(stages):
            raise InputError(
                "These preprocessing steps cannot run in this order. Put them as "
                f"{','.join(sorted(self.steps, key=_STAGES.__getitem__))}."
            )

    def __str__(self) -> str:
        return self.spec if isinstance(self.spec, str) else ",".join(self.steps)

    @property
    def spec(self) -> Scheme:
        """The scheme's name, or else the list of steps, as JSON holds it."""
        names = (name for name, steps in SCHEMES.items() if steps == self.steps)
        return next(names, list(self.steps))

    @property
    def depends_on_corpus(self) -> bool:
        """Whether a line's words depend on the other lines, so that counts cannot be merged."""
        return DROP_RARE_WORDS in self.steps

    @property
    def joins_wrapped_lines(self) -> bool:
        """Whether the unit "auto" joins wrapped lines. Otherwise it means "line"."""
        return JOIN_WRAPPED_LINES in self.steps

    @property
    def fixes_mojibake(self) -> bool:
        """Whether pieces keep their wide spaces, which mojibake has in the middle of words."""
        return "fix-mojibake" in self.steps

    @property
    def splits_at_punctuation(self) -> bool:
        """Whether the steps cut at ASCII punctuation and do no more to ASCII than lower-case it."""
        steps = [step for step in self.steps if step in TEXT_STEPS or step == SPLIT_SENTENCES]
        last_two = ["keep-words", "lowercase"], ["find-words", "lowercase"]
        return steps[-2:] in last_two and set(steps[:-2]) <= {
            "fix-mojibake",
            "segment",
            "normalize",
        }

    def pieces(self, text: str) -> list[str]:
        """The runs of text between spaces, without markup. Each gives its words on its own."""
        if any(map(text.__contains__, SIGNS_OF_MARKUP)):
            data = text.encode("utf-8", "surrogatepass")
            for step in filter(None, map(MARKUP_STEPS.get, self.steps)):
                data = step(data)
            text = data.decode("utf-8", "surrogatepass")
        if ("\xa0" in text or "\x85" in text) and self.fixes_mojibake:
            return _ASCII_SPACED.findall(text)
        return text.split()

    def words(self, text: str, *, ligatures: bool = False) -> list[str]:
        """The words of a query or document.

        The steps that concern a corpus (lines, repeats, rare words and short sentences) are left
        out. With ``ligatures``, ``normalize`` leaves ﬁ and its like, as the vocabulary of a model
        file may hold them.
        """
        functions = _WITH_LIGATURES if ligatures else TEXT_STEPS
        return list(chain.from_iterable(self._rewrite(self.pieces(text), functions)))

    def rewrite_pieces(self, lines: str) -> tuple[bytes, list[int], list[int]]:
        """Preprocess a piece on each line, for the tokeniser.

        Returns all the words, each piece's number of them, and its sentence boundary flags.
        """
        pieces = lines.split("\n")
        words = self._rewrite(pieces, TEXT_STEPS)
        splits = SPLIT_SENTENCES in self.steps
        return (
            " ".join(chain.from_iterable(words)).encode("utf-8", "surrogatepass"),
            list(map(len, words)),
            list(map(boundary_flags, pieces)) if splits else [0] * len(pieces),
        )

    def _rewrite(
        self, pieces: list[str], functions: dict[str, Callable[[str], str]]
    ) -> list[list[str]]:
        for step in filter(None, map(functions.get, self.steps)):
            pieces = list(map(step, pieces))
        return list(map(str.split, pieces))


def migrate_scheme(stored: Scheme | None) -> Scheme | None:
    """The steps that a scheme's name stood for in files of formats 1 and 2."""
    steps = _STORED_SCHEMES.get(stored) if isinstance(stored, str) else None
    return stored if steps is None else Preprocessor(steps).spec


PreprocessSpec = str | Sequence[str] | Preprocessor


def get_preprocessor(spec: PreprocessSpec) -> Preprocessor:
    """Look up a preprocessing scheme, or compose one from steps.

    Parameters
    ----------
    spec : str, sequence of str or Preprocessor
        A scheme: ``"default"``, ``"none"``, ``"terms"``, ``"light"`` or ``"heavy"``. Or steps, with
        or without a scheme among them, in a list or joined by commas. Beside a scheme, each step
        goes where it can work.

    Notes
    -----
    The steps are, from first to last:

    ``join-wrapped-lines``
        Joins lines that were wrapped to a fixed width, if ``unit`` is "auto".
    ``strip-html``, ``strip-markup``
        Decode entities, and remove HTML's tags or all tags. A tag lies on one line, and its
        attributes need an equals sign. The text between tags stays, even a script's.
    ``drop-addresses``
        Removes web addresses, also bare ones with a path, and e-mail addresses.
    ``split-sentences``
        Puts each sentence on its own line, by the rule of :func:`split_sentences`.
    ``fix-mojibake``
        Restores UTF-8 that was read as Latin-1 or Windows-1252.

    The next ones come in any order, and see one run of text between spaces at a time:

    ``segment``
        Splits Chinese, Japanese, Thai, Lao, Khmer and Burmese into words.
    ``normalize``, ``nfkc``
        The first composes accents, writes out ligatures and drops invisible characters. The second
        gives every compatibility character its plain form. These and the lower-casing steps refuse
        over 1,000 combining marks in a row.
    ``replace-urls``, ``replace-addresses``, ``replace-numbers``
        Put ``urlplaceholder``, ``emailplaceholder`` and ``numberplaceholder`` in their places.
    ``lowercase``, ``turkish-lowercase``
        Lower-case. In the second, I becomes ı.
    ``expand-contractions``, ``lemmatize``, ``treebank``
        Apply the contractions package, simplemma's English lemmas and NLTK's word tokenizer.
    ``keep-alphanumeric``, ``keep-words``, ``find-words``, ``keep-terms``
        Keep letters, marks and digits. The second also keeps inner underscores, the third English
        contractions too, and the fourth all inner punctuation, hashtags and emoji.
    ``drop-stop-words``, ``drop-short-words``
        Drop English function words, and words of under three characters.

    The last ones need the whole corpus:

    ``limit-repeats``
        Keeps five copies at most of a line of eight tokens or more.
    ``drop-rare-words``
        Drops words that occur under ten times, so that those on either side become neighbours.
        Counts made with it cannot be merged.
    ``drop-short-sentences``
        Drops lines of one word.

    "light" and "heavy" follow Table 6.1 of Ruan (2022). The thesis names neither its lemmatiser nor
    its stop words, so the tokens can differ from its own.

    Examples
    --------
    >>> get_preprocessor("default").words("Don't re-read İstanbul's 2 maps")
    ["don't", 're', 'read', 'istanbul', '2', 'maps']
    >>> get_preprocessor(["replace-numbers", "keep-words"]).words("Route 66!")
    ['Route', 'numberplaceholder']
    >>> get_preprocessor("default,drop-stop-words").words("Fish &amp; chips<br />and peas")
    ['fish', 'chips', 'peas']
    """
    if isinstance(spec, Preprocessor):
        return spec
    if isinstance(spec, str):
        spec = spec.split(",")
    if not isinstance(spec, Sequence) or not all(isinstance(name, str) for name in spec):
        return Preprocessor(tuple(spec) if isinstance(spec, Sequence) else (spec,))  # refused there
    names = [name.strip().replace("_", "-") for name in spec]
    if SCHEMES.keys().isdisjoint(names):
        return Preprocessor(tuple(names))
    included = {step for name in names for step in SCHEMES.get(name, ())}
    names = sorted((name for name in names if name not in included), key=lambda n: n not in _EARLY)
    steps = dict.fromkeys(step for name in names for step in SCHEMES.get(name, (name,)))
    return Preprocessor(tuple(sorted(steps, key=lambda step: _STAGES.get(step, 0))))
