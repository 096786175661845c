"""From measurements to the table of a comparison."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from cca_embed.analysis.comparison.choosing import FEWEST_NAMED, Plan, Uses
from cca_embed.analysis.comparison.distance import estimate
from cca_embed.analysis.comparison.drift import against_drift
from cca_embed.analysis.comparison.measuring import Measurement
from cca_embed.analysis.comparison.reasons import reason
from cca_embed.analysis.designs.design import Design

FALSE_DISCOVERY_RATE = 0.05
SLIGHT = 0.05  # a distance below this is slight, however sure it is
_NO_SIGN = 0.25  # the interval is approximate, so a p-value above this extends it to 0
FIGURES = ("distance", "low", "high", "p", "q", "drift", "percentile", "permutations", "unadjusted")
COLUMNS = (
    *("word", "group", "baseline", "n_group", "n_baseline", *FIGURES, "reading"),
    *("label", "baseline_label", "together", "adjusted_for", "forms"),
    *("units", "units_group", "units_baseline", "reason"),
)
DISTANCE_SCALE = (
    "A distance is 0 for the same contexts and about 1 for unrelated ones. A little above 1 means "
    "the same as 1."
)
READINGS = {
    "stands out": "It differs, and by more than most words as frequent do.",
    "like other words": "It differs, but not clearly more than other words as frequent do.",
    "differs": "It differs. There are too few other words to set it beside.",
    "slight": "It differs beyond chance, but hardly at all apart from what all words share.",
    "no clear difference": "Chance could give as much. The interval shows what is still possible.",
}
"""What each entry of the column ``reading`` means."""


def tabulate(
    design: Design,
    plan: Plan,
    found: list[Measurement | None],
    unknown: Mapping[str, str],
    named: bool,
) -> pd.DataFrame:
    """A row for each test, and for each ``named`` word's other groups. Findings come first."""
    figures = _figures(design, plan, found)
    counts, clusters = map(plan.on_both_sides, plan.uses)
    frame = pd.DataFrame(
        {
            "word": np.array([term.name for term in plan.terms], object)[plan.term],
            "group": plan.group,
            "baseline": plan.baseline,
            "n_group": counts[0],
            "n_baseline": counts[1],
            **figures,
            "forms": [
                dict(t.forms) if t.pooled else None for t in map(plan.terms.__getitem__, plan.term)
            ],
            "units_group": clusters[0],
            "units_baseline": clusters[1],
            "reason": None,
        }
    )[plan.asked & (np.isfinite(figures["p"]) | named)]
    for cell in frame.index[frame["p"].isna()]:
        row, pair = plan.term[cell], (plan.group[cell], plan.baseline[cell])
        uses = Uses(plan.uses.counts[row], plan.uses.clusters[row])
        frame.loc[cell, "reason"] = reason(design, plan.terms[row].name, uses, pair, FEWEST_NAMED)
    if unknown:
        zeros = dict.fromkeys(["n_group", "n_baseline", "units_group", "units_baseline"], 0)
        absent = [
            {"word": query, "group": group, "baseline": design.baseline, "reason": why, **zeros}
            for query, why in unknown.items()
            for group in design.others
        ]
        frame = pd.DataFrame([*frame.to_dict("records"), *absent], columns=frame.columns)

    values, labels = np.array(design.values, object), np.array(design.labels, object)
    groups, baselines = (frame[side].to_numpy(int) for side in ("group", "baseline"))
    frame = frame.astype(dict.fromkeys(FIGURES, float)).assign(
        group=values[groups],
        baseline=values[baselines],
        label=labels[groups],
        baseline_label=labels[baselines],
        reading=_readings,
        together=design.together,
        adjusted_for=[design.covariates.names] * len(frame),
        units=design.units,
    )
    # Among many words that show nothing, the largest distances are merely the noisiest.
    doubt = np.where(frame["q"] <= FALSE_DISCOVERY_RATE, 0, 1 if named else frame["p"])
    order = np.lexsort((-frame["distance"], doubt))
    frame = frame.iloc[order][list(COLUMNS)].reset_index(drop=True)
    return frame.astype({"permutations": "Int64"}).infer_objects()


def false_discovery_rates(p: np.ndarray) -> np.ndarray:
    """The q-values of Benjamini and Hochberg. SciPy's function takes half a second to import."""
    order, q = np.argsort(-p), np.empty(len(p))
    q[order] = np.minimum.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return q


def _figures(design: Design, plan: Plan, found: list[Measurement | None]) -> dict[str, np.ndarray]:
    """The columns that only a tested word has."""
    columns = {name: np.full(len(found), np.nan) for name in FIGURES}
    rarity = (1 / np.maximum(plan.on_both_sides(plan.uses.counts), 1)).sum(0)
    comparisons: dict[tuple[int, int], dict[int, Measurement]] = {}
    for cell, one in enumerate(found):
        if one is not None:
            comparisons.setdefault((plan.group[cell], plan.baseline[cell]), {})[cell] = one
            if one.outcome is not None:
                columns["p"][cell], columns["permutations"][cell], _ = one.outcome
    for measured in comparisons.values():
        cells = np.array([*measured])
        estimates = estimate([one.moments for one in measured.values()])
        standing = against_drift(estimates, rarity[cells], plan.reference[cells])
        for name, column in {
            "low": estimates.low,
            "high": estimates.high,
            **standing._asdict(),
        }.items():
            columns[name][cells] = column
        if plain := [one.unadjusted for one in measured.values() if one.unadjusted]:
            standing = against_drift(estimate(plain), rarity[cells], plan.reference[cells])
            columns["unadjusted"][cells] = standing.distance
    tested = np.isfinite(columns["p"])
    columns["low"][columns["p"] > _NO_SIGN] = 0
    columns["q"][tested] = false_discovery_rates(columns["p"][tested])
    return {name: np.where(tested, column, np.nan) for name, column in columns.items()}


def _readings(frame: pd.DataFrame) -> np.ndarray:
    cases = {
        None: frame["q"].isna(),
        "no clear difference": frame["q"] > FALSE_DISCOVERY_RATE,
        "slight": frame["distance"] < SLIGHT,
        "differs": frame["drift"].isna(),
        "stands out": (frame["low"] > frame["drift"]) | (frame["percentile"] >= 90),
    }
    return np.select([*cases.values()], np.array([*cases], object), "like other words")
