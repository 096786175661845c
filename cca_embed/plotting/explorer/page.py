"""Putting the explorer's data and scripts into one file."""

import base64
import html
import json
from collections import Counter
from importlib.resources import files
from itertools import combinations
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING

import numpy as np

from cca_embed.embeddings import Embeddings
from cca_embed.embeddings.cosine import unit
from cca_embed.plotting.explorer import overview
from cca_embed.plotting.explorer.differences import Differences
from cca_embed.plotting.explorer.quotations import Cite, Quotation, quote, spread_uses
from cca_embed.runtime.checks import check_integer
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.files import StrPath, atomic_write, check_writable, mark
from cca_embed.runtime.printable import printable
from cca_embed.text.phrases import phrase_token

if TYPE_CHECKING:
    from cca_embed.text import Tokens

DATA_BYTES = 14_300_000  # with the scripts, under 15 MB
LONGEST_WORD = 200
N_COMMON = 2000  # words that get five passages
_PASSAGE_BYTES = 195  # about
_SCRIPTS = ("vectors.js", "elements.js", "charts.js", "map.js", "differences.js", "views.js")


class Explorer:
    """A self-contained web page for looking around word vectors. Jupyter displays it.

    Get one from :func:`cca_embed.analysis.explore`, which describes the parameters.

    Attributes
    ----------
    html : str
        The page. The same input gives the same text.
    n_words : int
        How many of the words it holds.
    quotes : str
        A sentence that says which text it quotes, or "" if it quotes none.
    """

    def __init__(
        self,
        embeddings: Embeddings,
        tokens: "Tokens | None" = None,
        *,
        cite: Cite | None = None,
        differences: Differences | None = None,
        corpus: str = "",
        title: str = "Word explorer",
        max_words: int | None = None,
    ) -> None:
        """With ``cite``, every word gets passages. Without, only ``differences`` quote any."""
        if max_words is not None:
            check_integer("max_words", max_words, 1)
        data: dict[str, object] = {"title": title, "corpus": corpus, "differences": differences}
        rows = _commonest(embeddings, max_words, DATA_BYTES - _size(data), cite is not None)
        words = [embeddings.words[row] for row in rows]
        data |= _vocabulary(embeddings, rows, words)
        data["inside"] = _uses_inside_phrases(embeddings, tokens, words)
        data["about"] = about = _about(embeddings, len(rows))
        if tokens is not None and cite is not None:
            room = DATA_BYTES - _size(data) if max_words is None else DATA_BYTES
            data["passages"] = _passages(tokens, words, cite, room)

        self.n_words = len(rows)
        self.quotes = "" if tokens is None else _what_is_quoted(tokens, cite is not None)
        self.html = Template(_asset("page.html")).substitute(
            title=html.escape(printable(title)),
            about=html.escape(printable(f"{about} {self.quotes}".strip())),
            data=_json(data),
            style=_asset("leaflet/leaflet.css") + _asset("page.css"),
            licence=_asset("leaflet/LICENSE"),
            library=_asset("leaflet/leaflet.js"),
            script="\n".join(map(_asset, _SCRIPTS)),
        )

    def save(self, path: StrPath, command: str = "explore") -> None:
        """Write the page to an ``.html`` file, marked so that the command may replace it."""
        check_page_path(path)
        with atomic_write(path) as file:
            file.write(f"{self.html}<!-- {mark(command)} -->\n".encode())

    def _repr_html_(self) -> str:
        return (
            '<div><iframe title="Word explorer" '
            'sandbox="allow-scripts allow-forms allow-downloads" '
            'style="width: 100%; height: 46rem; border: 1px solid #8884; border-radius: 8px" '
            f'srcdoc="{html.escape(self.html)}"></iframe></div>'
        )

    def __repr__(self) -> str:
        return f"<Explorer: {self.n_words:,} words>"


def check_page_path(path: StrPath) -> None:
    """Refuse a file that :meth:`Explorer.save` could not write."""
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"Cannot write a page to {path}. End its name in .html.")
    check_writable(path)


def _commonest(embeddings: Embeddings, most: int | None, room: int, quoted: bool) -> np.ndarray:
    """The rows of the ``most`` commonest words, or of those that fit with two passages each."""
    counts = embeddings.frequencies
    rows = np.arange(len(embeddings)) if counts is None else np.argsort(-counts, kind="stable")
    if most is not None:
        return rows[:most]
    each = 4 / 3 * embeddings.dim + 12 + 2 * _PASSAGE_BYTES * quoted
    rows = rows[: int(room / each) + 1]
    sizes = np.cumsum([each + _size(_shown(embeddings.words[row])) for row in rows])
    return rows[: max(1, np.searchsorted(sizes, room))]


def _vocabulary(embeddings: Embeddings, rows: np.ndarray, words: list[str]) -> dict[str, object]:
    """A vector takes a byte a number, which moves a cosine by about 0.001."""
    units = unit(embeddings.vectors[rows].astype(np.float64))
    peaks = np.abs(units).max(axis=1, keepdims=True)
    quantised = np.rint(127 * units / np.where(peaks > 0, peaks, 1)).astype(np.int8)
    points, regions = overview.lay_out(units[: overview.N_WORDS])
    points = np.rint(9999 * (points - points.min(axis=0)) / (np.ptp(points) or 1)).astype(int)
    phrases = set(map(phrase_token, embeddings.phrases))
    counts = embeddings.frequencies
    return {
        "words": [*map(_shown, words)],
        "phrases": [at for at, word in enumerate(words) if word in phrases],
        "counts": None if counts is None else counts[rows].tolist(),
        "vocabulary": len(embeddings),
        "dim": embeddings.dim,
        "vectors": base64.b64encode(quantised.tobytes()).decode(),
        "overview": np.column_stack((np.arange(len(points)), points, regions)).tolist(),
        "starters": overview.starters(words, units, regions),
    }


def _uses_inside_phrases(
    embeddings: Embeddings, tokens: "Tokens | None", words: list[str]
) -> dict[str, int]:
    """By row, how often a word is part of a phrase. Without the text, rare phrases are missed."""
    source = embeddings if tokens is None else tokens
    if not embeddings.phrases or source.frequencies is None:
        return {}
    counts, inside = (
        dict(zip(source.words, source.frequencies.tolist(), strict=True)),
        Counter[str](),
    )
    for phrase in embeddings.phrases:
        parts = phrase.split()
        for start, stop in combinations(range(len(parts) + 1), 2):
            if stop - start < len(parts):
                part = phrase_token(" ".join(parts[start:stop]))
                inside[part] += counts.get(phrase_token(phrase), 0)
    return {str(row): inside[word] for row, word in enumerate(words) if inside[word]}


def _passages(tokens: "Tokens", words: list[str], cite: Cite, room: int) -> list[list[Quotation]]:
    """One for every word, and more for the commonest, as far as ``room`` allows."""
    wanted = np.ones(len(words), np.int64)
    for most, n_words in ((3, 3 * N_COMMON), (5, N_COMMON), (2, len(words))):
        added = np.maximum(most - wanted[:n_words], 0)
        wanted[:n_words] += added * (wanted.sum() + added.cumsum() <= room // _PASSAGE_BYTES)
    passages = quote(tokens, spread_uses(tokens, words, wanted), cite)
    if not any(passages):
        raise InputError(
            "None of the model's words occurs in `corpus`. Give the text that it was trained on."
        )
    excess = _size(passages) - room
    for least in (1, 0):
        for found in reversed(passages):
            while excess > 0 and len(found) > least:
                excess -= _size(found.pop())
    return passages


def _what_is_quoted(tokens: "Tokens", every_word: bool) -> str:
    fields = " and ".join(map(repr, tokens.text_fields))
    text = f"the field {fields} of the corpus" if fields else "the corpus"
    around = "every word" if every_word else "the tested words"
    return f"It quotes {text} around {around}, so share it only as you would that text."


def _about(embeddings: Embeddings, n_words: int) -> str:
    which = "first" if embeddings.frequencies is None else "commonest"
    held = f"only the {which} {n_words:,} of the" if n_words < len(embeddings) else "all"
    n_tokens = embeddings.metadata.get("n_tokens")
    source = f", learned from {n_tokens:,} words of text" if isinstance(n_tokens, int) else ""
    return f"This page holds {held} {len(embeddings):,} words of the model{source}."


def _shown(word: str) -> str:
    return word[:LONGEST_WORD]


def _json(value: object) -> str:
    """JSON without a "<", so that nothing in it can end its script element."""
    text = json.dumps(_printable(value), ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return text.replace("<", "\\u003c")


def _printable(value: object) -> object:
    """The value, with control codes written as escapes in every string."""
    if isinstance(value, dict):
        return {key: _printable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [*map(_printable, value)]
    return printable(value) if isinstance(value, str) else value


def _size(value: object) -> int:
    return len(_json(value).encode())


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text(encoding="utf-8")
