# %% [markdown]
# # Evaluation
#
# Which model gives the best vectors? The thesis {cite:p}`ruan2022` answers with tables of scores
# and no error bars. This chapter computes such a score by hand, finds out how uncertain it is, and
# then reruns the thesis's comparisons with intervals, and with word2vec given a fair chance.
#
# To score vectors of your own, see [the manual](../book/manual/evaluation.md):
#
# ```console
# $ cca-embed evaluate ours.npz theirs.bin
# ```

# %% tags=["parameters"]
corpus = None  # a path to your own text, or None for the embedded sample
n_components = 50  # the dimension k of the live models
seed = 0

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.stats import spearmanr

from cca_embed import CBOW, OSCCA, PCA, TSCCA
from cca_embed.chapters import HEADINGS, glue, load_corpus, show, table
from cca_embed.datasets import recorded
from cca_embed.evaluation import evaluate, load_benchmark, similarity, summarize

text = load_corpus(corpus)
scored = text.benchmarks_apply()
shared = {"n_components": n_components, "window": 2, "random_state": seed}
oscca = OSCCA(**shared).fit(text.tokens).embeddings_

# %% [markdown]
# ## Word similarity
#
# WordSim-353 {cite:p}`finkelstein2001` lists word pairs $(a_i, b_i)$ with the mean rating $r_i$
# that people gave them. A model is good if its cosines put the pairs in the same order:
#
# $$
# \rho = \corr\big(\rank \cos(a_i, b_i),\ \rank r_i\big) .
# $$ (eq-evaluation-spearman)
#
# This is Spearman's correlation, which we report times 100. Only pairs with both words in the
# vocabulary can be scored, so the *coverage* is part of the result.

# %%
pairs = [row for row in load_benchmark("wordsim353").rows if row[0] in oscca and row[1] in oscca]
if scored:
    by_hand = spearmanr([oscca.similarity(a, b) for a, b, _ in pairs], [r for *_, r in pairs])
    result = similarity(oscca, "wordsim353")
    print(f"by hand: {100 * by_hand.statistic:.1f}")
    print(f"package: {result.score:.1f} on {result.covered} of {result.total} pairs")
    print(f"95% interval: {result.low:.1f} to {result.high:.1f}")

# %% [markdown]
# The package agrees with {eq}`eq-evaluation-spearman` and adds an interval. It draws the covered
# pairs again with replacement, 1,000 times, and keeps the middle 95% of the scores. That is how
# much the score might move had the benchmark's authors picked other pairs.
#
# ## Comparing models
#
# The obvious way to compare models is to rank their scores. Here are OSCCA and TSCCA, the one-step
# and two-step CCA of {doc}`05_lexical_framework`, beside PCA of the same counts and word2vec's CBOW
# ({doc}`08_competitors`).

# %% tags=["tolerance-3"]
models = {
    "OSCCA": oscca,
    "TSCCA, published": TSCCA(**shared, variant="published").fit(text.tokens).embeddings_,
    "PCA": PCA(**shared).fit(text.tokens).embeddings_,
    "CBOW": CBOW(**shared, n_jobs=1).fit(text.tokens).embeddings_,
}
COLUMNS = ["score", "low", "high", "covered"]
if scored:
    report = evaluate(models, "wordsim353")
    scores = pd.DataFrame(report.scores).set_index("model").rename_axis(None)[COLUMNS]
    table(
        scores, f"Live, on {text.name}: four models on WordSim-353, with 95% intervals.", digits=1
    )

# %% [markdown]
# With intervals this wide, a ranking says little. Yet asking whether two intervals overlap is also
# wrong, and too cautious: a resample full of hard pairs lowers every model at once. `evaluate`
# therefore scores all models on the same pairs and the same resamples, and takes the interval of
# each *difference*. A difference is established if its interval leaves out zero. That covers the
# choice of pairs, but not another seed or another corpus.

# %% tags=["tolerance-3"]
if scored:
    gaps = pd.DataFrame(report.differences)
    gaps = gaps.set_index((gaps.model + " − " + gaps.other).rename(None))[COLUMNS[:3]]
    table(gaps, f"Live, on {text.name}: each model minus the other.", digits=1)

# %% [markdown]
# ## Analogies
#
# "$a$ is to $b$ as $c$ is to what?" Equation 7.1 of the thesis answers with
#
# $$
# w^* = \argmax_{w \notin \{a, b, c\}} \cos(x_w,\ x_b - x_a + x_c) ,
# $$ (eq-evaluation-analogy)
#
# where $x_w \in \R^k$ is the vector of $w$. The usual 3CosAdd first scales every vector to unit
# length, and 3CosMul multiplies the three similarities instead of adding them {cite:p}`levy2015`.
# The thesis holds that analogies can only be judged by eye. With the question set of
# {cite:t}`mikolov2013a` they have a score: the percentage answered exactly.

# %% tags=["tolerance-0.5"]
if scored:
    rules = ["thesis", "3cosadd", "3cosmul"]
    answers = [evaluate(oscca, load_benchmark("google-analogies", method=rule)) for rule in rules]
    accuracy = pd.DataFrame([answer.scores[0] for answer in answers], index=rules)[COLUMNS]
    table(accuracy, f"Live, on {text.name}: OSCCA's analogies under three rules.", digits=1)

# %% [markdown]
# These intervals are wider than the number of questions suggests. The set crosses a few dozen word
# pairs in each section, and one badly placed word fails every question that it is in. So the
# bootstrap draws word pairs, not questions.
#
# ## Dhillon's table
#
# From here on the figures are recorded by `make study`, on a corpus of about the thesis's size.
# TSCCA comes in two forms: `tscca-published` is the thesis's, and `tscca-repaired` has the true
# $\Cov{ss}$ of {doc}`06_sparse_covariances`. Beside WordSim-353 (WS353) and the analogies, three
# more sets of rated pairs appear: MEN {cite:p}`bruni2014`, which asks how related two words are,
# SimLex-999 {cite:p}`hill2015`, which asks how alike they are, and Rare Words {cite:p}`luong2013`.
#
# Table 4.1 of the thesis quotes {cite:t}`dhillon2015`, who trained on Reuters RCV1 and put TSCCA
# first on WordSim-353. Our column has other text and each model's default window, so only the order
# can be compared.

# %% tags=["hide-input"]
NAMES = HEADINGS | {"simlex-verbs": "Verbs"}
# The study calls the default form "tscca" in its comparison, and the thesis's form so in its grids.
REPAIRED, PUBLISHED = {"tscca": "tscca-repaired"}, {"tscca": "tscca-published"}
comparison = recorded("comparison").replace(REPAIRED).set_index(["benchmark", "model"]).sort_index()
paired = recorded("comparison_paired").replace(REPAIRED)
paired = paired.set_index(["benchmark", "model", "other"]).sort_index()


def interval(value, low, high, sign=""):
    digits = 2 if min(abs(low), abs(high)) < 0.05 else 1  # Show on which side of zero an end is.
    return f"{value:{sign}z.{digits}f} ({low:z.{digits}f} to {high:z.{digits}f})"


def gap(benchmark, model, other):
    """The recorded difference and its interval, whichever way round it was stored."""
    if (benchmark, model, other) in paired.index:
        return interval(*paired.loc[(benchmark, model, other), COLUMNS[:3]], sign="+")
    if (benchmark, other, model) in paired.index:
        return interval(*-paired.loc[(benchmark, other, model), ["score", "high", "low"]], sign="+")
    return "–"


def gap_table(contests, caption):
    """A row for each pair of models and each benchmark, which is narrow enough for a phone."""
    gaps = {
        (heading, name): gap(benchmark, *pair)
        for heading, pair in contests.items()
        for benchmark, name in NAMES.items()
    }
    table(pd.Series(gaps).to_frame("difference"), caption)


quoted = {"pca": 30.25, "skipgram": 42.73, "cbow": 42.97, "oscca": 43.0, "tscca-published": 44.85}
dhillon = comparison.loc["wordsim353"].reindex(quoted)[COLUMNS[:3]]
dhillon.insert(0, "Dhillon et al.", quoted)
table(dhillon, "WordSim-353: quoted, and recorded with its 95% interval.", digits=1)
glue("evaluation_tscca_gap", gap("wordsim353", "oscca", "tscca-published"))
glue("evaluation_pca_gap", gap("wordsim353", "oscca", "pca"))
glue("evaluation_half_width", float((dhillon.high - dhillon.low).mean() / 2), ".0f")

# %% [markdown]
# PCA is last in both, and OSCCA's lead over it, {glue:text}`evaluation_pca_gap`, is established.
# TSCCA's first place does not carry over: OSCCA minus the published TSCCA is
# {glue:text}`evaluation_tscca_gap`. The quoted scores of the top four span two points, on a
# benchmark whose intervals reach about {glue:text}`evaluation_half_width` points either way.
#
# ## Dimension, window and preprocessing
#
# Tables 7.5 to 7.8 of the thesis vary the dimension $k$ at a window of $h = 2$ words on each side,
# then $h$ at $k = 300$, under its `light` and `heavy` preprocessing ({doc}`09_scraping`). The
# CCA models run with the SVD's settings of {doc}`10_tuning`, and word2vec with gensim's other
# defaults. A cell holds the mean over the seeds. The last column gives the thesis's MEN, from its
# own corpus.

# %% tags=["hide-input"]
THESIS_MEN = {  # for (h, k) = (2, 100), (2, 200), (2, 300), (1, 300)
    ("heavy", "oscca"): [52.64, 52.12, 49.67, 43.83],
    ("heavy", "tscca-published"): [39.63, 39.69, 40.21, 41.40],
    ("heavy", "cbow"): [39.21, 38.68, 38.59, 31.87],
    ("heavy", "skipgram"): [41.65, 39.65, 39.28, 32.87],
    ("light", "oscca"): [23.60, 24.37, 24.69, 20.01],
    ("light", "tscca-published"): [14.91, 17.18, 16.23, 17.22],
    ("light", "cbow"): [23.31, 23.50, 23.46, 19.92],
    ("light", "skipgram"): [21.09, 20.19, 19.98, 16.47],
}
SETTINGS, THREE = [(2, 100), (2, 200), (2, 300), (1, 300)], list(NAMES)[:3]
KEYS = ["preprocess", "method", "window", "n_components"]
sizes = summarize(recorded("sizes").replace(PUBLISHED)).set_index([*KEYS, "benchmark"])
cells = sizes["mean"].unstack()[THREE].rename(columns=NAMES)
margins = ((sizes.high - sizes.low) / 2).groupby("benchmark").mean()
margins = ", ".join(f"±{margins[name]:.0f} on {NAMES[name]}" for name in THREE)
thesis = {
    (*row, *setting): score
    for row, scores in THESIS_MEN.items()
    for setting, score in zip(SETTINGS, scores, strict=True)
}
cells = cells.reindex(list(thesis)).assign(thesis=list(thesis.values()))
SHORT = {"oscca": "OSCCA", "tscca-published": "TSCCA", "cbow": "CBOW", "skipgram": "skip-gram"}
cells.index = pd.MultiIndex.from_tuples(
    [(scheme, f"{SHORT[model]}, h={h}, k={k}") for scheme, model, h, k in cells.index]
)
for scheme in ("heavy", "light"):
    caption = (
        f"Recorded: scores by window h and dimension k, under {scheme} preprocessing, over at "
        f"least {sizes.seeds.min()} seeds. TSCCA is as published. The 95% intervals over word "
        f"pairs are about {margins}."
    )
    table(cells.loc[scheme].rename_axis(columns=None), caption, digits=1)

means = sizes["mean"]
leaders = means.unstack("method").idxmax(axis=1)
glue("evaluation_oscca_leads", int((leaders == "oscca").sum()))
glue("evaluation_contests", len(leaders))


def change(level, start, end, **fixed):
    """The change in each score as one setting goes from start to end."""
    chosen = means.xs(tuple(fixed.values()), level=list(fixed)) if fixed else means
    wide = chosen.unstack(level)
    return wide[end] - wide[start]


effects = {
    "k: 200 to 300": change("n_components", 200, 300, window=2),
    "h: 1 to 2": change("window", 1, 2, n_components=300),
    "light to heavy": change("preprocess", "light", "heavy"),
}
by_model = pd.DataFrame({name: gains.groupby("method").mean() for name, gains in effects.items()})
caption = "Recorded: the mean change in score with each setting, over the three benchmarks."
table(by_model.rename_axis(None), caption, digits=1)
glue("evaluation_k_most", float(effects["k: 200 to 300"].abs().max()), ".1f")
for name, gain in effects["h: 1 to 2"].groupby("benchmark").mean().items():
    glue(f"evaluation_window_{name}", float(gain), "+.1f")

schemes = recorded("schemes_paired").set_index("benchmark")[COLUMNS]
caption = "Recorded: OSCCA under heavy minus light, on the pairs that both cover."
table(schemes.rename(NAMES).rename_axis(None), caption, digits=1)

# %% [markdown]
# The thesis draws four conclusions from these tables.
#
# - *OSCCA is best almost everywhere.* It has the highest mean in
#   {glue:text}`evaluation_oscca_leads` of {glue:text}`evaluation_contests` combinations of setting
#   and benchmark.
# - *Going past $k = 200$ changes little.* That is so on average, though a single score moves by up
#   to {glue:text}`evaluation_k_most` points.
# - *A window of 2 beats a window of 1, except for TSCCA.* The mean gain is
#   {glue:text}`evaluation_window_men` on MEN and {glue:text}`evaluation_window_wordsim353` on
#   WordSim-353, but {glue:text}`evaluation_window_simlex999` on SimLex. The exception does not
#   appear here: TSCCA gains most.
# - *`heavy` beats `light`.* The mean change is not quite a fair test, since `heavy` drops rare
#   words and so is asked other pairs. The last table keeps to the pairs that both cover. There
#   OSCCA gains on all three benchmarks, and the gain is established on MEN alone.
#
# ## Without the square roots
#
# Section 7.1.2 of the thesis reports bad and unstable results unless every count is replaced by its
# square root, but gives no figures. The variance of a count grows with its mean, and that of its
# square root hardly does {cite:p}`stratos2015`.

# %% tags=["tolerance-0.5"]
raw = OSCCA(**shared, square_root=False).fit(text.tokens).embeddings_
if scored:
    report = evaluate({"roots": oscca, "raw": raw}, ["simlex999", "wordsim353"])
    gains = pd.DataFrame(report.differences).set_index("benchmark").rename_axis(None)[COLUMNS]
    table(gains, f"Live, on {text.name}: what square roots add to OSCCA.", digits=1)

# %% tags=["hide-input"]
by = ["method", "preprocess", "benchmark"]
without = summarize(recorded("square_roots").replace(PUBLISHED)).set_index(by)
roots = sizes.xs((2, 200), level=["window", "n_components"]).reorder_levels(by)
sides = {"roots": roots["mean"], "raw": without["mean"]}
spreads = {"roots, s.d.": roots["std"], "raw, s.d.": without["std"]}
both = pd.DataFrame(sides | spreads).loc[without.index]
shown = both.apply(
    lambda row: {side: f"{row[side]:.1f} ±{row[side + ', s.d.']:.1f}" for side in sides},
    axis=1,
    result_type="expand",
)
shown.index = [f"{SHORT[model]}, {scheme}, {NAMES[name]}" for model, scheme, name in both.index]
table(
    shown,
    "Recorded: scores with and without square roots, ± their standard deviations over seeds, "
    "at h = 2 and k = 200.",
)
glue("evaluation_roots_gain", float((both.roots - both.raw).mean()), "+.1f")
glue("evaluation_roots_wins", int((both.roots > both.raw).sum()))
glue("evaluation_roots_rows", int(both.roots.count()))
glue("evaluation_roots_spread", float(both["roots, s.d."].mean()), ".1f")
glue("evaluation_raw_spread", float(both["raw, s.d."].mean()), ".1f")

# %% [markdown]
# In the recorded study the square roots win {glue:text}`evaluation_roots_wins` of
# {glue:text}`evaluation_roots_rows` rows, and change the score by
# {glue:text}`evaluation_roots_gain` on average. Raw counts are poor, but steadily so: their
# standard deviation over seeds averages {glue:text}`evaluation_raw_spread`, against
# {glue:text}`evaluation_roots_spread` with the roots.
#
# ## A fair chance for word2vec
#
# So far word2vec has had a narrow window and five passes over the text, too few for a corpus this
# small. "Tuned" below means a window of 10, 20 passes, subsampling at $10^{-4}$ and, for CBOW, a
# learning rate of 0.05. fastText {cite:p}`bojanowski2017` is gensim's skip-gram with subwords, at
# that subsampling and rate. Every other method has its defaults. All have $k = 200$, one seed and
# the same vocabulary, and so the same coverage.

# %% tags=["hide-input"]
wide = comparison.score.unstack("benchmark")[list(NAMES)]
wide = wide.loc[wide.iloc[:, :5].mean(axis=1).sort_values(ascending=False).index]
caption = "Recorded: every model, in the order of its mean over the five benchmarks."
named = wide.rename(columns=NAMES).rename_axis(index=None, columns=None)
table(named.iloc[:, :3], caption, digits=1)
table(named.iloc[:, 3:], "Recorded: the same models on the remaining benchmarks.", digits=1)

figure, panels = plt.subplots(1, 2, figsize=(7, 4.4), sharey=True)
for axes, benchmark in zip(panels, ("men", "google-analogies"), strict=True):
    rows = comparison.loc[benchmark].loc[wide.index[::-1]]
    errors = [rows.score - rows.low, rows.high - rows.score]
    axes.errorbar(rows.score, rows.index, xerr=errors, fmt="o")
    axes.set(xlabel="score", title=f"{NAMES[benchmark]} ({rows.covered.min():,} covered)")
    axes.grid(axis="y", alpha=0.25)
show(
    figure,
    "Recorded: each model's score on MEN and on the analogies, with 95% intervals, "
    "in the order of the five-benchmark mean.",
)

# %% [markdown]
# The paired differences say which of these gaps are established. SimLex's verbs are shown apart,
# because they rank the models differently.

# %% tags=["hide-input"]
rivals = ["cbow", "skipgram", "cbow-tuned", "skipgram-tuned"]
for model, others in (("oscca", rivals), ("smoothed-cca", ["oscca", "fasttext", *rivals[2:]])):
    caption = f"Recorded: {model} minus each rival, with 95% intervals."
    gap_table({other: (model, other) for other in others}, caption)
glue("evaluation_default_cbow", gap("men", "oscca", "cbow"))
glue("evaluation_tuned_cbow", gap("men", "oscca", "cbow-tuned"))
glue("evaluation_verbs", gap("simlex-verbs", "smoothed-cca", "oscca"))

# %% [markdown]
# On MEN, OSCCA minus CBOW is {glue:text}`evaluation_default_cbow` at gensim's defaults and
# {glue:text}`evaluation_tuned_cbow` once CBOW is tuned. The thesis's verdict is about untuned
# word2vec.
#
# The same caution applies to our own default, `smoothed-cca`, which {doc}`13_default_model` builds.
# Its settings were chosen on half of each of these benchmarks, partly on this corpus, so its scores
# here are optimistic. Nor does it lead everywhere: on verbs, its difference from plain OSCCA is
# {glue:text}`evaluation_verbs`, and untuned skip-gram is as good there as OSCCA. Tuned CBOW is
# level with the default on SimLex, and both tuned models are on WordSim-353.
#
# ## What the repair buys
#
# The thesis blames TSCCA's scores on its indefinite $\Cov{ss}$. If that were the whole reason, the
# repair would close the gap to OSCCA.

# %% tags=["hide-input"]
contests = {
    "repaired − published": ("tscca-repaired", "tscca-published"),
    "OSCCA − published": ("oscca", "tscca-published"),
    "OSCCA − repaired": ("oscca", "tscca-repaired"),
}
gap_table(contests, "Recorded: the two forms of TSCCA and OSCCA, with paired 95% intervals.")
repair, whole, _ = (paired.score["men", *pair] for pair in contests.values())
glue("evaluation_repair", gap("men", "tscca-repaired", "tscca-published"))
glue("evaluation_repair_share", float(repair / whole), ".0%")

# %% [markdown]
# It is part of the reason. On MEN the repair gains {glue:text}`evaluation_repair`, which is
# {glue:text}`evaluation_repair_share` of the gap. Its effect on the other benchmarks is not
# established. OSCCA stays ahead of the repaired form on all of them, and only on WordSim-353 does
# the interval include zero.
#
# ## Reading the vectors
#
# The thesis ends with the neighbours of four words and the answers to seven analogies (Tables 7.9
# and 7.10), from OSCCA under `heavy`. Its corpus was news of the war in Ukraine. Ours is older and
# lacks some of those words, so three questions of its own time follow the thesis's.

# %% tags=["hide-input"]
examples = recorded("examples")
for column in ("answers", "3cosadd"):
    examples[column] = examples[column].str.split(", ").str[:3].str.join(", ")
nearest, analogies = (examples[examples.kind == kind] for kind in ("neighbours", "analogy"))
table(nearest[["query", "answers"]], "Recorded: OSCCA's nearest words.", index=False)
answers = {}
for _, row in analogies.iterrows():
    if pd.isna(row.missing):
        answers[f"{row['query']} (thesis)"] = row.answers
        answers[f"{row['query']} (3CosAdd)"] = row["3cosadd"]
    else:
        answers[row["query"]] = f"the corpus lacks {row.missing.split(', ')[0]}"
caption = "Recorded: a is to b as c is to what? The best answers of two rules."
table(pd.Series(answers).to_frame("answers").rename_axis(columns="a b c"), caption)

# %% [markdown]
# The neighbours of *color*, *car* and *technology* make sense. Those of *love* do not, apart from
# *lust*. Most of the analogies fail. Such lists show what a corpus talks about. They cannot rank
# models, because whoever picks the examples picks the result.
#
# ## Summary
#
# - A score needs its coverage and an interval. A few hundred pairs leave many points of doubt.
# - Compare two models by the interval of their paired difference.
# - In the recorded study OSCCA beats TSCCA and untuned word2vec on MEN, as in the thesis. The
#   repair closes part of TSCCA's gap.
# - Tuning puts word2vec ahead of OSCCA on MEN and WordSim-353. A baseline's settings can matter
#   more than the method.
#
# ## Exercise
#
# Does a model score better on frequent words? Split WordSim-353's covered pairs at the median
# frequency of their rarer word, and score OSCCA on each half. Do the intervals settle it?

# %% tags=["solution", "tolerance-0.5"]
from cca_embed.evaluation import WordPairs

# The halves hold different pairs, so nothing can be paired, and each interval is about √2 times as
# wide as the whole set's. Only a large gap would be established.
ranked = sorted(pairs, key=lambda row: oscca.frequencies[[*map(oscca.index, row[:2])]].min())
if scored:
    for name, half in zip(("rarer", "commoner"), np.array_split(ranked, 2), strict=True):
        result = similarity(oscca, WordPairs(half))
        print(f"{name}: {interval(result.score, result.low, result.high)}")
