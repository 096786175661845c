# %% [markdown]
# # Tuning the randomized SVD
#
# OSCCA and TSCCA ({doc}`05_lexical_framework`) inherit two settings from the randomized SVD
# ({doc}`04_randomized_svd`): the oversampling $p$ and the number $q$ of power iterations. They do
# not change the matrix, only how well its singular vectors are found.
# This chapter measures what they do to the word vectors, first live and then over the full grids of
# {cite:t}`ruan2022`, and asks which of the two is the better use of time.

# %% tags=["parameters"]
corpus = None  # a path to your own text, or None for the embedded sample
n_components = 50  # the dimension k of the live models
n_seeds = 3  # runs in each cell of the live grid

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from cca_embed import OSCCA
from cca_embed.chapters import glue, load_corpus, show, table
from cca_embed.datasets import recorded
from cca_embed.evaluation import summarize, sweep

text = load_corpus(corpus)
scored = text.benchmarks_apply()
counts = OSCCA().scan(text.tokens)

# %% [markdown]
# ## The cheapest setting fails
#
# OSCCA takes $k$ singular vectors of a matrix $\Omega$ of scaled counts. It is $v \times 2vh$, for
# $v$ words and a window of $h$ on each side. With $p = q = 0$, the SVD sees $\Omega$ through a
# single product with $k$ random columns. If that were enough, two seeds would agree on a word's
# neighbours.

# %%
(word,) = text.pick("france")
for seed in (0, 1):
    hasty = OSCCA(n_components, oversampling=0, power_iterations=0, random_state=seed)
    neighbours = hasty.fit(counts).embeddings_.most_similar(word, 4)
    print(f"{word}, seed {seed}:", *(neighbour for neighbour, _ in neighbours))

# %% [markdown]
# The trouble is the spectrum. Write the SVD as $\Omega = U \Lambda V\T$, with the singular values
# $\sigma_i$ on the diagonal of $\Lambda$. For a random $G$ of shape $2vh \times (k + p)$, the
# *sketch* from which the randomized SVD works is
#
# $$
# (\Omega\Omega\T)^q\, \Omega G = U \Lambda^{2q+1} V\T G ,
# $$ (eq-tuning-sketch)
#
# so the $i$th singular vector enters with weight $\sigma_i^{2q+1}$ {cite:p}`halko2011`. The wanted
# directions stand out only if $\sigma_k^{2q+1}$ is well above the weights of the thousands of
# directions after it. We can watch them emerge: the singular values that the sketch reports are
# lower bounds, and rise towards the true ones. `fit_path` yields the model at each $q$ from one
# run.

# %%
model = OSCCA(n_components, oversampling=n_components // 4)
spectra = {q: model.singular_values_ for q, _ in model.fit_path(counts, [0, 1, 3, 7])}

# %% tags=["hide-input"]
figure, axes = plt.subplots()
for q, values in spectra.items():
    axes.plot(np.arange(1, len(values) + 1), values, label=f"q = {q}")
axes.set(xlabel="i", ylabel="singular value found", ylim=0)
axes.legend()
show(figure, f"Live, on {text.name}: the singular values found after q power iterations.")
found = {q: float(np.sum(values**2) / np.sum(spectra[7] ** 2)) for q, values in spectra.items()}
glue("tuning_found_0", found[0], ".0%")
glue("tuning_found_3", found[3], ".0%")
glue("tuning_decay", float(spectra[7][n_components // 2 - 1] / spectra[7][-1]), ".2f")

# %% [markdown]
# The singular value halfway down the list is only {glue:text}`tuning_decay` times the last, so
# {eq}`eq-tuning-sketch` needs a high power to separate anything. Measured by $\sum_i \sigma_i^2$,
# the plain sketch finds {glue:text}`tuning_found_0` of what seven iterations find, and three
# iterations find {glue:text}`tuning_found_3`.
#
# ## A small grid
#
# A better factorisation need not give better vectors, so we score them. The score is the rank
# correlation between cosines and people's ratings of word pairs, times 100; {doc}`11_evaluation`
# explains it. `sweep` trains at every point of a grid with every seed. It counts once, and the
# runs that differ only in $q$ share their iterations. [The manual](../book/manual/evaluation.md)
# shows how to run one on your own text.

# %%
grid = {"oversampling": [0, n_components // 2, n_components], "power_iterations": [0, 1, 3, 5]}
if scored:
    runs = sweep(OSCCA(n_components), counts, grid, seeds=range(n_seeds), benchmarks="wordsim353")
    caption = f"Live, on {text.name}: the first rows of the sweep."
    table(runs.iloc[:3, 1:6], caption, digits=1, index=False)


# %% tags=["hide-input"]
def heat_map(axes, cells, title, limits=(None, None)):
    """Each cell's mean over the seeds, above its standard deviation."""
    mean, std = (
        cells.pivot(index="oversampling", columns="power_iterations", values=column)
        for column in ("mean", "std")
    )
    image = axes.imshow(mean, aspect="auto", vmin=limits[0], vmax=limits[1])
    for (i, j), value in np.ndenumerate(mean.to_numpy()):
        spread = "" if np.isnan(std.iat[i, j]) else f"\n±{std.iat[i, j]:.1f}"
        colour = "black" if image.norm(value) > 0.55 else "white"
        axes.text(j, i, f"{value:.1f}{spread}", ha="center", va="center", color=colour, size=9.5)
    axes.set_xticks(range(mean.shape[1]), mean.columns)
    axes.set_yticks(range(mean.shape[0]), mean.index)
    axes.set(title=title, xlabel="power iterations q", ylabel="oversampling p")


if scored:
    figure, axes = plt.subplots(figsize=(4.8, 2.9))
    heat_map(axes, summarize(runs), "OSCCA on WordSim-353")
    show(
        figure,
        f"Live, on {text.name}: OSCCA's score on WordSim-353 by p and q, "
        f"as the mean and standard deviation over {n_seeds} seeds.",
    )

# %% [markdown]
# Read the lower figure in a cell before the upper one. Two cells whose means differ by less than
# their spread may swap places under other seeds.
#
# ## The thesis's grids
#
# The thesis fixes $h = 2$ and $k = 200$ and tries six values of $p$ with five of $q$, for OSCCA and
# TSCCA, under its `heavy` and `light` preprocessing (Tables 7.1 to 7.4). Its news corpus is not
# public. `make study` runs the same grids on the study corpus, which is of about the same size,
# with TSCCA [as published](06_sparse_covariances.ipynb). There are three benchmarks. We start with
# MEN {cite:p}`bruni2014`, a set of 3,000 rated pairs, and end with SimLex-999 and WordSim-353.

# %%
study = summarize(recorded("tuning"))

# %% tags=["hide-input"]
PANELS = [(scheme, method) for scheme in ("heavy", "light") for method in ("oscca", "tscca")]


def recorded_grids(benchmark, name):
    cells = study[study.benchmark == benchmark]
    figure, panels = plt.subplots(2, 2, figsize=(7, 7))
    for axes, (scheme, method) in zip(panels.flat, PANELS, strict=True):
        chosen = cells[(cells.preprocess == scheme) & (cells.method == method)]
        limits = cells["mean"].min(), cells["mean"].max()
        heat_map(axes, chosen, f"{method.upper()}, {scheme}", limits)
    show(
        figure,
        f"Recorded: {name} by p and q, for OSCCA and the published TSCCA under each scheme. "
        f"A cell has the mean and standard deviation over {cells.seeds.min()} seeds.",
    )


recorded_grids("men", "MEN")

# %% tags=["hide-input"]
men = study[study.benchmark == "men"].set_index(
    ["preprocess", "method", "oversampling", "power_iterations"]
)
THESIS = {  # MEN at (p, q) = (0, 0), (250, 0), (50, 5) and (250, 7)
    ("heavy", "oscca"): [26.2, 35.1, 52.1, 53.2],
    ("heavy", "tscca"): [31.1, 28.2, 34.3, 35.6],
    ("light", "oscca"): [12.0, 15.2, 24.4, 24.3],
    ("light", "tscca"): [14.5, 14.4, 16.7, 16.6],
}
POINTS = [(0, 0), (250, 0), (50, 5), (250, 7)]
rows = {}
for panel, quoted in THESIS.items():
    rows[*panel, "here"] = [men["mean"].get((*panel, *point)) for point in POINTS]
    rows[*panel, "thesis"] = quoted
corners = pd.DataFrame(rows, index=[f"p={p}, q={q}" for p, q in POINTS], dtype=float).T
corners = corners.rename({"tscca": "tscca-published"})
table(corners, "MEN: recorded here, and quoted from the thesis's different corpus.", digits=1)

everything = study.set_index(["preprocess", "method", "benchmark", *grid])
by_point = everything["mean"].unstack(list(grid))
shortfall = by_point[250, 7] - by_point[50, 5]
glue("tuning_gain_p", float((by_point[250, 0] - by_point[0, 0]).mean()), "+.1f")
glue("tuning_gain_q", float((by_point[0, 3] - by_point[0, 0]).mean()), "+.1f")
glue("tuning_shortfall", float(shortfall.mean()), "+.1f")
glue("tuning_worst_shortfall", float(shortfall.max()), "+.1f")
spread = everything["std"].groupby("power_iterations").mean()
glue("tuning_spread", f"{spread[0]:.1f} at q = 0 and {spread[7]:.1f} at q = 7")

# %% [markdown]
# The corpora differ, so compare the trends along a row and not the levels. Averaged over the
# recorded grids of all three benchmarks, adding 250 columns to the plain sketch changes the score
# by {glue:text}`tuning_gain_p`, and adding three iterations changes it by
# {glue:text}`tuning_gain_q`. The standard deviation over seeds is {glue:text}`tuning_spread`.
#
# The thesis settles on $p = 50$ and $q = 5$, which are OSCCA's defaults here. Going on from there
# to the far corner changes the score by {glue:text}`tuning_shortfall` on average, and by
# {glue:text}`tuning_worst_shortfall` at most.
#
# ## Where to spend the time
#
# The comparison above ignores cost. A run multiplies $\Omega$ or $\Omega\T$ by
#
# $$
# (2q + 2)(k + p)
# $$ (eq-tuning-cost)
#
# columns in all, and those products are most of its work. Plotting the score against
# {eq}`eq-tuning-cost` puts both settings on one scale.

# %% tags=["hide-input"]
figure, axes = plt.subplots()
for q, line in men.loc["heavy"].loc["oscca"].reset_index().groupby("power_iterations"):
    axes.plot((2 * q + 2) * (200 + line.oversampling), line["mean"], "o-", label=f"q = {q}")
axes.set(xscale="log", xlabel="columns multiplied", ylabel="MEN")
axes.set_xticks([500, 1000, 2000, 4000], ["500", "1,000", "2,000", "4,000"])
axes.minorticks_off()
axes.legend()
show(
    figure,
    "Recorded: MEN against the cost of a run, for OSCCA under heavy. "
    "Along each line, p rises from 0 to 250.",
)
glue("tuning_equal_cost_p", float(men["mean"]["heavy", "oscca", 200, 0]), ".1f")
glue("tuning_equal_cost_q", float(men["mean"]["heavy", "oscca", 0, 1]), ".1f")

# %% [markdown]
# From $p = q = 0$, doubling the sketch's width costs the same as one power iteration. The first
# scores {glue:text}`tuning_equal_cost_p` and the second {glue:text}`tuning_equal_cost_q`. That is
# what {eq}`eq-tuning-sketch` predicts for a flat spectrum: $q$ acts through an exponent, and $p$
# does not. Once the lines meet on the plateau, neither helps much.
#
# ## The other two benchmarks
#
# Appendix C of the thesis repeats the grids on SimLex-999 and WordSim-353. Both have fewer pairs
# than MEN, so their grids are noisier.

# %% tags=["hide-input"]
recorded_grids("simlex999", "SimLex-999")
recorded_grids("wordsim353", "WordSim-353")

# %% [markdown]
# Avoid picking the brightest cell. As $p$ and $q$ grow, every run approaches the same exact SVD,
# and a cell that beats the far corner has been lucky with its errors on these pairs.
#
# ## Summary
#
# - $p$ and $q$ only set the accuracy of the SVD, so the aim is the cheapest point on the plateau.
# - A count matrix has a flat spectrum, and a sketch with no power iteration misses much of it.
# - In the recorded study, the first power iterations buy far more than oversampling of the same
#   cost.
# - A difference between two cells means little until it exceeds their spread over seeds.
#
# ## Exercise
#
# Judge convergence without a benchmark. For two seeds, measure the overlap of the spaces that the
# vectors span: the mean squared cosine of their principal angles. How does it grow with $q$?

# %% tags=["solution"]
from scipy.linalg import subspace_angles

# It approaches 1 as both runs approach the exact SVD. This works for text in any language.
paths = [OSCCA(n_components, random_state=seed).fit_path(counts, [0, 1, 3, 7]) for seed in (0, 1)]
for (q, first), (_, second) in zip(*paths, strict=True):
    overlap = np.mean(np.cos(subspace_angles(first.vectors, second.vectors)) ** 2)
    print(f"q = {q}: {overlap:.2f}")
