"""What every analysis returns: a table, a summary and a plot."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from cca_embed.runtime.errors import InputError
from cca_embed.runtime.files import StrPath, check_writable
from cca_embed.runtime.spreadsheet import write_csv

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_SUFFIXES = (".csv", ".png", ".svg", ".pdf")


class Result(ABC):
    """The result of an analysis.

    Attributes
    ----------
    frame : pandas.DataFrame
        The figures. One that could not be estimated is missing.
    """

    frame: "pd.DataFrame"
    command: ClassVar[str] = "plot"
    """The command whose mark its figures carry, so that only that command replaces them."""

    @abstractmethod
    def summary(self) -> str:
        """The result as text."""

    @abstractmethod
    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the estimates with their intervals."""

    def records(self) -> list[dict[str, object]]:
        """The rows as dictionaries that JSON can hold, with ``None`` for what is missing."""
        columns = [
            cells.astype(object).where(cells.notna(), None) for _, cells in self.frame.items()
        ]
        rows = zip(*(cells.tolist() for cells in columns), strict=True)
        names = self.frame.columns.tolist()
        return [dict(zip(names, row, strict=True)) for row in rows]

    def save(self, path: StrPath) -> None:
        """Write the table as ``.csv``, or the plot as ``.png``, ``.svg`` or ``.pdf``."""
        if check_result_path(path) == ".csv":
            write_csv(self.frame.apply(_spelled_out), path)
        else:
            from cca_embed.plotting.figure_files import save_figure

            save_figure(self.plot(), path, self.command)


def _spelled_out(cells: "pd.Series") -> "pd.Series":
    """A column whose mappings are lists, as in "tax: 3". Bars part items that hold commas."""

    def spell(cell: object) -> object:
        if isinstance(cell, dict):
            return [f"{key}: {value}" for key, value in cell.items() if value is not None]
        if isinstance(cell, list) and any("," in str(item) for item in cell):
            return " | ".join(map(str, cell))
        return cell

    nested = cells.dtype == object and any(isinstance(cell, dict | list) for cell in cells)
    return cells.map(spell) if nested else cells


def check_result_path(path: StrPath, *also: str) -> str:
    """Refuse a file that :meth:`Result.save` could not write. Returns its suffix.

    ``also`` are the suffixes that a subclass adds.
    """
    suffix = Path(path).suffix.lower()
    if suffix not in (*_SUFFIXES, *also):
        *others, last = *_SUFFIXES, *also
        raise InputError(f"Cannot write {path}. End its name in {', '.join(others)} or {last}.")
    check_writable(path)
    return suffix
