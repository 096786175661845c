"""The record of a sweep's finished runs, from which an interrupted one resumes."""

import json
from collections.abc import Iterable
from typing import Any

import pandas as pd

from cca_embed.evaluation.scores import Score
from cca_embed.evaluation.store import Settings, Store
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.files import StrPath, check_writable
from cca_embed.runtime.spreadsheet import guarded, unguarded

MEASURED = ("score", "low", "high", "covered", "total")


def cell(value: object) -> object:
    """A parameter as one value of a table."""
    return json.dumps(value) if isinstance(value, list | dict) else value


class Journal:
    """Scores by the key of their run, in memory and, given a path, in a :class:`Store`."""

    def __init__(self, path: StrPath | None) -> None:
        self.rows: dict[str, list[dict[str, Any]]] = {}
        self._store = None if path is None else Store(path, ["run"])
        if self._store:
            check_writable(self._store.path)
            self._load(self._store)

    def add(self, key: str, settings: Settings, scores: Iterable[Score]) -> None:
        """Keep the scores of a run, with all its settings."""
        rows = [{name: getattr(s, name) for name in ("benchmark", *MEASURED)} for s in scores]
        self.rows[key] = rows
        if self._store:
            run = {"run": f"r{key}"}  # A spreadsheet would read a key such as 12e3 as a number.
            lines = [{k: guarded(cell(v)) for k, v in {**settings, **row}.items()} for row in rows]
            self._store.put(pd.DataFrame([line | run for line in lines], dtype=object), None)

    def _load(self, store: Store) -> None:
        try:
            table = store.rows()
            if list(table) != store.key and not {"run", *MEASURED} <= set(table):
                raise ValueError("other columns")
            for line in table.to_dict("records"):
                row: dict[str, Any] = {"benchmark": unguarded(line["benchmark"])}
                row |= {name: float(line[name]) if line[name] else None for name in MEASURED[:3]}
                row |= {name: int(line[name]) for name in MEASURED[3:]}
                self.rows.setdefault(line["run"][1:], []).append(row)
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"{store.path} exists and is not the file of a sweep. "
                "Move it, or name another path."
            ) from error
