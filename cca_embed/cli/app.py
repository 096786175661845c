"""The list of commands.

To add one, write a function in a module of its own and register it at the foot of this file. Its
docstring is its help. Every such module is imported on every run, so import the library (even
NumPy) inside the function. Print through :mod:`cca_embed.cli.console`, and raise ``InputError``
for anything that the user can fix.
"""

from typing import Annotated

import typer

from cca_embed import __version__
from cca_embed.cli.align import align
from cca_embed.cli.analogy import analogy
from cca_embed.cli.associate import associate
from cca_embed.cli.compare import compare
from cca_embed.cli.concordance import concordance
from cca_embed.cli.count import count, merge
from cca_embed.cli.evaluate import evaluate
from cca_embed.cli.explore import explore
from cca_embed.cli.export import export
from cca_embed.cli.help import App
from cca_embed.cli.info import info
from cca_embed.cli.neighbors import neighbors
from cca_embed.cli.plot import plot
from cca_embed.cli.sample import sample
from cca_embed.cli.scrape import scrape
from cca_embed.cli.senses import senses
from cca_embed.cli.stability import stability
from cca_embed.cli.train import train

app = App(
    add_completion=False,
    rich_markup_mode=None,  # plain help, which spares the import of rich
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"cca-embed {__version__}")
        raise typer.Exit


@app.callback(invoke_without_command=True)
def root(
    context: typer.Context,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Fast, repeatable word embeddings by Canonical Correlation Analysis.

    \b
    cca-embed train articles/ -o news.npz
    cca-embed neighbors news.npz river
    """
    if context.invoked_subcommand is None:
        print(context.get_help())


# The help lists the commands in this order.
app.command()(train)
app.command()(count)
app.command()(merge)
app.command()(neighbors)
app.command()(analogy)
app.command()(compare)
app.command()(concordance)
app.command()(senses)
app.command()(stability)
app.command()(associate)
app.command()(align)
app.command()(evaluate)
app.command()(plot)
app.command()(explore)
app.command()(export)
app.command()(info)
app.command()(scrape)
app.command()(sample)
