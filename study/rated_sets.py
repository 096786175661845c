"""The sets in which people rated change of meaning or labelled senses.

Their licences do not cover redistribution, so nothing downloads them. ``data/README.md`` says how
to rebuild the records, which are read from the folder in ``CCA_EMBED_DATA``.
"""

import os
from pathlib import Path

import pandas as pd

from cca_embed import InputError
from cca_embed.evaluation import bootstrap

LANGUAGES = {
    "english-semeval": "English",
    "english-dwug": "English",
    "german-dwug": "German",
    "norwegian": "Norwegian",
    "russian-1": "Russian",
    "russian-2": "Russian",
}
SENSE_SETS = ("coarsewsd20", "english-dwug")
MARK = "xx"  # ends the judged word, so that it is one token in all its uses


def records(kind: str, name: str, suffix: str = ".jsonl.xz") -> Path:
    """The file of a set of the kind "change" or "senses"."""
    path = Path(os.environ.get("CCA_EMBED_DATA", "."), kind, name + suffix).expanduser()
    if not path.is_file():
        raise InputError(f"{path} is missing. data/README.md says how to make it.")
    return path


def ratings(name: str) -> pd.Series:
    """People's score for each word of a change set, higher for more change."""
    return pd.read_csv(records("change", name, "-graded.tsv"), sep="\t", index_col="word").score


def agreement(name: str, method: str, distances: pd.Series) -> dict[str, object]:
    """Spearman's correlation with the ratings, and its 95% interval from resampling the words.

    A word to which the method gives no distance takes the median.
    """
    rated = ratings(name)
    found = distances.reindex(rated.index)
    filled = found.fillna(found.median()).to_numpy()
    spearman, low, high = bootstrap.spearman(rated.to_numpy(), filled, 2000, 0).percent()
    return {
        "set": name,
        "language": LANGUAGES[name],
        "method": method,
        "words": len(rated),
        "measured": int(found.notna().sum()),
        "spearman": round(spearman / 100, 3),
        "low": round(low / 100, 3),
        "high": round(high / 100, 3),
    }
