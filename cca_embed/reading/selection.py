"""Keeping the documents that meet some conditions, and the tally of what reading kept and left."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from itertools import compress
from typing import cast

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
        columns = [column_of(condition.name) for condition in self.conditions]
        pairs = zip(self.conditions, columns, strict=True)
        tests = [ConditionTest(condition, name=c.name, type=c.type) for condition, c in pairs]
        values = {c.name: [c.raw[code] for code in c.raw_codes.tolist()] for c in columns}
        return np.array(self.keep(tests, cast(Columns, values), n_documents), np.int64)

    def keep(self, tests: list["ConditionTest"], columns: Columns, size: int) -> Sequence[int]:
        """The positions of those of some documents that pass every test."""
        if len(self.names) < _MOST_NAMES:
            self.names |= dict.fromkeys(columns)
        rows: Sequence[int] = range(size)
        for test in tests:
            values = test.values(columns, size)
            if test.name:
                self.names[test.name] = self.compared[test.condition.name, test.name] = None
            test.observe(counts := Counter(values))
            if len(rows) < size:
                counts = Counter(values := [values[row] for row in rows])
            holds = {value: self._tally(test, value, count) for value, count in counts.items()}
            rows = list(compress(rows, map(holds.__getitem__, values)))
        self.n_seen += size
        self.n_kept += len(rows)
        return rows

    def _tally(self, test: "ConditionTest", value: Field, count: int) -> bool:
        """Count the documents with one value, and say whether they are kept."""
        name, kind, verdict = test.name, test.type, test.verdict(value)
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


@dataclass
class ConditionTest:
    """One condition, with what is known so far of its field.

    In a stream, the field's type is settled from the values so far. When a verdict could depend on
    later ones, as for 01/02/2020, that field is read ahead once, unless the source is a pipe.
    """

    condition: Condition
    name: str = ""
    type: FieldType = _UNKNOWN
    evidence: Evidence | None = None
    """What the values so far show. It is None once the type is that of the whole column."""
    look_ahead: LookAhead | None = None
    usual: Mapping[str, FieldType] = field(default_factory=dict)
    _unweighed: Counter[Field] = field(default_factory=Counter)
    _verdicts: dict[Field, bool | None] = field(default_factory=dict)
    _given: dict[tuple[Field, bool], None] = field(default_factory=dict)

    def values(self, columns: Columns, size: int) -> Sequence[Field]:
        """The column that the condition is about. Documents without it have missing values."""
        if self.name and self.name in columns:
            return columns[self.name]
        found = look_up_field(list(columns), self.name or self.condition.name)
        self.name = self.name or found or ""
        if found is None or name_key(found) != name_key(self.name):
            return [None] * size
        return columns[found]

    def observe(self, counts: Counter[Field]) -> None:
        """Count some more values, and settle the field's type again if any of them is new."""
        if self.evidence is None:
            return
        if self.evidence.n_values < _MOST_VALUES:
            self._unweighed.update(counts)
        if not (new := [value for value in counts if value not in self._verdicts]):
            return
        settled, few = self._settle(), self.evidence.tally["all"] < _FEW_DOCUMENTS
        depends = (self.condition.depends_on_column(v, settled, few) for v in new if as_text(v))
        if self.look_ahead and any(depends):
            settled = settle_type(self.name, self.look_ahead(self.name), self.usual.get(self.name))
            self.evidence = None
        if settled != self.type:
            self.type, self._verdicts = settled, {}

    def _settle(self) -> FieldType:
        if self.evidence is None or not self._unweighed:
            return self.type
        for value, count in self._unweighed.items():
            self.evidence.add(value, count)
        self._unweighed.clear()
        return self.evidence.settle(self.name, self.usual.get(self.name, _UNKNOWN))

    def verdict(self, value: Field) -> bool | None:
        """Whether a value meets the condition. None if that has no answer."""
        if value not in self._verdicts:
            if len(self._verdicts) > _MOST_VALUES:
                self._verdicts = {}
            self._verdicts[value] = verdict = self.condition.holds(value, self.type)
            if self.evidence and len(self._given) < _MOST_VALUES:
                self._given[value, bool(verdict)] = None
        return self._verdicts[value]

    def confirm(self) -> None:
        """At the end of a stream, refuse the early verdicts that the final type overturns."""
        self.type = self._settle()
        for value, kept in self._given:
            if bool(self.condition.holds(value, self.type)) != kept:
                raise InputError(
                    f"The later values of {self.name!r} change whether {as_text(value)!r} meets "
                    f"{self.condition.text!r}. {PLAINLY} Leave a missing value empty."
                )
