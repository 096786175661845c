"""compare's regression beside the figures that the R package conText prints in its quick start.

python -m benchmarks.context_regression USES.npz SPEECHES.jsonl

The speeches are conText's sample of 400 from Congress, with the fields party and gender. USES holds
``vectors``, a row for each of the 924 uses of "immigration" as conText embeds it, and ``document``,
each one's row of the speeches. conText is by Rodriguez, Spirling and Stewart (2023).
"""

import argparse

import numpy as np
import pandas as pd

from benchmarks.record import record
from cca_embed.analysis.comparison.regression import Sample, fit

# The coefficient's squared norm, and the same less its HC1 variance.
PUBLISHED = {"party": (10.139940, 8.668252), "gender": (6.908761, 5.154713)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("uses")
    parser.add_argument("speeches")
    paths = parser.parse_args()
    uses = np.load(paths.uses)
    fields = pd.read_json(paths.speeches, lines=True).iloc[uses["document"]]
    x, n, rows = {"party": fields.party == "R", "gender": fields.gender == "M"}, len(fields), []
    for name, other in ("party", "gender"), ("gender", "party"):
        sample = Sample.of(uses["vectors"], np.ones(n), x[name], strata=x[other])
        fitted = fit(sample, most_pools=n)
        residuals = fitted.scores - np.outer(fitted.information, fitted.slope)
        variance = n / (n - 3) * (residuals**2).sum() / fitted.information.sum() ** 2
        norm = float(fitted.slope @ fitted.slope)
        figures = zip(("norm", "corrected"), (norm, norm - variance), PUBLISHED[name], strict=True)
        rows += [
            {"coefficient": name, "figure": figure, "ours": round(ours, 5), "published": theirs}
            for figure, ours, theirs in figures
        ]
    record("change_context", rows, ["coefficient", "figure"])


if __name__ == "__main__":
    main()
