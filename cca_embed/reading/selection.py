"""Keeping the documents that meet some conditions, and the tally of what reading kept and left."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from itertools import compress

import numpy as np

from cca_embed.reading.column import Column
from cca_embed.reading.conditions import PLAINLY, Condition
from cca_embed.reading.document import Columns, Field
from cca_embed.reading.field_types import Evidence, FieldType, settle_type
from cca_embed.reading.fields import find_field, look_up_field, matching, name_key
from cca_embed.reading.metadata import Coverage
from cca_embed.reading.notes import listing
from cca_embed.reading.values import as_text
from cca_embed.runtime.errors import InputError, InputWarning, log

LookAhead = Callable[[str], Iterable[tuple[object, int]]]
"""Reads the source once more, for all the values of one field and their counts."""

_EXAMPLES = 6
_MOST_NAMES = 1000
_MOST_VALUES = 10_000
_FEW_DOCUMENTS = 1000
_UNKNOWN = FieldType()


@dataclass
class Selection:
    """What became of the documents that were read. The tallies of a corpus's parts add up."""

    conditions: tuple[Condition, ...] = ()
    wanted: tuple[str, ...] = ()
    """The fields that the user named as the text."""
    n_seen: int = 0
    n_kept: int = 0
    n_lacking: int = 0
    """Documents that failed a condition for want of a value."""
    n_odd: int = 0
    """Documents that failed as their value is of another type, like "unknown" beside a number."""
    names: dict[str, None] = field(default_factory=dict)
    """The fields seen, in order."""
    compared: dict[tuple[str, str], None] = field(default_factory=dict)
    """Each condition's name, with the field that it was taken for."""
    examples: dict[str, None] = field(default_factory=dict)
    odd: dict[str, None] = field(default_factory=dict)
    remarks: dict[str, str] = field(default_factory=dict)
    """For each field whose digits were read as dates, how."""
    text_fields: dict[str, None] = field(default_factory=dict)
    """The columns that were read as the text."""
    unread: dict[str, str] = field(default_factory=dict)
    """Each file that lacks the text field, with the column that holds its prose."""
    joins: dict[str, Coverage] = field(default_factory=dict)

    def __add__(self, other: "Selection") -> "Selection":
        total = Selection(self.conditions or other.conditions, self.wanted or other.wanted)
        for name in (one.name for one in fields(self)[2:]):
            own, more = getattr(self, name), getattr(other, name)
            setattr(total, name, own + more if isinstance(own, int) else own | more)
        for name in self.joins.keys() & other.joins.keys():
            total.joins[name] = self.joins[name] + other.joins[name]
        return total

    def rows(self, column_of: Callable[[str], Column], n_documents: int) -> np.ndarray:
        """The positions of the documents that meet every condition, given their whole columns."""
        rows = np.arange(n_documents)
        for condition in self.conditions:
            column = column_of(condition.name)
            self.names[column.name] = None
            codes, holds = column.raw_codes[rows], np.zeros(len(column.raw), bool)
            for at, count in enumerate(np.bincount(codes).tolist()):
                if count:
                    verdict = condition.holds(column.raw[at], column.type)
                    holds[at] = self.tally(column.name, column.type, column.raw[at], verdict, count)
            rows = rows[holds[codes]]
        self.n_seen += n_documents
        self.n_kept += len(rows)
        return rows

    def tally(
        self, name: str, kind: FieldType, value: object, verdict: bool | None, count: int
    ) -> bool:
        """Count the documents with one value, and say whether they are kept."""
        if kind.digits and name not in self.remarks and (how := kind.explain(name, value)):
            self.remarks[name] = how
        if verdict:
            return True
        if not (text := kind.text(value)):
            self.n_lacking += count
            return False
        if len(self.examples) < _EXAMPLES:
            self.examples[f"{name}={text}"] = None
        if verdict is None:
            self.n_odd += count
            if len(self.odd) < _EXAMPLES:
                self.odd[f"{name}={text}"] = None
        return False

    def check(self) -> None:
        """Refuse an unknown field, or conditions that left nothing. Warn of odd values."""
        if not (self.n_seen and self.conditions):
            return
        for condition in self.conditions:
            find_field(self.names, condition.name)
        for wanted, taken in self.compared:
            if name_key(meant := find_field(self.names, wanted)) != name_key(taken):
                both = listing([meant, taken])
                raise InputError(
                    f"The field {wanted!r} is ambiguous: it may be {both}. Rename one."
                )
        if not self.n_kept:
            none = f"None of the {self.n_seen:,} documents" if self.n_seen > 1 else "No document"
            seen = f"Values include {listing(self.examples, _EXAMPLES)}" if self.examples else ""
            raise InputError(
                f"{none} meets {self._shown}. {seen or 'The values are missing'}. "
                + (PLAINLY if self.n_odd else "Change or drop the condition.")
            )
        if self.n_odd:
            warnings.warn(
                f"Left out {self.n_odd:,} of {self.n_seen:,} documents whose values cannot be "
                f"compared in {self._shown}, such as {listing(list(self.odd)[:3])}. {PLAINLY}",
                InputWarning,
                stacklevel=3,
            )

    def report(self) -> None:
        """Check the whole reading, and say what was joined and how many documents were kept."""
        self._check_text()
        for coverage in self.joins.values():
            coverage.report()
        self.check()
        for remark in self.remarks.values():
            log.info("%s", remark)
        if self.n_seen and self.conditions:
            lacking = f" {self.n_lacking:,} had no value to compare." if self.n_lacking else ""
            kept = f"{self.n_kept:,} of {self.n_seen:,} documents"
            log.info("Kept the %s that meet %s.%s", kept, self._shown, lacking)

    def _check_text(self) -> None:
        read = [*self.text_fields]
        if self.unread and read:
            file, prose = min(self.unread.items())
            both = " and ".join(f'`text_field="{name}"`' for name in [*read, prose])
            raise InputError(
                f"The text is in {listing(read)}, but {file} has its prose in {prose!r}. To read "
                f"both, give {both}. To leave that file out, name only the others."
            )
        for name in self.wanted if read and len(self.wanted) > 1 else ():
            if not matching(read, name):
                raise InputError(f"The records have no field {name!r}. Check each `text_field`.")

    @property
    def _shown(self) -> str:
        return " and ".join(repr(condition.text) for condition in self.conditions)


class StreamFilter:
    """Decides which documents to keep as they are read, before their columns are complete.

    A field's type is settled from the values so far. When a verdict could depend on later ones,
    as for 01/02/2020, the source is read ahead once for that whole field, unless it is a pipe.
    """

    def __init__(
        self, selection: Selection, look_ahead: LookAhead | None, usual: Mapping[str, FieldType]
    ) -> None:
        self._selection, self._usual = selection, usual
        self._tests = [_StreamTest(one, look_ahead) for one in selection.conditions]

    @property
    def types(self) -> dict[str, FieldType]:
        """The types of the fields that were compared."""
        return {test.name: test.type for test in self._tests if test.name}

    def keep(self, columns: Columns, n_documents: int) -> Sequence[int]:
        """The positions of the documents that meet every condition."""
        selection = self._selection
        if len(selection.names) < _MOST_NAMES:
            selection.names |= dict.fromkeys(columns)
        rows: Sequence[int] = range(n_documents)
        for test in self._tests:
            values = test.values(columns, n_documents)
            if test.name:
                selection.names[test.name] = selection.compared[test.wanted, test.name] = None
            counts = Counter(values)
            verdicts = test.verdicts(counts, self._usual.get(test.name, _UNKNOWN))
            if len(rows) < n_documents:
                counts = Counter(values := [values[row] for row in rows])
            holds = {
                value: selection.tally(test.name, test.type, value, verdicts[value], count)
                for value, count in counts.items()
            }
            rows = list(compress(rows, map(holds.__getitem__, values)))
        selection.n_seen += n_documents
        selection.n_kept += len(rows)
        return rows


class _StreamTest:
    """One condition, with what is known so far of its field."""

    def __init__(self, condition: Condition, look_ahead: LookAhead | None) -> None:
        self._condition, self._look_ahead = condition, look_ahead
        self.wanted, self.name, self.type = condition.name, "", _UNKNOWN
        self._evidence: Evidence | None = Evidence()
        self._verdicts: dict[Field, bool | None] = {}

    def values(self, columns: Columns, n_documents: int) -> Sequence[Field]:
        if self.name and self.name in columns:
            return columns[self.name]
        found = look_up_field(list(columns), self.name or self.wanted)
        self.name = self.name or found or ""
        if found is None or name_key(found) != name_key(self.name):
            return [None] * n_documents
        return columns[found]

    def verdicts(self, counts: Counter[Field], usual: FieldType) -> dict[Field, bool | None]:
        if len(self._verdicts) > _MOST_VALUES:
            self._verdicts = {}
        if new := {value: n for value, n in counts.items() if value not in self._verdicts}:
            settled = self._settle(new, usual)
            if settled != self.type:
                # Earlier values are judged again, which raises if they have become doubtful.
                self.type, self._verdicts, new = settled, {}, dict.fromkeys(self._verdicts, 0) | new
            self._verdicts |= {value: self._condition.holds(value, self.type) for value in new}
        return self._verdicts

    def _settle(self, new: dict[Field, int], usual: FieldType) -> FieldType:
        evidence, settled = self._evidence, self.type
        if evidence is None:
            return settled
        if evidence.n_values < _MOST_VALUES:
            for value, count in new.items():
                evidence.add(value, count)
            settled = evidence.settle(self.name, usual)
        few = evidence.tally["all"] < _FEW_DOCUMENTS
        depends = (self._condition.depends_on_column(v, settled, few) for v in new if as_text(v))
        if self._look_ahead and any(depends):
            self._evidence = None
            return settle_type(self.name, self._look_ahead(self.name), usual)
        return settled
