"""Terms: a word, or several forms that are pooled, as in ``immigr*`` and ``migrant|refugee``."""

import re
from collections.abc import Iterable, Mapping
from fnmatch import translate
from typing import NamedTuple

import numpy as np

from cca_embed.embeddings.lookup import Lookup, quoted, shortened
from cca_embed.runtime.errors import InputError
from cca_embed.text import Tokens, join_phrases

_SHOWN = 12


class Term(NamedTuple):
    """What is looked for in a corpus.

    Attributes
    ----------
    name : str
        A word as the corpus spells it, or a pattern as it was typed.
    ids : int array
        The numbers of its forms among the corpus's words, in rising order.
    forms : mapping
        Each form's count, the commonest first. An alternative that does not occur has 0.
    """

    name: str
    ids: np.ndarray
    forms: Mapping[str, int]

    @classmethod
    def of_word(cls, tokens: Tokens, number: int) -> "Term":
        """One of the corpus's words."""
        word = tokens.words[number]
        return cls(word, np.array([number]), {word: int(tokens.frequencies[number])})

    @property
    def pooled(self) -> bool:
        """Whether it was asked for as a pattern."""
        return [self.name] != list(self.forms)

    def describe(self) -> str:
        """A sentence that lists the forms with their counts."""
        forms = [f"{shortened(form)} ({n:,})" for form, n in self.forms.items()]
        more = f" and {len(forms) - _SHOWN:,} more" if len(forms) > _SHOWN else ""
        return f"{quoted(self.name)} stands for {', '.join(forms[:_SHOWN])}{more}."


def find_terms(queries: Iterable[str], tokens: Tokens) -> tuple[list[Term], dict[str, str]]:
    """The distinct terms that occur, and for each other query why it does not.

    Examples
    --------
    >>> from cca_embed.text import tokenize
    >>> (term,), _ = find_terms(["Tax*|levy"], tokenize(["Taxes and more taxes", "A tax"]))
    >>> term.describe()
    "'Tax*|levy' stands for taxes (2), tax (1), levy (0)."
    """
    lookup = Lookup(tokens.words, tokens.preprocess, tokens.phrases)
    terms: dict[str, Term] = {}
    unknown = {}
    for query in queries:
        if not _is_pattern(query, lookup):
            if (row := lookup.find(query)) is None:
                unknown[query] = _why_absent(query, lookup)
            else:
                terms[tokens.words[row]] = Term.of_word(tokens, row)
            continue
        matches = {
            part: _matches(part, lookup) for part in map(str.strip, query.split("|")) if part
        }
        if ids := sorted({row for rows in matches.values() for row in rows}):
            forms = {tokens.words[row]: int(tokens.frequencies[row]) for row in ids}
            absent = {part: 0 for part, rows in matches.items() if not rows}
            terms[query] = Term(query, np.array(ids), forms | absent)
        else:
            unknown[query] = f"No word of the corpus matches {quoted(query)}."
    return list(terms.values()), unknown


def join_named_phrases(tokens: Tokens, queries: Iterable[str]) -> Tokens:
    """The corpus in which each query of several words, or such an alternative, is one token."""
    lookup = Lookup(tokens.words, tokens.preprocess, tokens.phrases)
    parts = (part for query in queries for part in query.split("|") if "*" not in part)
    spelled = (lookup.preprocessed(part) for part in parts if lookup.find(part) is None)
    return join_phrases(tokens, [" ".join(words) for words in spelled if len(words) > 1])


def expand_terms(words: Iterable[str], tokens: Tokens) -> list[str]:
    """A word list in which each pattern gives way to its forms. One without any stays as it is."""
    lookup, expanded = Lookup(tokens.words, tokens.preprocess, tokens.phrases), []
    for word in words:
        for part in map(str.strip, word.split("|")) if _is_pattern(word, lookup) else [word]:
            rows = _matches(part, lookup) if _is_pattern(part, lookup) else []
            expanded += [tokens.words[row] for row in rows] or [part]
    return [*filter(None, dict.fromkeys(expanded))]


def _why_absent(query: str, lookup: Lookup) -> str:
    if " ".join(lookup.preprocessed(query)) not in lookup.phrases:
        return str(lookup.unknown(query))
    apart = ", unless as part of another" if len(lookup.phrases) > 1 else ""
    return f"The phrase {quoted(query)} does not occur{apart}."


def _is_pattern(query: str, lookup: Lookup) -> bool:
    """A corpus that keeps its punctuation may have a word such as ``river|NOUN``."""
    return ("*" in query or "|" in query) and query not in lookup.rows


def _matches(part: str, lookup: Lookup) -> list[int]:
    """The rows of a word, or of all that fit a pattern in which ``*`` is any run of letters."""
    if "*" not in part:
        return [] if (row := lookup.find(part)) is None else [row]
    if not part.strip("* "):
        raise InputError(f"{quoted(part)} would pool every word. Give some letters, as in 'tax*'.")
    typed = "_".join(part.split())
    # Each run of letters is spelled as the corpus would spell it, if that leaves it whole.
    runs = [(run, lookup.preprocessed(run)) for run in typed.split("*")]
    spelled = "*".join(words[0] if len(words) == 1 else run.lower() for run, words in runs)
    for pattern in (typed, typed.lower(), spelled):
        fits = re.compile(translate(re.sub(r"[?\[]", r"[\g<0>]", pattern))).match
        if rows := [row for row, word in enumerate(lookup.words) if fits(word)]:
            return rows
    return []
