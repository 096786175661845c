"""``cca-embed associate``"""

from typing import Annotated

from cca_embed.cli.console import typed
from cca_embed.cli.design_options import (
    Adjust,
    Baseline,
    Bins,
    By,
    Split,
    Together,
    design_arguments,
)
from cca_embed.cli.guard import Force
from cca_embed.cli.options import Training, option, with_training
from cca_embed.cli.queries import Json
from cca_embed.cli.resampling import Output, Resamples, check_output, queries, report


@with_training()
def associate(
    training: Training,
    attributes: Annotated[tuple[str, str], option("A B", "The lists at the ends of the axis.")],
    targets: Annotated[
        tuple[str, str] | None, option("X Y", "Two lists, for WEAT's effect size.")
    ] = None,
    words: Annotated[
        list[str] | None,
        option("W", "A word to place on the axis from B to A. Repeatable.", "--word"),
    ] = None,
    by: By = None,
    bins: Bins = None,
    split: Split = None,
    baseline: Baseline = None,
    adjust: Adjust = None,
    together: Together = None,
    resamples: Resamples = 25,
    json: Json = False,
    output: Output = None,
    force: Force = False,
) -> None:
    """Measure how words lean between two lists, with intervals.

    A list is a file of one word a line, or words joined by commas, and tax* stands for its forms.
    Only words that occur are used. Spelling plays no part, unless you give --set subwords=true.
    Intervals come from training again on resampled documents. With --by each group is trained on
    its own, and is tested against the baseline by training on shuffled groups.

    --json prints a list of {group, label, word, estimate, low, high, missing, rare, count,
    resampled, reason, baseline, baseline_label, difference, expected, p, q, together,
    adjusted_for}. What does not apply is null.

    \b
    cca-embed associate speeches.jsonl --targets home.txt work.txt --attributes she,her he,him
    cca-embed associate speeches.jsonl --word security --attributes army,war trade,labor --by party
    """
    design = design_arguments(
        by=by, bins=bins, split=split, baseline=baseline, adjust=adjust, together=together
    )
    from cca_embed import analysis
    from cca_embed.analysis.bootstrap.association_result import ESTIMATES, TESTS

    lists = [*(words or ()), *attributes, *(targets or ())]
    check_output(output, force, training, lists, "associate", ESTIMATES, TESTS)
    result = analysis.associate(
        training.source,
        [*map(typed, attributes)],
        targets=targets and [*map(typed, targets)],
        words=queries(words) if words else None,
        resamples=resamples,
        spelling=any(setting.startswith("subwords=") for setting in training.settings),
        model=training.model,
        **design,
    )
    report(result, json, output)
