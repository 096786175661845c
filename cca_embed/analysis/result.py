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
        return self.frame.astype(object).where(self.frame.notna(), None).to_dict("records")

    def save(self, path: StrPath) -> None:
        """Write the table as ``.csv``, or the plot as ``.png``, ``.svg`` or ``.pdf``."""
        if check_result_path(path) == ".csv":
            write_csv(self.frame, path)
        else:
            from cca_embed.plotting.figure_files import save_figure

            save_figure(self.plot(), path, self.command)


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
