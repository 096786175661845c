"""Preprocessing schemes: sequences of named steps."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain

from cca_embed.runtime.errors import InputError
from cca_embed.text.sentence_ends import boundary_flags
from cca_embed.text.steps import TEXT_STEPS, normalize_keeping_ligatures
from cca_embed.text.tags import STRIP_MARKUP, strip_markup

Scheme = str | list[str]
"""Preprocessing as a file keeps it: a scheme's name, or else the names of the steps."""

SPLIT_SENTENCES = "split-sentences"
DROP_RARE_WORDS = "drop-rare-words"
DROP_SHORT_SENTENCES = "drop-short-sentences"
MIN_WORD_COUNT = 10
MIN_SENTENCE_LENGTH = 2

_STAGES = {
    STRIP_MARKUP: -1,
    SPLIT_SENTENCES: 0,
    **dict.fromkeys(TEXT_STEPS, 1),
    DROP_RARE_WORDS: 2,
    DROP_SHORT_SENTENCES: 3,
}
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
    "default": ("normalize", "keep-words", "lowercase"),
    "terms": (STRIP_MARKUP, "replace-addresses", "keep-terms", "lowercase"),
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
    "terms": (STRIP_MARKUP, "replace-addresses", "keep-terms", "lowercase"),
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
                f"These preprocessing steps cannot run in this order. Put {SPLIT_SENTENCES} first, "
                f"or after {STRIP_MARKUP}, and end with {DROP_RARE_WORDS} and then "
                f"{DROP_SHORT_SENTENCES}."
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
    def strips_markup(self) -> bool:
        """Whether tags and entities go before the text is cut into pieces."""
        return STRIP_MARKUP in self.steps

    def pieces(self, text: str) -> list[str]:
        """The runs of text between spaces, of which each gives its words on its own."""
        return (strip_markup(text) if self.strips_markup else text).split()

    def words(self, text: str, *, ligatures: bool = False) -> list[str]:
        """The words of a query or document.

        The steps that concern a corpus (sentence boundaries, rare words and short sentences) are
        left out. With ``ligatures``, ``normalize`` leaves ﬁ and its like, as the vocabulary of a
        model file may hold them.
        """
        steps = _WITH_LIGATURES if ligatures else TEXT_STEPS
        return [word for piece in self.pieces(text) for word in self._rewrite(piece, steps)]

    def rewrite_pieces(self, text: str) -> tuple[bytes, list[int], list[int]]:
        """For the tokeniser: all the words, each piece's number of them, and its boundary flags."""
        pieces = text.split()
        words = [self._rewrite(piece, TEXT_STEPS) for piece in pieces]
        splits = SPLIT_SENTENCES in self.steps
        return (
            " ".join(chain.from_iterable(words)).encode("utf-8", "surrogatepass"),
            list(map(len, words)),
            list(map(boundary_flags, pieces)) if splits else [0] * len(pieces),
        )

    def _rewrite(self, piece: str, steps: dict[str, Callable[[str], str]]) -> list[str]:
        for name in self.steps:
            if step := steps.get(name):
                piece = step(piece)
        return piece.split()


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
        or without a scheme among them, in a list or joined by commas.

    Examples
    --------
    >>> get_preprocessor("default").words("Don't re-read İstanbul's 2 maps")
    ['don', 't', 're', 'read', 'istanbul', 's', '2', 'maps']
    >>> get_preprocessor(["replace-numbers", "keep-words"]).words("Route 66!")
    ['Route', 'numberplaceholder']
    >>> get_preprocessor("strip-markup,default").words("Fish &amp; chips<br />Peas")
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
    names.sort(key=lambda name: name not in _EARLY)
    steps = dict.fromkeys(step for name in names for step in SCHEMES.get(name, (name,)))
    return Preprocessor(tuple(sorted(steps, key=lambda step: _STAGES.get(step, 0))))
