"""The store of results: the study's, the benchmarks' and a sweep's, with what produced each."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

import pandas as pd

from cca_embed.runtime.files import StrPath, atomic_write

Settings = Mapping[str, Any]
"""Everything that decides a result, as JSON values."""

_RESOURCES = ("n_jobs", "memory", "scheduler")  # These change only the cost of a result.


class Method(Protocol):
    """Anything with scikit-learn's ``get_params``, and perhaps a ``version``."""

    def get_params(self) -> dict[str, Any]: ...


def method_of(model: Method) -> dict[str, Any]:
    """A model's class, and the version of its method, which rises whenever its vectors change."""
    return {"method": type(model).__name__, "version": getattr(model, "version", 1)}


def settings_of(model: Method) -> dict[str, Any]:
    """:func:`method_of`, and every parameter that can change what the model gives."""
    parameters = {k: v for k, v in model.get_params().items() if k not in _RESOURCES}
    return json.loads(json.dumps(method_of(model) | parameters, default=_plain))


def _plain(value: Any) -> object:
    if hasattr(value, "tolist"):
        return value.tolist()
    return getattr(value, "spec", None) or repr(value)


def digest(value: object) -> str:
    """A short key for a JSON value."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


class Store:
    """A CSV table of results. The rows that share their ``key`` columns are one result.

    ``NAME.json`` beside ``NAME.csv`` holds each result's settings. Files are replaced whole, so an
    interruption leaves no half result, and cells are kept as text, so that old ones never change.
    """

    def __init__(self, path: StrPath, key: Sequence[str] = ("job",)) -> None:
        self.path, self.key = Path(path), list(key)

    def rows(self) -> pd.DataFrame:
        """The table, as text."""
        if not self.path.exists() or not self.path.stat().st_size:
            return pd.DataFrame(columns=self.key)
        return pd.read_csv(self.path, dtype=str, keep_default_na=False)

    def settings(self) -> dict[str, Settings]:
        """Each result's settings, by its name: its key cells, joined by slashes."""
        path = self.path.with_suffix(".json")
        return json.loads(path.read_bytes()) if path.exists() else {}

    def holds(self, name: str, settings: Settings) -> bool:
        """Whether a result is there, from these very settings and versions."""
        return self.path.exists() and digest(self.settings().get(name)) == digest(settings)

    def put(
        self, rows: pd.DataFrame, settings: Settings | None, order: Sequence[str] | None = None
    ) -> None:
        """Put results in place of those of the same names.

        ``settings`` is ``None`` if the rows spell out their own. ``order`` names the results to
        keep, in their order; by default all stay, and new ones come last.
        """
        new, old = rows.astype(object).where(rows.notna(), "").astype(str), self.rows()
        if not set(self.key) <= set(old):
            old = old[:0].reindex(columns=self.key)
        added, earlier = dict.fromkeys(self._names(new)), self._names(old)
        place = {name: i for i, name in enumerate(order or dict.fromkeys([*earlier, *added]))}
        old = old.loc[[name in place and name not in added for name in earlier]]
        table = pd.concat([old.loc[:, (old != "").any()], new], ignore_index=True)
        table = table.iloc[pd.Series(map(place.get, self._names(table))).argsort(kind="stable")]
        last = [column for column in self.key if column == new.columns[-1]]
        _write(self.path, table[[*table.columns.drop(last), *last]].to_csv(index=False))
        if settings is not None:
            known = self.settings() | dict.fromkeys(added, settings)
            lines = [f"{json.dumps(n)}: {json.dumps(known[n])}" for n in place if n in known]
            _write(self.path.with_suffix(".json"), "{\n" + ",\n".join(lines) + "\n}\n")

    def _names(self, rows: pd.DataFrame) -> list[str]:
        return ["/".join(cells) for cells in rows[self.key].to_numpy()]


def _write(path: Path, text: str) -> None:
    with atomic_write(path) as file:
        file.write(text.encode())
