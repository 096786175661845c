"""Figures as files, with no date or random name in them."""

from pathlib import Path
from typing import TYPE_CHECKING

from cca_embed.runtime.errors import InputError
from cca_embed.runtime.files import StrPath, atomic_write, check_writable, mark

if TYPE_CHECKING:
    from matplotlib.axes import Axes

DPI = 150
_METADATA: dict[str, dict[str, None]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}


def check_figure(path: StrPath) -> str:
    """Refuse a target that is no kind of figure or cannot be written. Returns the format."""
    format = Path(path).suffix.lower().removeprefix(".")
    if format not in _METADATA:
        raise InputError(f"Cannot write a figure called {path}. End it in .png, .svg or .pdf.")
    check_writable(path)
    return format


def save_figure(axes: "Axes", path: StrPath, command: str = "plot") -> None:
    """Save the figure that holds ``axes``, marked as the command's. SVG labels stay text."""
    from matplotlib import rc_context

    from cca_embed.plotting.labels import quiet_about_glyphs

    format = check_figure(path)
    metadata = {**_METADATA[format], "Creator": mark(command)}
    with (
        rc_context({"svg.fonttype": "none", "svg.hashsalt": "cca-embed"}),
        quiet_about_glyphs(),
        atomic_write(path) as file,
    ):
        axes.figure.figure.savefig(file, format=format, dpi=DPI, metadata=metadata)
