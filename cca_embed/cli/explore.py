"""``cca-embed explore``"""

from pathlib import Path
from typing import Annotated

import typer

from cca_embed.cli.console import tell, typed
from cca_embed.cli.design_options import (
    Adjust,
    Baseline,
    Bins,
    By,
    Cite,
    Split,
    Together,
    design_arguments,
)
from cca_embed.cli.guard import Force, guard_result
from cca_embed.cli.options import Encoding, Metadata, NameFields, TextField, option
from cca_embed.cli.queries import Model


def explore(
    model: Model,
    output: Annotated[Path, option("PAGE", "The .html file to write.", "-o", "--output")],
    corpus: Annotated[
        list[str] | None,
        option("INPUT", "Quote passages from this file, folder or glob. Repeatable."),
    ] = None,
    by: By = None,
    bins: Bins = None,
    split: Split = None,
    baseline: Baseline = None,
    adjust: Adjust = None,
    together: Together = None,
    cite: Cite = None,
    where: Annotated[
        list[str] | None,
        option("CONDITION", "Leave out more documents than training did. Repeatable."),
    ] = None,
    title: Annotated[str | None, option("TEXT", "Default: the model's name.")] = None,
    max_words: Annotated[
        int | None, option("N", "Keep only the commonest words. Default: what fits in 15 MB.")
    ] = None,
    encoding: Encoding = None,
    text_field: TextField = None,
    metadata: Metadata = None,
    name_fields: NameFields = None,
    keep_repeats: Annotated[
        bool, typer.Option("--keep-repeats", help="Draw passages from every copy of a line.")
    ] = False,
    force: Force = False,
) -> None:
    """Write a web page for looking around a model, which works offline.

    With --corpus it quotes that text, held to the --text-field and --where of training. With --by
    it also shows how groups differ in using each word, as compare does.
    """
    design = design_arguments(
        by=by,
        bins=bins,
        split=split,
        baseline=baseline,
        adjust=adjust,
        together=together,
        cite=cite,
    )
    from cca_embed.analysis.exploring import explore as make_page
    from cca_embed.embeddings import Embeddings
    from cca_embed.plotting.explorer.page import check_page_path
    from cca_embed.reading.files import find_files

    check_page_path(output)
    guard_result(output, [model, metadata, *(corpus or [])], force, "explore")
    embeddings = Embeddings.load(model)
    page = make_page(
        embeddings,
        None if not corpus else corpus[0] if len(corpus) == 1 else find_files(*corpus),
        title=typed(title or model.stem),
        max_words=max_words,
        where=[*map(typed, where)] if where else None,
        encoding=encoding,
        text_field=[*map(typed, text_field)] if text_field else None,
        metadata=metadata,
        name_fields=name_fields,
        keep_repeats=keep_repeats,
        **design,
    )
    page.save(output)
    held = f"{page.n_words:,} of {len(embeddings):,} words"
    tell(f"Wrote {output}: {held}, {output.stat().st_size / 1e6:.1f} MB. {page.quotes}".strip())
