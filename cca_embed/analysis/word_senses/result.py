"""The result of :func:`senses`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from cca_embed.analysis.designs.design import Design
from cca_embed.analysis.result import Result, check_result_path
from cca_embed.analysis.sources import Sources, marked
from cca_embed.analysis.word_senses.inducing import WordSenses
from cca_embed.embeddings.lookup import shortened
from cca_embed.runtime.files import StrPath
from cca_embed.runtime.printable import printable
from cca_embed.runtime.spreadsheet import write_csv
from cca_embed.runtime.text_table import table_lines
from cca_embed.text import Passage

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FIRM = 0.6  # Hennig (2007) would not trust a cluster below this
Record = dict[str, Any]


@dataclass(frozen=True, eq=False, repr=False)
class Senses(Result):
    """What :func:`senses` returns.

    Attributes
    ----------
    frame : pandas.DataFrame
        A row for each ``word``, ``sense`` (from 1, the commonest first) and ``group``: the group's
        ``label``, the word's ``uses`` in it, the ``count`` and ``share`` of this sense among them,
        and the share's 95% interval from ``low`` to ``high``.
    words : dict
        For each word, its ``kinds`` with their ``firmness`` and ``contexts``, the ``p`` for a
        difference in shares, and the ``change`` with its date.
    reasons : dict
        Why each of the other words has no result.
    design : Design
    """

    command = "senses"

    words: Mapping[str, WordSenses]
    reasons: Mapping[str, str]
    design: Design
    sources: Sources

    @cached_property
    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"word": word, "sense": kind + 1, **row}
            for word, found in self.words.items()
            for kind in range(len(found.kinds))
            for row in self._groups(found, kind)
        ).astype({"share": float, "low": float, "high": float})

    def concordance(self) -> pd.DataFrame:
        """A row for each use: its source, the text ``before`` and ``after``, and its ``sense``."""
        found = list(self.words.values())
        places = np.concatenate([one.places for one in found])
        senses = pd.array(np.concatenate([one.labels for one in found]) + 1, "Int64")
        senses[senses == 0] = pd.NA
        passages = pd.DataFrame(self.design.tokens.passages(places), columns=Passage._fields)
        table = pd.concat([self.sources.frame(places), passages], axis=1).assign(sense=senses)
        table.insert(0, "term", np.repeat([*self.words], [len(one.places) for one in found]))
        return table

    def records(self) -> list[Record]:
        """For each word a dictionary that JSON can hold, with a list of its ``senses``."""
        design = {"together": self.design.together, "adjusted_for": self.design.covariates.names}
        records = [
            {"word": word, "forms": dict(found.term.forms), "count": int(found.counts.sum())}
            | design
            | {"senses": [self._kind(found, kind) for kind in range(len(found.kinds))]}
            | {"p": found.p, "change": found.change and found.change._asdict(), "reason": None}
            for word, found in self.words.items()
        ]
        nothing: Record = {"senses": [], "p": None, "change": None}
        return records + [{"word": w, **nothing, "reason": why} for w, why in self.reasons.items()]

    def _kind(self, found: WordSenses, number: int) -> Record:
        kind = found.kinds[number]
        sources = self.sources.frame(np.array(kind.examples, int)).astype(object)
        examples = sources.where(sources.notna(), None).to_dict("records")
        return {
            "sense": number + 1,
            "share": kind.count / int(found.counts.sum()),
            **kind._asdict(),
            "examples": [
                source | self._passages[place]._asdict()
                for source, place in zip(examples, kind.examples, strict=True)
            ],
            "groups": list(self._groups(found, number)) if self.design.field else [],
        }

    def _groups(self, found: WordSenses, kind: int) -> Iterator[Record]:
        for group, uses in enumerate(found.counts.sum(1).astype(int).tolist()):
            count = int(found.counts[group, kind])
            yield {
                "group": self.design.values[group],
                "label": self.design.labels[group],
                "uses": uses,
                "count": count,
                "share": count / uses if uses else None,
                "low": float(found.low[group, kind]) if uses else None,
                "high": float(found.high[group, kind]) if uses else None,
            }

    @cached_property
    def _passages(self) -> dict[int, Passage]:
        """The examples of all the words, for which the text is read once more."""
        places = [p for found in self.words.values() for kind in found.kinds for p in kind.examples]
        return dict(zip(places, self.design.tokens.passages(places), strict=True))

    def describe(self) -> list[str]:
        """What was done, in plain sentences."""
        return [
            "Uses are clustered by their contexts alone, into kinds of use. Their number is not a "
            "count of senses.",
            *self.design.describe(),
        ]

    def summary(self) -> str:
        lines = self.describe()
        for word, found in self.words.items():
            lines += ["", f"{shortened(word)}: {int(found.counts.sum()):,} uses"]
            lines += [f"  {found.term.describe()}"] * found.term.pooled
            lines += self._kind_lines(found)
            if len(found.kinds) == 1:
                lines += [
                    "",
                    "  No clearly different kinds were found. Ask for a number to split it.",
                ]
            elif self.design.field:
                lines += ["", *self._share_lines(found), "", *self._verdicts(found)]
            if found.change:
                lines.append(f"  {found.change.describe()}")
        for word, reason in self.reasons.items():
            lines += ["", f"{shortened(word)}: no result. {reason}"]
        return "\n".join(map(printable, lines))

    def _kind_lines(self, found: WordSenses) -> Iterator[str]:
        for number, kind in enumerate(found.kinds, 1):
            yield from ("", f"  {number}. {', '.join(map(shortened, kind.contexts))}".rstrip())
            if kind.firmness is not None:
                share = _percent(kind.count / found.counts.sum(), kind.low, kind.high)
                doubt = ", so other documents may not give it" * (kind.firmness < FIRM)
                yield f"     {kind.count:,} uses, {share}. Firmness {kind.firmness:.2f}{doubt}."
            sources = self.sources.lines(np.array(kind.examples, int))
            for place, source in zip(kind.examples, sources, strict=True):
                yield f"     {marked(self._passages[place])}  ({source})"

    def _share_lines(self, found: WordSenses) -> Sequence[str]:
        kinds = range(len(found.kinds))
        rows = [[str(self.design.field), "uses", *(f"kind {kind + 1}" for kind in kinds)]]
        for cells in zip(*(self._groups(found, kind) for kind in kinds), strict=True):
            if uses := cells[0]["uses"]:
                shares = (_percent(cell["share"], cell["low"], cell["high"]) for cell in cells)
                rows.append([shortened(cells[0]["label"]), f"{uses:,}", *shares])
        return table_lines(rows, right=range(1, len(rows[0])), indent=2)

    def _verdicts(self, found: WordSenses) -> Iterator[str]:
        held = " and ".join(map(repr, self.design.covariates.names))
        yield "  Shares are as counted, with 95% intervals."
        if found.p is None:
            yield f"  Too few comparable {self.design.units} use the word to test for a difference."
        else:
            answer = "They differ" if found.p <= 0.05 else "They do not clearly differ"
            adjusted = f" at equal {held}" if held else ""
            yield f"  {answer} between the groups{adjusted} (p = {found.p:.3f})."

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw a panel for each kind of use, with its share in each group. Returns the first.

        The panels take the place of ``ax`` if it is given.
        """
        from cca_embed.analysis.word_senses.plots import plot_shares

        return plot_shares(list(self.words.values()), self.design, ax)

    def save(self, path: StrPath) -> None:
        """Write the :meth:`concordance` as ``.csv``, or the plot as a figure."""
        if check_result_path(path) == ".csv":
            write_csv(self.concordance(), Path(path))
        else:
            super().save(path)

    def __repr__(self) -> str:
        return f"<Senses of {len(self.words):,} word{'s' * (len(self.words) != 1)}>"


def _percent(share: float, low: float, high: float) -> str:
    return f"{share:.0%} ({100 * low:.0f}–{100 * high:.0f})"
