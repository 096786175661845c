"""The rule for joining phrases, in plain Python. ``joining.py`` applies it to a whole corpus."""

import hashlib
from collections.abc import Iterable, Sequence


def phrase_token(phrase: str) -> str:
    """The word that stands for a phrase: ``rule of law`` is ``rule_of_law``."""
    return phrase.replace(" ", "_")


def used_phrases(phrases: Iterable[str], words: Iterable[str]) -> tuple[str, ...]:
    """The phrases whose tokens are among a corpus's ``words``.

    Files store only these, since a listed phrase that never occurs may be a secret.
    """
    tokens = {phrase: phrase_token(phrase) for phrase in phrases}
    present = set(tokens.values()).intersection(words) if tokens else set()
    return tuple(phrase for phrase, token in tokens.items() if token in present)


def phrase_digest(phrases: Iterable[str]) -> str:
    """A digest of a set of phrases, by which counts show that they joined the same ones."""
    listed = "\n".join(sorted(set(phrases))).encode("utf-8", "surrogatepass")
    return hashlib.sha256(listed).hexdigest()[:16]


class Joiner:
    """Joins known phrases in a query or document, as they were joined in the corpus.

    It reads from left to right, and at each word takes the longest phrase that starts there.

    Parameters
    ----------
    phrases : iterable of str
        Each is preprocessed words with a space between them. Their order does not matter.

    Examples
    --------
    >>> join = Joiner(["new york", "new york city", "city hall"])
    >>> join("new york city hall and new york".split())
    ['new_york_city', 'hall', 'and', 'new_york']
    """

    def __init__(self, phrases: Iterable[str]) -> None:
        self._phrases = {tuple(phrase.split(" ")) for phrase in phrases}
        self._longest = {words[0]: len(words) for words in sorted(self._phrases, key=len)}

    def __call__(self, words: Sequence[str]) -> list[str]:
        """The words, with each phrase among them as one."""
        if self._longest.keys().isdisjoint(words):
            return list(words)
        joined, start = [], 0
        while start < len(words):
            stop = min(start + self._longest.get(words[start], 1), len(words))
            while stop > start + 1 and tuple(words[start:stop]) not in self._phrases:
                stop -= 1
            joined.append("_".join(words[start:stop]))
            start = stop
        return joined
