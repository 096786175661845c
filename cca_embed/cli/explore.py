"""``cca-embed explore``"""

from pathlib import Path
from typing import Annotated

from cca_embed.cli.console import tell, typed
from cca_embed.cli.guard import Force, guard_result
from cca_embed.cli.options import Encoding, TextField, option
from cca_embed.cli.queries import Model


def explore(
    model: Model,
    output: Annotated[Path, option("PAGE", "The .html file to write.", "-o", "--output")],
    corpus: Annotated[
        list[str] | None,
        option("INPUT", "Quote passages from this file, folder or glob. Repeatable."),
    ] = None,
    by: Annotated[
        str | None, option("FIELD", "Show how the corpus's groups differ in using each word.")
    ] = None,
    bins: Annotated[
        float | None, option("WIDTH", "Group a number, or a date's year, into ranges.")
    ] = None,
    baseline: Annotated[
        str | None, option("GROUP", "What the others are compared with. Default: the first.")
    ] = None,
    together: Annotated[
        str | None, option("FIELD", "Count documents with the same value, such as author, as one.")
    ] = None,
    cite: Annotated[
        list[str] | None, option("FIELD", "Show this field under each passage. Repeatable.")
    ] = None,
    where: Annotated[
        list[str] | None,
        option("CONDITION", "Use only documents that meet it. Default: as in training."),
    ] = None,
    title: Annotated[str | None, option("TEXT", "Default: the model's name.")] = None,
    max_words: Annotated[
        int | None, option("N", "Keep only the commonest words. Default: what fits in 15 MB.")
    ] = None,
    encoding: Encoding = None,
    text_field: TextField = None,
    force: Force = False,
) -> None:
    """Write a web page for looking around a model, which works offline."""
    from cca_embed.analysis.exploring import explore as make_page
    from cca_embed.embeddings import Embeddings
    from cca_embed.plotting.explorer.page import check_page_path
    from cca_embed.reading.files import find_files

    check_page_path(output)
    guard_result(output, [model, *(corpus or [])], force, "explore")
    embeddings = Embeddings.load(model)
    page = make_page(
        embeddings,
        find_files(*corpus) if corpus else None,
        by=by and typed(by),
        bins=bins,
        baseline=baseline and typed(baseline),
        together=together and typed(together),
        cite=[*map(typed, cite or [])],
        title=typed(title or model.stem),
        max_words=max_words,
        where=[*map(typed, where)] if where else None,
        encoding=encoding,
        text_field=text_field,
    )
    page.save(output)
    held = f"{page.n_words:,} of {len(embeddings):,} words"
    quoted = " It quotes the corpus, so share it only as you would the text." if corpus else ""
    tell(f"Wrote {output}: {held}, {output.stat().st_size / 1e6:.1f} MB.{quoted}")
