# %% [markdown]
# # Principal Word Embeddings
#
# Why not simply run PCA on a table of word counts? The poster {cite:p}`poster` names two obstacles:
# the counts are far from normal, and centring makes the table dense. This chapter meets both, and
# then builds the poster's two remedies, a power transform and a centred randomized SVD.

# %% tags=["parameters"]
corpus = None  # a path to your own text, or None for the embedded sample
n_components = 50
window = 5
n_dense = 1000  # words kept for the checks that need a dense matrix
seed = 0

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from cca_embed import PWE
from cca_embed.chapters import HEADINGS, glue, load_corpus, show, table
from cca_embed.linalg import centred_svd

text = load_corpus(corpus)
settings = {"n_components": n_components, "window": window, "random_state": seed}
counts = PWE(**settings).scan(text.tokens)
X = counts.weighted()

glue("name", text.name)
glue("v", X.shape[0])
glue("filled", X.nnz / X.shape[0] ** 2, ".1%")
glue("ones", np.mean(X.data == 1), ".0%")
glue("largest", int(X.data.max()))

# %% [markdown]
# ## PCA of the counts
#
# $X$ is $v \times v$, with a row for each context and a column for each word. It counts how often
# the two fall within `window` places of each other. On {glue:text}`name`, $v$ is {glue:text}`v`.
# The contexts are the variables, so PCA subtracts each row's mean and factorises. With $\mu$ the
# column of those means and $1$ a column of ones,
#
# $$
# X - \mu 1\T \approx U \Lambda V\T .
# $$ (eq-pwe-pca)
#
# $V$ is $v \times k$, and its rows are the word vectors. PCA looks for variance, and that suits
# roughly normal data. But {glue:text}`ones` of these non-zero counts are 1, and the largest is
# {glue:text}`largest`. See where the variance is. (`theta=1` leaves the counts alone.)

# %%
raw = PWE(**settings, theta=1).fit(counts)


def total_variance(matrix):
    return matrix.power(2).sum() - (matrix.sum(axis=1) ** 2).sum() / matrix.shape[1]


raw_shares = raw.singular_values_**2 / total_variance(X)
glue("raw_first", raw_shares[0], ".0%")
glue("raw_top", np.sum(raw.embeddings_.vectors[:100] ** 2) / n_components, ".0%")

# %% [markdown]
# The first component takes {glue:text}`raw_first` of it. The 100 commonest words hold
# {glue:text}`raw_top` of the squared entries of $V$, which leaves little to describe the rest.
#
# ## The power transform
#
# The poster replaces each count $x$ by $x^\theta$, with $0 < \theta < 1$. That shrinks the large
# counts most, and zeros stay zero. It chooses the power by entropy:
#
# $$
# \hat\theta = \argmax_\theta H(X^\theta) .
# $$ (eq-pwe-theta)
#
# The poster does not define $H$. We standardise the non-zero entries, put them in bins of a quarter
# of a standard deviation, and take the entropy of that histogram. Among distributions of equal
# variance the normal has the most entropy, so this rewards what the poster wants. Without
# standardising, $H$ would only reward spread.

# %%
from scipy import stats

model = PWE(**settings).fit(counts)
theta = model.theta_

_, heights = np.unique(np.floor(stats.zscore(X.data**theta) / 0.25), return_counts=True)
print(f"by hand: {stats.entropy(heights, base=2):.2f} bits")
print(f"package: {model.entries_.entropy(theta):.2f} bits, at θ = {theta:.2f}")

# %% [markdown]
# The package works on the distinct values and their shares, so one value of $H$ is cheap. That
# lets us draw the whole curve, and the path that the search took over it.

# %% tags=["hide-input"]
grid = np.linspace(0.01, 0.99, 491)
curve, path = model.entries_.curve(grid), model.annealing_path_
figure, (left, right) = plt.subplots(1, 2, figsize=(7, 3.2))
left.plot(grid, curve)
left.plot(theta, path[:, 1].max(), "o", color="C1")
left.set(xlabel="θ", ylabel="entropy H, in bits")
right.plot(path[:, 0], linewidth=0.7)
right.axhline(theta, color="C1", linewidth=1)
right.set(xlabel="step of the annealing", ylabel="θ", ylim=(0, 1))
show(figure, "The entropy curve, and the annealing path. Orange marks the chosen power.")
glue("grid_best", curve.max(), ".3f")
glue("annealed_best", path[:, 1].max(), ".3f")
glue("normal_entropy", np.log2(np.sqrt(2 * np.pi * np.e) / 0.25))

# %% [markdown]
# The curve jumps whenever a common count crosses into another bin, so a gradient would be no use.
# Simulated annealing takes a random step, and accepts a loss $\Delta$ of entropy with probability
# $e^{-\Delta / T}$. As the temperature $T$ falls, it stops roaming and settles, not always on the
# best peak, so we keep the best point that it visited. That has {glue:text}`annealed_best` bits,
# and the best point on the plotted grid has {glue:text}`grid_best`.
#
# Here is what the power does to the entries and to the spectrum.

# %% tags=["hide-input"]
shares = model.singular_values_**2 / total_variance(X.power(theta))
figure, (left, right) = plt.subplots(1, 2, figsize=(7, 3.2))
edges = np.arange(-4, 15.25, 0.25)
for power, label, part in [(1, "counts", raw_shares), (theta, "after the power", shares)]:
    entries = model.entries_
    left.hist(entries.standardised(power), edges, weights=entries.shares, log=True, histtype="step")
    right.semilogy(range(1, n_components + 1), part, label=label)
left.plot(edges, 0.25 * stats.norm.pdf(edges), color="black", linewidth=1, label="normal")
left.set(xlabel="standard deviations from the mean", ylabel="share of entries", ylim=(1e-6, 2))
right.set(xlabel="component", ylabel="share of the variance")
left.legend()
right.legend()
show(figure, "The non-zero entries, with the far tail cut off, and the spectrum: before and after.")
glue("first", shares[0], ".0%")
glue("skew_before", stats.skew(X.data), ".0f")
glue("skew_after", stats.skew(X.data**theta), ".1f")

# %% [markdown]
# Before the power, a few huge counts set the standard deviation, and nearly everything else shares
# one bin. The skewness falls from {glue:text}`skew_before` to {glue:text}`skew_after`, and the
# first component's share of the variance from {glue:text}`raw_first` to {glue:text}`first`. The
# entries do not become normal, which would give {glue:text}`normal_entropy` bits. No function can
# spread out the counts that all equal 1.
#
# ## Centring without filling in
#
# Only {glue:text}`filled` of $X$ is non-zero, but nearly all of $X - \mu 1\T$ is. The
# {doc}`randomized SVD <04_randomized_svd>` needs only products, though, and for a Gaussian $G$ of
# shape $v \times K$, where $K$ is the width of the sketch,
#
# $$
# (X - \mu 1\T) \, G = X G - \mu \, (1\T G) .
# $$ (eq-pwe-sketch)
#
# The correction has rank one ({prf:ref}`thm-centred-sketch`). We can apply it to $XG$ directly. Or,
# as the poster does, we can factorise $XG = QR$ first and then update the factors. The poster
# prints the update as $\mu 1\T$, which is $v \times v$ and cannot be subtracted from the sketch;
# {eq}`eq-pwe-sketch` has the shape that fits.
#
# We test both routes against a dense PCA, on the commonest words, with the poster's $K = 2k$. The
# error is $\norm{X - \mu 1\T - U \Lambda V\T}_F$, divided by that of the exact truncated SVD.

# %%
corner = X[:n_dense, :n_dense].power(theta)
centred = corner.toarray() - corner.mean(axis=1)[:, None]
best = np.linalg.norm(np.linalg.svd(centred, compute_uv=False)[n_components:])

errors = pd.DataFrame(index=pd.Index([0, 1, 2, 4], name="q"))
for route in ("direct", "qr-update"):
    for q in errors.index:
        U, s, Vt = centred_svd(
            corner, n_components, power_iterations=q, route=route, random_state=seed
        )
        errors.loc[q, route] = np.linalg.norm(centred - U * s @ Vt) / best
table(errors, f"Error relative to dense PCA, live on {text.name}.", digits=4)

# %% [markdown]
# The routes find the same subspace. What matters is the number $q$ of power iterations. The poster
# has none, but its own transform flattens the spectrum, and a flat spectrum is where they are
# needed.
#
# Next we measure the memory that the whole matrix takes to factorise.

# %% tags=["nbval-ignore-output"]
import tracemalloc

powered = X.power(theta)
tracemalloc.start()
centred_svd(powered, n_components, power_iterations=0, random_state=seed)
peak = tracemalloc.get_traced_memory()[1]
tracemalloc.stop()
print(f"allocated by the centred SVD: {peak / 1e6:,.0f} MB")
print(f"the dense matrix alone:       {8 * X.shape[0] ** 2 / 1e6:,.0f} MB")

# %% [markdown]
# The first figure grows with the non-zeros and with $vK$. The second grows with $v^2$: for the
# poster's million words it would be 8 TB.
#
# ## Which vectors?
#
# The poster's vectors are the principal components $V \Lambda$, found with $q = 0$. The package
# defaults to $V$ alone and $q = 2$. Ali Basirat's `principal_word_vectors`, an implementation of
# the same method, also leaves $V$ unscaled. It first maps each count to
# $\log(1 + n(w, c) N / (n(w) n(c)))$, where $N$ is the sum of all counts.

# %%
from cca_embed.evaluation import similarity

forms = {
    "no transform": {"theta": 1},
    "the poster's form": {"scaled": True, "power_iterations": 0, "route": "qr-update"},
    "V, with q = 0": {"power_iterations": 0},
    "V, with q = 2: the default": {},
    "logarithm, then power": {"weighting": "pmi"},
    "logarithm alone": {"weighting": "pmi", "theta": 1},
}
if text.benchmarks_apply():
    scores = {
        label: similarity(PWE(**settings, **form).fit(counts).embeddings_, "wordsim353")
        for label, form in forms.items()
    }
    frame = pd.DataFrame(scores.values(), scores)[["score", "low", "high"]]
    table(frame, f"WordSim-353 and its 95% interval, live on {text.name}.", digits=0)

# %% [markdown]
# A small text gives wide intervals on a test of word similarity, such as
# [WordSim-353](11_evaluation.ipynb). These recorded runs, at 200 dimensions on four million tokens
# of Wikipedia, are firmer. They are scored on the five benchmarks of {doc}`11_evaluation`.

# %% tags=["hide-input"]
from cca_embed.datasets import recorded

runs = recorded("methods").query("corpus == 'wiki-4m'").set_index("name")
labels = {
    "pwe-poster": "the poster's form",
    "pwe": "the default",
    "pwe-pmi": "logarithm, then power",
    "pwe-pmi-no-power": "logarithm alone",
}
chosen = runs.loc[list(labels), "men":"mean"].rename(labels).rename_axis(None)
caption = "Recorded scores of four forms of PWE, on wiki-4m at 200 dimensions."
table(chosen.rename(columns=HEADINGS | {"mean": "Mean"}), caption, digits=1)
for name in labels:
    glue(name.replace("-", "_"), runs.loc[name, "mean"], ".1f")

# %% [markdown]
# The mean rises from {glue:text}`pwe_poster` in the poster's form to {glue:text}`pwe` by default,
# and to {glue:text}`pwe_pmi_no_power` with the logarithm alone. A power shrinks large counts, but
# it cannot tell a pair that is frequent by chance from one that means something. Dividing by the
# marginals does, and most of the methods in {doc}`08_competitors` do that in some way.
#
# Entropy is no guarantee, either. After the logarithm, the power that it chooses lowers the mean to
# {glue:text}`pwe_pmi`.
#
# ## Running it
#
# The second command trains the package's form, and the third the poster's:
#
# ```console
# $ cca-embed sample > sample.txt
# $ cca-embed train sample.txt -o pwe.npz --method pwe
# $ cca-embed train sample.txt -o poster.npz --method pwe --power-iterations 0 \
#     --set scaled=true --set route=qr-update
# ```
#
# [The manual](../book/manual/training.md) covers training.
# In a clone, `python -m benchmarks.methods TOKENS.txt` repeats the recorded runs.
#
# ## Summary
#
# - PCA of raw counts describes the commonest words and little else.
# - A power $\theta$, chosen for entropy by annealing, shortens the tail and flattens the spectrum.
# - Centring is a rank-one correction to each product, so the matrix stays sparse.
# - In the recorded runs, unscaled vectors with power iterations beat the poster's exact form.
#
# ## Exercise
#
# Entropy is a proxy for good vectors. Fix $\theta$ at a few values, and compare the entropy with
# the score on WordSim-353. Do they peak together?

# %% tags=["solution"]
if text.benchmarks_apply():
    for fixed in (0.1, 0.3, 0.5, 0.8):
        score = similarity(PWE(**settings, theta=fixed).fit(counts).embeddings_, "wordsim353").score
        print(f"θ = {fixed}: H = {model.entries_.entropy(fixed):.2f}, score = {score:.0f}")
# Judge the differences by the intervals above. Where the entropy curve is flat it cannot choose
# between powers, so if you have a benchmark for your own task, tune θ on that.
