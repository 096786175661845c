"""A chapter's figures, tables and numbers. Outside a notebook they are printed.

Importing this module sets the style of figures.
"""

import base64
import io
import sys
import warnings
from html import escape
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

if TYPE_CHECKING:
    import pandas as pd

PIXELS_PER_INCH = 100
SHARPNESS = 1.5

plt.style.use(Path(__file__).with_name("book.mplstyle"))
# A warning's usual form gives the path of an installed file, which no stored output should hold.
warnings.formatwarning = lambda message, category, *_, **__: f"{category.__name__}: {message}\n"


def glue(name: str, value: object, spec: str | None = None) -> None:
    """Keep a value for the prose, where the role ``glue:text`` pastes it.

    ``spec`` is a format such as ``".1f"`` or ``".0%"``. By default integers get thousands
    separators and other numbers two decimals. ``None`` and NaN become "n/a".
    """
    if value is None or value != value:
        text = "n/a"
    elif isinstance(value, str):
        text = value
    else:
        text = format(value, spec or ("," if isinstance(value, Integral) else ".2f"))
    # The same record as myst_nb.glue writes, without a second of importing Sphinx per chapter.
    prefix = "application/papermill.record/"
    metadata = {"scrapbook": {"name": name, "mime_prefix": prefix}}
    _display({f"{prefix}text/plain": repr(text)}, metadata)


def show(figure: Figure, caption: str) -> None:
    """Display a figure above its caption, which is also its alternative text, and close it."""
    if not _in_notebook():
        print(caption)
        with warnings.catch_warnings(action="ignore"):  # there may be no screen
            plt.show()
        return
    image = io.BytesIO()
    with warnings.catch_warnings():  # a reader's text may be in a script that the font lacks
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(image, dpi=PIXELS_PER_INCH * SHARPNESS, metadata={"Software": None})
    plt.close(figure)
    width = round(figure.get_figwidth() * PIXELS_PER_INCH)
    _display(
        {"image/png": base64.b64encode(image.getvalue()).decode(), "text/plain": "<figure>"},
        {"image/png": {"alt": caption, "width": width}},
    )
    _display_html("book-caption", escape(caption), caption)


def table(frame: "pd.DataFrame", caption: str, *, digits: int = 2, index: bool = True) -> None:
    """Display a data frame under a caption. Its cells stay text, and gaps show as dashes."""
    options = {"float_format": lambda x: f"{x:z,.{digits}f}", "na_rep": "–", "index": index}
    body = frame.to_html(border=0, **options)
    html = f'<div class="book-caption">{escape(caption)}</div><div tabindex="0">{body}</div>'
    _display_html("book-table", html, f"{caption}\n{frame.to_string(**options)}")


def note(text: str) -> None:
    """Display a remark that depends on the run, such as why a result is missing."""
    _display_html("book-note", escape(text), text)


def literal(word: str) -> str:
    """A word as a label that matplotlib will not read as maths."""
    return word.replace("$", r"\$")


def _display_html(kind: str, html: str, text: str) -> None:
    markup = f'<div class="{kind} mathjax_ignore tex2jax_ignore">{html}</div>'
    _display({"text/html": markup, "text/plain": text})


def _display(bundle: dict[str, str], metadata: dict[str, Any] | None = None) -> None:
    if _in_notebook():
        sys.modules["IPython.display"].display(bundle, raw=True, metadata=metadata)
    elif "text/plain" in bundle:
        print(bundle["text/plain"])


def _in_notebook() -> bool:
    return "ipykernel" in sys.modules and sys.modules["IPython"].get_ipython() is not None
