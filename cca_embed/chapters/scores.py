"""Tables of recorded scores, which the chapters on exact, sparse and deep CCA share."""

from collections.abc import Mapping

import pandas as pd

from cca_embed.chapters.display import glue, table
from cca_embed.datasets import recorded

# Short column headings for the five benchmarks.
HEADINGS = {
    "men": "MEN",
    "simlex999": "SimLex",
    "wordsim353": "WS353",
    "rare-words": "Rare",
    "google-analogies": "Analogy",
}


def show_scores(labels: Mapping[str, str]) -> pd.DataFrame:
    """A table of the models that ``labels`` names.

    Glues ``study_corpus``, ``study_tokens``, and for each model ``MODEL_mean``, ``MODEL_seconds``,
    ``MODEL_gigabytes`` and ``MODEL_total``. Returns one row of figures for each model.
    """
    rows = recorded("open_questions")
    rows = rows[rows.other.isna() & rows.model.isin(labels)].drop_duplicates(["model", "benchmark"])
    scores = rows.pivot(index="model", columns="benchmark", values="score")
    scores = scores.loc[list(labels), list(HEADINGS)].rename(columns=HEADINGS)
    scores["Mean"] = scores.mean(axis=1)
    figures = rows.groupby("model").first()
    glue("study_corpus", rows.corpus.iloc[0])
    glue("study_tokens", int(rows.n_tokens.iloc[0]))
    for model in labels:
        glue(f"{model}_mean", scores.Mean[model], ".1f")
        glue(f"{model}_seconds", figures.processor_seconds[model], ".0f")
        glue(f"{model}_gigabytes", figures.peak_gigabytes[model], ".1f")
        glue(f"{model}_total", figures.total_correlation[model], ".1f")
    caption = f"Recorded on {rows.corpus.iloc[0]}: scores times 100, at 50 dimensions, one seed."
    table(scores.rename(index=labels).rename_axis(index=None, columns=None), caption, digits=1)
    return figures


def show_differences(columns: Mapping[str, tuple[str, str]], digits: int = 1) -> None:
    """A table of paired differences. ``columns`` maps a heading to ``(model, other)``."""
    rows = recorded("open_questions").dropna(subset="other")
    rows = rows.set_index(["model", "other", "benchmark"])
    form = "{0.score:+z.{1}f} ({0.low:z.{1}f} to {0.high:z.{1}f})"
    cells = {
        heading: {name: form.format(rows.loc[*pair, key], digits) for key, name in HEADINGS.items()}
        for heading, pair in columns.items()
    }
    table(pd.DataFrame(cells), "Recorded: differences on the same items, with 95% intervals.")
