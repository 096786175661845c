"""``cca-embed stability``"""

from typing import Annotated

from cca_embed.cli.design_options import Together, design_arguments
from cca_embed.cli.guard import Force
from cca_embed.cli.options import Training, option, with_training
from cca_embed.cli.queries import Json
from cca_embed.cli.resampling import Output, Resamples, check_output, queries, report


@with_training()
def stability(
    training: Training,
    words: Annotated[
        list[str], option("W", "A word, words joined by commas, or a file. Repeatable.", "--word")
    ],
    together: Together = None,
    resamples: Resamples = 25,
    json: Json = False,
    output: Output = None,
    force: Force = False,
) -> None:
    """Tell a word's firm neighbours from its chance ones.

    It trains again on documents drawn with replacement. Each of the ten nearest words gets a 95%
    interval for its cosine, and a share: the chance that as much new text would have it among the
    ten nearest. Documents that share a speaker or the like are drawn as one.

    --json prints a list of {query, count, documents, together, neighbors}, and for each neighbour
    {word, count, documents, cosine, low, high, share, kept}. Kept is the part of the resamples that
    have it among the ten nearest. A query without a vector has a reason.

    \b
    cca-embed stability speeches.jsonl --word freedom --word tariff
    """
    from cca_embed import analysis
    from cca_embed.analysis.bootstrap.neighbors import COLUMNS

    check_output(output, force, training, words, "stability", COLUMNS, ["kept"])
    design = design_arguments(together=together)
    result = analysis.stability(
        training.source, queries(words), resamples=resamples, model=training.model, **design
    )
    report(result, json, output)
